"""The spec that goes in, the table of stages, and the result that comes out."""
