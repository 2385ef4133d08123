"""The pictures for slides: the list of segments, their comparison and the tree.

Each is laid out once, as boxes and texts. Pillow paints them into a file, and the page's script
paints the same ones for whichever segments its reader has chosen. Neither needs Matplotlib, which
takes longer to import than a whole report may take to write.
"""
