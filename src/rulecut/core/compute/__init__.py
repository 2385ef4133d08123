"""How work is done: compiled kernels, threads and random streams."""
