"""Draw the partitions near a study's own, up to its critical value, and compare all their pairs."""

from rulecut.partitions.neighbours import MAX_STUDY_ELEMENTS, neighbour_study, study_steps
from rulecut.pipeline.kinds import Outputs, Stored


def neighbours(critical_values: Stored, *, size: int, seed: int) -> Outputs:
    critical = critical_values.data.iloc[0]
    sizes, notices = critical["sizes"].tolist(), []
    if sum(sizes) <= MAX_STUDY_ELEMENTS:
        steps = study_steps(int(critical["k"]))
        partitions, statistics = neighbour_study(sizes, steps, size=size, random_state=seed)
    else:
        partitions, statistics = neighbour_study([1], [])
        notices.append(
            f"The indices among neighbouring partitions are left out: they are studied for up to "
            f"{MAX_STUDY_ELEMENTS:,} elements, and this partition has {sum(sizes):,}."
        )
    return {
        "neighbours": Stored(partitions),
        "index_statistics": Stored(statistics, {"notices": notices}),
    }
