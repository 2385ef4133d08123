"""The results folder behind the page: its config is written at once, and the rest follows."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from threading import RLock

from rulecut.api import saving
from rulecut.core.errors import RulecutError
from rulecut.core.files import sha256
from rulecut.core.files.swapping import settle
from rulecut.pipeline import saved
from rulecut.pipeline.config import choices_in
from rulecut.pipeline.layout import Layout
from rulecut.pipeline.run import Run
from rulecut.pipeline.spec import OWN_OPTIONS, Spec

_WITNESSES = ("config", "record")


class Folder:
    """Make it before reading the folder. It then refuses to write over anyone's newer work."""

    def __init__(self, path: Path) -> None:
        settle(path)
        self.path, self.layout = path, Layout(path)
        self._seen = {kind: self._digest(kind) for kind in _WITNESSES}
        self._lock, self._claim, self._holders = RLock(), ExitStack(), 0

    def changed_elsewhere(self) -> bool:
        with self._lock:
            kinds = ("config",) if self._holders else _WITNESSES
            return any(self._digest(kind) != self._seen[kind] for kind in kinds)

    def write_config(self, spec: Spec) -> None:
        """A setting that goes back to its default stays listed, since the results may lag."""
        with self._held(spec), self._lock:
            config = saving.config_in(self.path, spec)
            listed = saved.load(self.path) if self._seen["config"] else {}
            reverted = {key: config[key] for key in OWN_OPTIONS if key in listed}
            saved.save(choices_in(config) | reverted, self.path)
            self._seen["config"] = self._digest("config")

    def write_results(self, run: Run) -> None:
        """The config stays as it is, since a later step may be written to it meanwhile."""
        with self._held(run.spec):
            saving.write(run, self.path, with_config=False)
            self._seen["record"] = self._digest("record")

    @contextmanager
    def _held(self, spec: Spec) -> Iterator[None]:
        """Both writers share one claim, so that a step never waits for a report."""
        with self._lock, ExitStack() as claim:
            if not self._holders:
                claim.enter_context(saving.claimed(self.path, spec))
            if self.changed_elsewhere():
                raise RulecutError(f"{self.path} was changed by someone else meanwhile.")
            self._claim.push(claim.pop_all())
            self._holders += 1
        try:
            yield
        finally:
            with self._lock:
                self._holders -= 1
                if not self._holders:
                    self._claim.close()

    def _digest(self, kind: str) -> str | None:
        return sha256(path) if (path := self.layout.top(kind)).is_file() else None
