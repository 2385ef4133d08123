"""Typed columns: what is known of each, their values as arrays, and their file."""
