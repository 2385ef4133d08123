"""Text for a terminal. Answers go to standard output, and all else to standard error."""

import re
import sys
from collections.abc import Iterable, Sequence

from rulecut.core.passwords import redacted

_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")
_WIDEST_PADDING = 40


def visible(text: object) -> str:
    """Users' text must not move the cursor or recolour the screen."""
    return _CONTROL.sub(lambda match: repr(match[0])[1:-1], str(text))


def say(text: str = "") -> None:
    print(visible(redacted(text)), file=sys.stderr, flush=True)


def note(text: str) -> None:
    say(f"Note: {text}")


class Steps:
    """Progress: one line that rewrites itself on a terminal, and a line a step anywhere else."""

    def __init__(self) -> None:
        self.live, self.last = sys.stderr.isatty(), ""

    def __call__(self, step: str) -> None:
        if self.live:
            print(f"\r\x1b[K{visible(step)[:77]} …", end="", file=sys.stderr, flush=True)
        elif step != self.last:
            say(step)
        self.last = step

    def __enter__(self) -> "Steps":
        return self

    def __exit__(self, *_: object) -> None:
        if self.live:
            print("\r\x1b[K", end="", file=sys.stderr, flush=True)


def table(header: Sequence[object], rows: Iterable[Sequence[object]], right: bool = False) -> str:
    cells = [[visible(cell).replace("\n", "\\n") for cell in row] for row in (header, *rows)]
    widths = [min(_WIDEST_PADDING, max(map(len, column))) for column in zip(*cells, strict=True)]
    pad = str.rjust if right else str.ljust
    return "\n".join("  " + "  ".join(map(pad, row, widths)).rstrip() for row in cells)
