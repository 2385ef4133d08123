"""Growing rule trees: DIVCLUS-T, and the search that improves on it."""
