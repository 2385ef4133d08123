"""The search for the best tree with K leaves."""
