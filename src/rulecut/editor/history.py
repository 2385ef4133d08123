"""The steps taken so far, each with the run that it gave."""

from collections.abc import Callable, Hashable, Sequence
from contextlib import suppress
from typing import Any, TypeVar

from rulecut.core.errors import RulecutError
from rulecut.editor.opening import shown
from rulecut.pipeline.run import Progress, Run
from rulecut.pipeline.steering import with_edits
from rulecut.present.segmentation import Segmentation

T = TypeVar("T")


class Step:
    """Its rules, sizes and score are known at once. All else is in ``measured``, once that is."""

    def __init__(self, run: Run, text: str, progress: Progress) -> None:
        self.run, self.text, self.tree = run, text, shown(run, progress)
        self._outcome = run.details("outcome") if run.target else None
        self.measured: Segmentation | None = None
        self._kept: dict[Hashable, Any] = {}

    @property
    def score(self) -> float:
        if self._outcome:
            return 100 * self._outcome["explained"]
        return self.tree.explained_inertia

    def take(self, measured: Segmentation) -> None:
        """Its tree has the sizes of all the rows, where the run holds only a sample."""
        self.tree, self.measured = measured.tree or self.tree, measured

    def kept(self, work: Callable[..., T], *arguments: Hashable) -> T:
        """What ``work`` gives for the run, worked out once."""
        if (key := (work, *arguments)) not in self._kept:
            self._kept[key] = work(self.run, *arguments)
        return self._kept[key]

    def comparable(self, other: "Step") -> bool:
        """Whether both scores are shares of the same differences."""
        a, b = self.run, other.run
        return a["table"] is b["table"] and bool(
            a.target or a.preparation.basis == b.preparation.basis
        )


def steps_to(run: Run, progress: Progress) -> list[Step]:
    """The history that a folder keeps: where its edits start from, and each of them."""
    first = "The segments as they were found."
    if not (edits := run.spec.edits):
        return [Step(run, first, progress)]
    shown(run, progress)
    texts = [first, *(each["text"] for each in run.records("edits"))]
    steps = [Step(run, texts[-1], progress)]
    with suppress(RulecutError):  # A folder of format 2 lacks the rules between its edits.
        for count in reversed(range(len(edits))):
            steps.insert(0, Step(with_edits(run, edits[:count]), texts[count], progress))
    return steps


def start_of(steps: Sequence[Step]) -> Step:
    """The first step whose score the last one's can be held against."""
    return next(step for step in steps if step.comparable(steps[-1]))
