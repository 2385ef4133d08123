"""Where a tree is not the best that could be grown, or has fewer leaves than were asked for."""

from collections.abc import Sequence

from rulecut.core.notices import notice
from rulecut.core.phrases import listing


@notice()
def grouping_heuristic(columns: Sequence[str], exact: int) -> str:
    return (
        f"The grouping of the levels of {listing(columns)} is heuristic: every grouping is tried "
        f"only up to {exact} levels."
    )


@notice()
def fewer_leaves(found: int, asked: int, least: float, max_depth: int | None) -> str:
    limits = [f"at least {least:,.0f} rows each"] if least > 1 else []
    limits += [f"a depth of at most {max_depth}"] if max_depth is not None else []
    return f"Only {found} of the {asked} clusters asked for exist: no more can be split off" + (
        f" with {' and '.join(limits)}." if limits else "."
    )


@notice()
def trials_sampled(rows: int, of: int) -> str:
    return (
        f"The search ran on a weighted sample of about {rows:,} of the {of:,} distinct rows. Its "
        "trees were refined and scored on them all."
    )


@notice()
def rules_sampled(rows: int, of: int) -> str:
    return (
        f"The rules were chosen on a sample of about {rows:,} of the {of:,} rows. Their sizes and "
        "scores count all the rows."
    )
