"""What the numerical kernels share: compilation, its cache, vector loops and threads."""
