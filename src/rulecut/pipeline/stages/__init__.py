"""The stages' functions, a module for each. `rulecut.pipeline.graph` declares them.

A stage reads and writes no file of the results folder, so a workflow job and a run in one process
call the same function.
"""
