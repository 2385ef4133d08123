"""Where Ward's method or k-means is approximate, or falls short."""

from collections.abc import Sequence

from rulecut.core.notices import notice


@notice()
def ward_approximate(clusters: int, rows: int, limit: int, *, searched: bool) -> str:
    source = "micro-clusters from a bounded search" if searched else "k-means micro-clusters"
    return (
        f"Ward is approximate: it ran on {clusters:,} {source}, because the {rows:,} distinct rows "
        f"are more than the limit of {limit:,}."
    )


@notice()
def start_approximate() -> str:
    return "Ward + k-means is approximate: it starts from an approximate Ward."


@notice()
def not_converged(rounds: int, ks: Sequence[int]) -> str:
    return (
        f"k-means stopped after {rounds:,} rounds, short of convergence, "
        f"for K = {', '.join(map(str, ks))}."
    )


@notice()
def fewer_clusters(found: int, asked: int) -> str:
    return f"Only {found} of the {asked} clusters asked for exist: no more rows differ."


@notice()
def centres_sampled(rows: int, of: int) -> str:
    return (
        f"k-means found its centres on a sample of about {rows:,} of the {of:,} rows. "
        "Every row then joined the nearest."
    )
