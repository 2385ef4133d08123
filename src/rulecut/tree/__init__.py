"""The rule tree: its questions, their merged conditions, and their text, SQL and file."""
