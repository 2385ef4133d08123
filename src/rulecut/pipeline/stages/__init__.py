"""The stages: plain functions from tables and settings to tables, a module for each.

A stage takes `Stored` inputs by position or by name, and keyword settings from `settings`. It
returns its outputs by kind, and reads and writes no file of the results folder. Snakemake's scripts
and `rulecut.api` both call these functions.
"""
