"""The pictures that follow the segments shown: their list, comparison, tree, map and dendrogram.

Each is laid out once, here, and the page holds it as SVG. None needs Matplotlib, which takes longer
to import than a whole report may take to write.
"""
