"""A log, such as lines of orders, as one row for each customer.

``roles`` and ``amounts`` work out what the log's columns are, and ``planning`` chooses ``measures``
from that. A ``rollup`` computes them with ``tallying``, and `rulecut.tree.sql.rollup` in SQL.
"""

from rulecut.tree.rollup.planning import plan_rollup
from rulecut.tree.rollup.roles import looks_like_log
from rulecut.tree.rollup.rollup import Rollup

__all__ = ["Rollup", "looks_like_log", "plan_rollup"]
