"""Ward and k-means: the unconstrained partitions against which rules are priced."""
