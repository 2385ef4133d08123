"""Typed columns: what is known of each, their values as arrays, and the readers that make them."""
