"""The notices of the pipeline."""

from collections.abc import Sequence

from rulecut.core.notices import notice
from rulecut.core.options import option
from rulecut.core.phrases import counted, listing


@notice()
def outside_condition(condition: str, outside: int, rows: int) -> str:
    return (
        f"{outside:,} of the {rows:,} rows do not meet the condition {condition}. They are left "
        "out, and get the label -1."
    )


@notice(urgent=True)
def outside_basis(columns: Sequence[str]) -> str:
    return (
        f"Rows cannot be compared on {listing(columns)}, although {option('basis')} says so: such "
        "a column only describes, or was left out."
    )


@notice(urgent=True, quotes=("labels",))
def labels_without_rules(labels: Sequence[object]) -> str:
    return (
        f"No rule gives the labels {listing(labels)}: their rows are too few, or too like the "
        f"others. A higher {option('max_rules')} may reach them."
    )


@notice(urgent=True)
def labels_by_position() -> str:
    return "The table has no ids, so the labels are paired with its rows by position."


@notice(urgent=True)
def paired_by_position(file: str) -> str:
    return f"{file} has no ids, so rows pair by position."


@notice(urgent=True)
def labels_unused(count: int) -> str:
    return f"{count:,} of the labels have an id that the table lacks, and are not used."


@notice(urgent=True)
def edits_left_behind() -> str:
    return "The edits were made for other segments, so the new ones start without them."


@notice(urgent=True)
def edits_not_shown(edited: int, k: int) -> str:
    return f"Your edits make {edited} segments. These {k} are the method's own, without them."


@notice(urgent=True)
def fewer_clusters(found: int, k: int) -> str:
    return (
        f"The tree has {counted(found, 'cluster')}, not {k}: the rows and the min_cluster_size of "
        "the run allow no more."
    )


@notice(urgent=True)
def last_finished(folder: str) -> str:
    return (
        f"The last run in {folder} has not finished, so these are the results of the one before. "
        "`rulecut run` with --out alone finishes it."
    )


@notice(urgent=True)
def never_finished(folder: str) -> str:
    return (
        f"The last run in {folder} has not finished, so these rules may be those of an earlier "
        "table or setting. `rulecut run` with --out alone finishes it."
    )


@notice()
def sampled(rows: int, sample: int, added: int) -> str:
    rare = f", and {counted(added, 'row')} with rare values that it missed" if added else ""
    return (
        f"The table has {rows:,} rows. The preparation, the search, the choice of K, stability, "
        f"and every figure that is not said to be exact use a uniform sample of {sample:,}{rare}."
    )


@notice()
def exact(rows: int) -> str:
    return f"The rules' sizes, profiles and explained inertia are exact over all {rows:,} rows."


@notice(urgent=True, quotes=("cause",))
def inexact(cause: str) -> str:
    return (
        "The sizes, profiles and explained inertia of the changed rules are those of the sample, "
        f"because the whole table could not be read again. {cause}"
    )


@notice(urgent=True)
def sizes_of_sample() -> str:
    return "The sizes of these segments are those of a sample, and not of the whole table."


@notice()
def neighbours_left_out(most: int, elements: int) -> str:
    return (
        "The indices among neighbouring partitions are left out: they are studied for up to "
        f"{most:,} elements, and this partition has {elements:,}."
    )
