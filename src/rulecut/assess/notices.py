"""What an assessment approximated, or could not do."""

from rulecut.core.notices import notice
from rulecut.core.phrases import percent


@notice()
def evidence_sampled(rows: int, of: int) -> str:
    return f"The choice of K rests on a sample of {rows:,} of the {of:,} rows."


@notice()
def gaps_filled() -> str:
    return "For the choice of K only, a missing number takes the value of the most similar row."


@notice()
def repeats_counted_once() -> str:
    return "For the choice of K, what several columns repeat is counted once."


@notice()
def fewer_refits(refits: int, asked: int) -> str:
    return (
        f"Stability rests on {refits:,} of the {asked:,} refits asked for, because each is "
        "slow on so many columns or levels. Raise stability.budget in the config for more."
    )


@notice()
def too_small_for_stability(least: int) -> str:
    return f"The table is too small to measure stability: that takes {least} rows."


@notice()
def stability_sampled(rows: int, of: int) -> str:
    return (
        f"Stability is measured on weighted samples of {rows:,} of the {of:,} rows, so it is "
        "understated and ranges of thresholds are too wide."
    )


@notice()
def critical_values_estimated(draws: int) -> str:
    return (
        f"Critical values that cannot be enumerated are estimated from at most {draws:,} "
        "random partitions."
    )


@notice()
def class_missing(rows: int, of: int) -> str:
    return (
        f"The class is missing in {rows:,} of {of:,} rows, which are left out of the comparison "
        "with the classes."
    )


@notice(urgent=True)
def little_to_segment() -> str:
    return (
        "This table holds little that is worth segmenting. Its columns have little to do with each "
        "other, so these segments differ in hardly anything but what their rules ask."
    )


@notice()
def rules_match(matched: float, chance: float) -> str:
    return f"The rules match the segments better than chance. {_matching(matched, chance)}"


@notice(urgent=True)
def rules_hardly_match(matched: float, chance: float) -> str:
    return (
        f"The rules match the segments hardly better than chance. {_matching(matched, chance)} "
        "Do not use them to assign rows: let the rules ask about other columns."
    )


def _matching(matched: float, chance: float) -> str:
    return (
        f"They place {percent(matched)} of the rows as the columns that are compared would, and "
        f"always guessing the largest segment would place {percent(chance)}."
    )
