"""Changes that a person makes to a tree, each measured again on the rows."""
