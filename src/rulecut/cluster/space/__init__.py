"""The embedding of a table, and the inertia that a partition explains in it."""
