"""What all tabs share: the history, the work under way, and the figures that follow each step."""

import logging
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp
from threading import Condition, Event, Thread, current_thread
from typing import Any

from rulecut.core.errors import RulecutError
from rulecut.core.notices import collect_notices
from rulecut.core.options import option_form
from rulecut.core.phrases import counted
from rulecut.editor import opening
from rulecut.editor.folder import Folder
from rulecut.editor.history import Step, steps_to
from rulecut.editor.new_rows import Checked, checked
from rulecut.editor.steps import STEPS
from rulecut.pipeline.run import Progress
from rulecut.present.segmentation import Segmentations

Job = Callable[[Progress], Callable[[], None]]
"""It may take long, and changes nothing. What it returns makes the change."""

_PAUSE = 1.0
"""The seconds without a step after which the folder's results are written."""


class CancelledError(Exception):
    pass


@dataclass
class Work:
    doing: str = "Working"
    since: float = field(default_factory=time.monotonic)


class Session:
    """``version`` counts the changes of the segments, and ``stamp`` those of anything shown."""

    def __init__(self, out: Path | None = None) -> None:
        self.out, self.version, self.stamp = out, 0, 0
        self.folder: Folder | None = None
        self.steps: list[Step] = []
        self.position = 0
        self.work: Work | None = None
        self.message, self.failed = "", False
        self.written: Step | None = None
        self.stuck: Step | None = None
        """A step whose figures or files could not be made."""
        self.checked: tuple[Step, Checked] | None = None
        self.changing, self.over = Condition(), Event()
        self._closed, self._hurry, self._scratch = False, 0, TemporaryDirectory(prefix="rulecut-")
        self._follower = Thread(target=self._follow, daemon=True)
        self._follower.start()

    @property
    def step(self) -> Step:
        return self.steps[self.position]

    def scratch(self) -> Path:
        return Path(mkdtemp(dir=self._scratch.name))

    # What the page asks for.

    def open(self, opener: Callable[[Progress], opening.Opened], message: str = "") -> None:
        def job(progress: Progress) -> Callable[[], None]:
            folder, run, written = opener(progress)
            steps = steps_to(run, progress)

            def change() -> None:
                self.folder, self.steps = folder, steps
                self.written = steps[-1] if written else None
                self._arrive(len(steps) - 1, message)

            return change

        self._start(job)

    def take(self, version: int, name: str, arguments: dict[str, Any]) -> None:
        def job(progress: Progress) -> Callable[[], None]:
            run, text = STEPS[name](before.run, **arguments)
            return partial(self._add, Step(run, text, progress))

        with self.changing:
            if self._is_current(version):
                before = self.step
                self._start(job)

    def go_to(self, version: int, position: int) -> None:
        """Undo and redo."""

        def change() -> None:
            back, undone = position < self.position, self.step.text
            self._write_config(self.steps[position])
            one = abs(position - self.position) == 1
            text = f"Undid: {undone}" if back and one else f"Back at: {self.steps[position].text}"
            self._arrive(position, text)

        with self.changing:
            if self._is_current(version) and position in range(len(self.steps)):
                self._start(lambda progress: change)

    def check(self, file: Path) -> None:
        """Label new rows, and hold them against the segments."""

        def job(progress: Progress) -> Callable[[], None]:
            found = checked(step.run, file, self.scratch(), progress)
            return partial(setattr, self, "checked", (step, found))

        step = self.step
        self._start(job)

    def cancel(self) -> None:
        with self._telling():
            if self.work:
                self.work, self.message, self.failed = (
                    None,
                    "Cancelled. Nothing was changed.",
                    False,
                )

    def wait(self, seconds: float | None = None) -> None:
        """Until the work under way is over."""
        with self.changing:
            self.changing.wait_for(lambda: not self.work, seconds)

    def complete(self, *, again: bool = False) -> bool:
        """Wait until the folder holds the results of the segments shown, if it can."""
        with self.changing:
            self.stuck, self.written = None, None if again else self.written
            self._hurry += 1
            self.changing.notify_all()
            self.changing.wait_for(lambda: not self._is_behind())
            self._hurry -= 1
            return bool(self.steps) and self.written is self.step

    def watch(self) -> None:
        """Show what a command or a text editor has made of the folder meanwhile."""
        with self.changing:
            if (folder := self.folder) and not self.work and folder.changed_elsewhere():
                self.folder, self.steps, self.position = Folder(folder.path), [], 0
                self.version += 1
                self.open(
                    partial(opening.from_folder, folder.path, None),
                    "The folder was changed outside this page. These are its segments now.",
                )

    def close(self) -> None:
        self.cancel()
        try:
            self.complete()
        finally:
            with self._telling():
                self._closed = True
            self._scratch.cleanup()

    # The work under way.

    def _is_current(self, version: int) -> bool:
        self.watch()
        if self.steps and version == self.version:
            return True
        self._fail("The segments had changed meanwhile, so that step was not taken.")
        return False

    def _start(self, job: Job) -> None:
        work = Work()

        def progress(doing: str) -> None:
            with self._telling():
                if self.work is not work and current_thread() is not self._follower:
                    raise CancelledError
                work.doing = doing

        def run() -> None:
            """No view shows the outcome of work that still seems to be under way."""
            try:
                with option_form("config"), collect_notices():  # The results keep them.
                    change = job(progress)
                with self._telling():
                    if self.work is work:
                        change()
                        self.work = None
            except Exception as error:
                with self._telling():
                    if self.work is work:
                        self._fail(_reason(error) + " Nothing was changed." * bool(self.steps))
                        self.work = None

        with self._telling():
            if self.work:
                self._fail("Another step is under way. Wait for it, or cancel it.")
            else:
                self.work, self.message, self.failed = work, "", False
                Thread(target=run, daemon=True).start()

    def _add(self, step: Step) -> None:
        before, text = self.step.run.spec, step.text
        if (now := step.run.spec) == before:
            self.message = "That changes nothing."
            return
        if before.edits and not now.edits:
            text += f" That leaves {counted(len(before.edits), 'edit')} behind: Undo goes back."
        elif before.edits and now.edits == before.edits:
            text += " Your edited rules are kept, and were measured again."
        self._write_config(step)
        self.steps[self.position + 1 :] = [step]
        self._arrive(self.position + 1, text)

    def _write_config(self, step: Step) -> None:
        assert self.folder
        self.folder.write_config(step.run.spec)

    def _arrive(self, position: int, message: str) -> None:
        self.position, self.message, self.failed, self.stuck = position, message, False, None
        self.version += 1

    def _fail(self, message: str) -> None:
        with self._telling():
            self.message, self.failed = message, True

    @contextmanager
    def _telling(self) -> Iterator[None]:
        with self.changing:
            yield
            self.stamp += 1
            self.changing.notify_all()

    # What follows a step.

    def _is_behind(self) -> bool:
        if not self.steps or self.step is self.stuck:
            return False
        return not self.step.measured or self.written is not self.step

    def _follow(self) -> None:
        while True:
            with self.changing:
                self.changing.wait_for(
                    lambda: self._closed or (self._is_behind() and not self.work)
                )
                if self._closed:
                    return
                step, folder, version = self.step, self.folder, self.version
            try:
                with suppress(CancelledError), collect_notices():
                    assert folder
                    self._catch_up(step, folder, version)
            except Exception as error:
                with self._telling():
                    self.stuck = step
                    if self.version == version:
                        self._fail(f"The results could not be completed. {_reason(error)}")

    def _catch_up(self, step: Step, folder: Folder, version: int) -> None:
        """It gives way to the next step, and goes on from where it was if that one fails."""

        def overtaken() -> bool:
            return self.work is not None or self.version != version

        def give_way(doing: str) -> None:
            if overtaken() and current_thread() is self._follower:
                raise CancelledError

        run = step.run.finished(give_way)
        measured = step.measured or Segmentations(run, shared=False).first
        with self._telling():
            step.take(measured)
        with self.changing:
            self.changing.wait_for(lambda: overtaken() or self._hurry, _PAUSE)
            if overtaken() or self.written is step:
                return
            self.written = None
        folder.write_results(run)
        with self._telling():
            self.written = step


def _reason(error: Exception) -> str:
    if isinstance(error, RulecutError):
        return str(error)
    if isinstance(error, OSError):
        return f"{error.filename or 'The folder'}: {error.strerror or error}."
    logging.getLogger(__name__).error("A step failed.", exc_info=error)
    return f"rulecut failed with {type(error).__name__}. The terminal has the details."
