"""Rules for labels that the user already has: a surrogate tree, and how faithful it is."""

from rulecut.cluster.explaining.explanation import Explanation, explain_labels, plain_enough

__all__ = ["Explanation", "explain_labels", "plain_enough"]
