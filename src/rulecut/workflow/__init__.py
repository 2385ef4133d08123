"""What the Snakemake workflow needs beside its rules: config, plan, cache keys and job plumbing.

The Snakefile loads these modules on every start, so they import nothing heavy.
"""
