"""Where a figure about partitions is only an estimate."""

from rulecut.core.notices import notice


@notice()
def critical_value_undecided(draws: int, classes: int) -> str:
    return (
        f"The critical value is the best estimate from {draws:,} draws, which is the limit for "
        f"{classes:,} classes. A neighbouring value is not ruled out."
    )
