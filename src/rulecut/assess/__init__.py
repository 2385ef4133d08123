"""What to make of a clustering: agreement, stability, the choice of K, and profiles."""
