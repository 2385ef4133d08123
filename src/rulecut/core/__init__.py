"""What every package needs: errors, notices, files, threads and the plumbing of kernels."""
