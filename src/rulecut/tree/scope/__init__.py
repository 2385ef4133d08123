"""The rows that a tree is about: `scope` holds them, and `parser` reads them from a condition."""

from rulecut.tree.scope.parser import parse_where
from rulecut.tree.scope.scope import Scope

__all__ = ["Scope", "parse_where"]
