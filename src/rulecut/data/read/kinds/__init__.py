"""Each column's kind and role, and its values in that kind."""
