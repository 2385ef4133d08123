"""Draw the partitions near a study's own, up to its critical value, and compare all their pairs."""

from rulecut.partitions.neighbours import MAX_STUDY_ELEMENTS, neighbour_study, study_steps
from rulecut.pipeline.kinds import Frame, Outputs, Stored
from rulecut.pipeline.notices import neighbours_left_out


def neighbours(critical_values: Frame, *, size: int, seed: int) -> Outputs:
    critical = critical_values.data.iloc[0]
    sizes, notices = critical["sizes"].tolist(), []
    if sum(sizes) <= MAX_STUDY_ELEMENTS:
        steps = study_steps(int(critical["k"]))
        partitions, statistics = neighbour_study(sizes, steps, size=size, random_state=seed)
    else:
        partitions, statistics = neighbour_study([1], [])
        notices.append(neighbours_left_out(MAX_STUDY_ELEMENTS, sum(sizes)))
    return {
        "neighbours": Stored(partitions),
        "index_statistics": Stored(statistics, {"notices": notices}),
    }
