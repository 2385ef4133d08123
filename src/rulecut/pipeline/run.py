"""A result that is made in this process: a job runs when one of its outputs is first asked for."""

from collections.abc import Callable, Collection, Mapping
from importlib import import_module
from threading import RLock
from typing import Any

from rulecut.core.compute.threads import exact_sums, spread
from rulecut.core.notices import collect_notices
from rulecut.pipeline.graph import PREPARATION, SPACE, Job, jobs
from rulecut.pipeline.kinds import Outputs, Stored
from rulecut.pipeline.layout import Key
from rulecut.pipeline.offer import chosen
from rulecut.pipeline.result import Result
from rulecut.pipeline.spec import Spec

Progress = Callable[[str], None]


def silently(step: str) -> None:
    """The `Progress` that shows nothing."""


class Run(Result):
    """``made`` holds the table at least.

    ``digest`` is that of the file which the table came from. ``history`` is what the edits gave
    before. Where the table is a sample, ``over_all_rows`` measures a finished run on the source.
    """

    def __init__(
        self,
        spec: Spec,
        made: Mapping[Key, Stored[Any]],
        digest: str | None = None,
        history: Stored[Any] | None = None,
        over_all_rows: Callable[["Run"], "Run"] | None = None,
    ) -> None:
        super().__init__(spec.name, spec.methods, made)
        self.spec, self.digest, self.history = spec, digest, history
        self.over_all_rows = over_all_rows
        self.makers = {key: job for job in jobs(spec) for key in job.outputs}
        self.progress: Progress = silently
        self._lock = RLock()

    def __reduce__(self) -> tuple[Any, ...]:
        return Run, (self.spec, self.made, self.digest, self.history, self.over_all_rows)

    def finished(self, progress: Progress = silently) -> "Run":
        """With every output made, and measured on all the rows."""
        self.progress = progress
        try:
            with self._lock, collect_notices(), exact_sums():
                while ready := self._ready():
                    if any(SPACE in job.needs for job in ready):
                        self[SPACE]
                    for job in ready:  # Threads that load modules at once can deadlock.
                        _function_of(job)
                    spread(self._do, ready, parallel=self.is_parallel)
                for stored in self.made.values():
                    stored.at_hand.clear()
        finally:
            self.progress = silently
        return self.over_all_rows(self) if self.over_all_rows else self

    def _ready(self) -> list[Job]:
        """The jobs that are still to do, and wait for no other."""
        lacking = self.makers.keys() - self.made.keys() - {SPACE}
        waiting = (job for job in jobs(self.spec) if not lacking.isdisjoint(job.outputs))
        blocked = lacking | ({SPACE} if PREPARATION in lacking else set())
        return [job for job in waiting if blocked.isdisjoint(job.needs)]

    def under(self, spec: Spec, holding: Collection[Key] = ()) -> "Run":
        """The run for another spec, with those outputs that its differences do not touch.

        The caller vouches for those in ``holding``.
        """
        valid: set[Key] = set()
        for job in jobs(spec):
            same = self.makers.get(job.outputs[0]) == job and valid.issuperset(job.needs)
            valid.update(key for key in job.outputs if same or key in holding)
        made = {key: stored for key, stored in self.made.copy().items() if key in valid}
        history = self.made.get(Key("edits"), self.history) if spec.edits else None
        return Run(spec, made, self.digest, history, self.over_all_rows)

    def has(self, kind: str) -> bool:
        if kind == "candidates":
            return super().has(kind) and Key(kind) in self.makers
        return Key(kind) in self.makers

    def _fetch(self, key: Key) -> None:
        with self._lock, collect_notices():  # Each stage keeps its own.
            if key == SPACE and PREPARATION in self.made:  # That is faster than its file.
                scale = self.details("preparation")["scale"]
                self.made[key] = Stored(self.preparation.space(self.frame, scale=scale))
            elif key not in self.made:
                self._do(self.makers[key])

    def _do(self, job: Job) -> None:
        inputs: dict[str, Any] = {
            name: self[given] if isinstance(given, Key) else {k.stem: self[k] for k in given}
            for name, given in job.inputs.items()
            if given
        }
        if Key("edits") in job.outputs:
            inputs["history"] = self.history
        self.progress(job.stage.doing)
        outputs = _function_of(job)(**inputs, **job.settings)
        self.made |= {key: outputs[key.kind] for key in job.outputs if key not in self.made}

    def _chosen_k(self) -> Any:
        return self.spec.k or chosen(self["preparation"]).get("k") or self.choice["k"]

    def _ks_tried(self, method: str) -> list[int]:
        return self.spec.ks

    @property
    def show_rows(self) -> bool:
        return self.spec.show_rows


def _function_of(job: Job) -> Callable[..., Outputs]:
    return getattr(import_module(f"rulecut.pipeline.stages.{job.stage.module}"), job.stage.module)
