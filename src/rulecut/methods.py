"""The clustering methods, by the names that configs and files use."""

METHODS = {
    "divclus": "DIVCLUS-T",
    "search": "Tree search",
    "ward": "Ward",
    "ward_kmeans": "Ward + k-means",
    "kmeans": "k-means",
}
TREE_METHODS = ("divclus", "search")
