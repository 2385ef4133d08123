"""The rule trees as scikit-learn estimators. No other part of rulecut imports scikit-learn."""

from rulecut.api.estimators.divclus import DivClus
from rulecut.api.estimators.search import RuleSearch

__all__ = ["DivClus", "RuleSearch"]
