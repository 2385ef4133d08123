"""Values as people write them. Reading a file and predicting from raw rows share these."""
