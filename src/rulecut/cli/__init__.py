"""The `rulecut` command. Each subcommand is a module whose `command(args)` may return a status."""

import gc
import io
import os
import sys
import warnings
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, nullcontext
from importlib import import_module

from rulecut.cli.arguments import parser
from rulecut.cli.terminal import note, say
from rulecut.core.compute.partner import YOUNG_OBJECTS, partner
from rulecut.core.errors import ERROR_MARK, RulecutError, RulecutNotice
from rulecut.core.options import option_form

_KERNELS = ("rulecut.cluster.grow.search.precompile:compile_share", "rulecut.assess.stability")
_WRITERS = (
    "rulecut.present.outputs",
    "rulecut.present.export.slides",
    "rulecut.tree.sql.query",
    "scipy.special",
    "rulecut.present.loading:dialects",
    "rulecut.present.loading:templates",
)
_PARTNERED = {"segment": _KERNELS + _WRITERS, "explain": _KERNELS + _WRITERS, "edit": _WRITERS}
"""The commands that start a partner, and what it loads while it waits."""


def main(argv: Sequence[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):  # Rules hold ≤, which a Windows code page lacks.
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace", newline="\n")
    args = parser().parse_args(argv)
    process = _own_process(args.command) if argv is None else nullcontext()
    try:
        with process, warnings.catch_warnings(), option_form("flag"):
            warnings.simplefilter("always", RulecutNotice)
            warnings.showwarning = lambda message, *_, **__: note(str(message))
            status = import_module(f"rulecut.cli.{args.command}").command(args)
        sys.stdout.flush()
    except BrokenPipeError:  # As after `| head`.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except RulecutError as error:
        say(f"{ERROR_MARK}{error}")
        return 1
    except OSError as error:
        place = error.filename2 or error.filename or getattr(args, "out", None) or "the output"
        advice = "Make room or access"
        if isinstance(error, PermissionError):  # Windows cannot replace a file that is open.
            advice = "Close any program that has it open, or get access to it"
        say(f"{ERROR_MARK}{place}: {error.strerror or error}. {advice}, and run again.")
        return 1
    except KeyboardInterrupt:
        say("rulecut: stopped. The same command goes on from here.")
        return 130
    return status or 0


@contextmanager
def _own_process(command: str) -> Iterator[None]:
    """What a command may do where it is the whole program."""
    sys.setswitchinterval(0.0005)  # Else a thread waits 5 ms for its turn after each short kernel.
    gc.set_threshold(YOUNG_OBJECTS)
    with ExitStack() as stack:
        if command in _PARTNERED:  # Their sums are `exact_sums`, so these threads would only spin.
            os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
            stack.enter_context(partner(*_PARTNERED[command]))
        yield
    gc.freeze()  # A last collection at exit would only cost time.
