"""The objects that Python users hold: `Segments`, and the estimators."""
