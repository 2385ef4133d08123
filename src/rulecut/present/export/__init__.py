"""Labels and rules as files for other programs, in which users' text stays text."""
