"""The cells of each format, as columns that have no kinds yet."""
