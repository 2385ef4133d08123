"""A raw table's columns, prepared as an expert would before clustering.

Each step changes something only where the data shows a cause, and says what and why.
"""

from collections.abc import Mapping, Sequence

import pandas as pd

from rulecut.prepare import (
    balance,
    codes,
    leaks,
    logarithms,
    multiselect,
    ordinals,
    outliers,
    repeats,
    requests,
    scales,
    unrelated,
)
from rulecut.prepare.decision import Decision
from rulecut.prepare.draft import Draft
from rulecut.prepare.preparation import Preparation, Theme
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
    assign_by: Sequence[str] = (),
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
        Names or patterns of columns to leave as they are. With ``["*"]``, only what the other
        options ask for is done.
    seed
        Draws the sample on which a table of more than 20,000 rows is judged.
    means
        The user's own scales: for each name, its items. A minus before an item reverses it.
    target
        An outcome. It does not count, and neither does a column that gives it away.
    insist
        Columns that count even where they would be set aside.
    assign_by
        The only columns that rules ask about. Rows are compared on the others.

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
    weights = requests.checked_weights(column_weights)
    draft = Draft(frame, seed)
    draft.as_is = requests.listed(as_is, list(draft.frame), "as_is")
    draft.wanted |= requests.listed(insist, list(draft.frame), "insist")
    multiselect.admit_long_lists(draft, frame)
    automatic = bool(draft.columns.keys() - draft.as_is)
    if automatic:
        draft.sort_columns()
    outcomes = requests.outcomes(draft, target)
    requests.assign_by(draft, assign_by)
    own = requests.weights_of_own_columns(draft, weights)
    requests.weigh(draft, own)

    # What the cells mean, and what the columns are for.
    multiselect.split_lists(draft)
    multiselect.title_boxes(draft)
    codes.read_missing_codes(draft)
    ordinals.order_levels(draft)
    leaks.leave_out_leaks(draft, outcomes, aimed=target is not None)
    own_scales = scales.given_scales(draft, means)
    codes.read_level_codes(draft, spared={name for s in own_scales for name in s.names})
    unrelated.set_aside_many_levels(draft)
    # How far apart two values of a column are.
    scales.average(draft, own_scales)
    ordinals.score_levels(draft)
    balance.skip_non_answers(draft)
    logarithms.log_skewed(draft)
    outliers.treat_outliers(draft)
    # What each column adds to the others.
    themes = []
    if automatic:
        repeats.set_aside_repeated_numbers(draft)
        if target is None:
            unrelated.set_aside_sex(draft)
        relations = Relations(draft)
        unrelated.set_aside_collection(draft, relations)
        repeats.count_levels_once(draft, relations)
        unrelated.set_aside_unrelated(draft, relations)
        balance.count_each_once(draft)
        themes = find_themes(draft, relations)
        balance.count_by_relation(draft, relations)
    requests.weigh(draft, {name: weight for name, weight in weights.items() if name not in own})
    return draft.preparation(themes)
