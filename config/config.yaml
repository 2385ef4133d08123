# Your own settings, laid over the defaults. README.md in this folder says how.
results: results
