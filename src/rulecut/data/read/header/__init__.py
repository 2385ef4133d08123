"""Where a table starts, what its columns are called, and which of its rows are data."""
