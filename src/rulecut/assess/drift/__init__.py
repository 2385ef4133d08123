"""Whether segments still fit new rows: counts that add up over batches, and their verdict."""
