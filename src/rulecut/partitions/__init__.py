"""The mathematics of partitions: distances, indices and their distributions."""
