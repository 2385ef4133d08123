"""The exact DIVCLUS-T tree of a source, by the method of BOAT. Start at ``growing``."""
