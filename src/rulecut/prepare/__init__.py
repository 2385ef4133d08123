"""A raw table's columns, prepared as an expert would before clustering.

Each step changes something only where the data shows a cause, and says what and why.
"""

from collections.abc import Mapping, Sequence

import pandas as pd

from rulecut.core.errors import RulecutError
from rulecut.core.options import option
from rulecut.data.names import find_names
from rulecut.prepare import (
    amounts,
    balance,
    bystanders,
    choices,
    codes,
    items,
    repeats,
    scales,
    weights,
)
from rulecut.prepare.plan import Plan
from rulecut.prepare.preparation import Decision, Preparation, Theme
from rulecut.prepare.relations import Relations
from rulecut.prepare.themes import find_themes

__all__ = ["Decision", "Preparation", "Theme", "prepare"]


def prepare(
    frame: pd.DataFrame,
    *,
    column_weights: Mapping[str, float] | None = None,
    as_is: Sequence[str] = (),
    seed: int | None = 0,
    means: Mapping[str, Sequence[str]] | None = None,
    target: str | None = None,
    insist: Sequence[str] = (),
) -> Preparation:
    """Decide how the columns of a table are to form clusters.

    Parameters
    ----------
    frame
        A table from `read_table` or `type_columns`. The kinds, orders, roles and missing marks
        that were given there are kept.
    column_weights
        By name or pattern, what a column's inertia is multiplied by.
    as_is
        Names or patterns of columns to leave as they are. ``["*"]`` applies only the weights.
    seed
        Draws the sample on which a table of more than 20,000 rows is judged.

    Returns
    -------
    Preparation
        The decisions, and the means to apply them to these rows or to others.

    Examples
    --------
    >>> answers = pd.DataFrame({"rating": [1, 2, 3, 4, 5, 99] * 5})
    >>> prepare(answers).decisions[0].action
    "In 'rating', 99 is read as missing."
    """
    asked = weights.checked(column_weights)
    plan = Plan(frame, seed)
    plan.as_is = _named(as_is, list(plan.frame))
    plan.wanted |= _named(insist, list(plan.frame))
    choices.admit_long_lists(plan, frame)
    own = weights.of_own_columns(plan, asked)
    weights.weigh(plan, own)
    themes = _take_steps(plan) if plan.columns.keys() - plan.as_is else []
    weights.weigh(plan, {name: weight for name, weight in asked.items() if name not in own})
    return plan.finished(themes)


def _take_steps(plan: Plan) -> list[Theme]:
    # What the cells mean.
    choices.split_choices(plan)
    codes.read_codes(plan)
    codes.mark_flags(plan)
    scales.order_scales(plan)
    # How far apart two values of a column are.
    items.average_items(plan)
    scales.score_scales(plan)
    amounts.log_skewed(plan)
    amounts.cap_strays(plan)
    # What each column adds to the others.
    repeats.drop_repeated_numbers(plan)
    relations = Relations(plan)
    bystanders.set_aside_collection(plan, relations)
    repeats.count_levels_once(plan, relations)
    bystanders.set_aside_unrelated(plan, relations)
    balance.count_each_once(plan)
    return find_themes(plan, relations)


def _named(as_is: Sequence[str], names: list[str]) -> set[str]:
    given = [as_is] if isinstance(as_is, str) else as_is
    if not isinstance(given, list | tuple | set | pd.Index):
        raise RulecutError(f"{option('as_is')} takes a list of columns, not {as_is!r}.")
    return {name for pattern in given for name in find_names(pattern, names, "as_is")}
