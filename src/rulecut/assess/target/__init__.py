"""Segments that differ in an outcome, measured on rows that their rules never saw."""

from rulecut.assess.target.aiming import aimed
from rulecut.assess.target.column import read_target
from rulecut.assess.target.rates import outcome

__all__ = ["aimed", "outcome", "read_target"]
