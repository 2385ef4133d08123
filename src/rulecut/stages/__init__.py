"""The tables that only the workflow builds, from the library's results."""
