"""The `rulecut` command. Each subcommand is a module whose `command(args)` may return a status."""

import gc
import io
import os
import sys
import warnings
from collections.abc import Sequence
from importlib import import_module
from types import ModuleType

from rulecut.cli.arguments import parser
from rulecut.cli.terminal import note, say
from rulecut.core.errors import ERROR_MARK, RulecutError, RulecutNotice
from rulecut.core.options import option_form


def main(argv: Sequence[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):  # Rules hold ≤, which a Windows code page lacks.
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace", newline="\n")
    args = parser().parse_args(argv)
    sys.setswitchinterval(0.0005)  # Else a thread waits 5 ms for its turn after each short kernel.
    try:
        with warnings.catch_warnings(), option_form("flag"):
            warnings.simplefilter("always", RulecutNotice)
            warnings.showwarning = lambda message, *_, **__: note(str(message))
            status = _loaded(args.command).command(args)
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


def _loaded(command: str) -> ModuleType:
    """Collecting garbage among the libraries, as they load and at exit, would only cost time."""
    gc.disable()
    try:
        return import_module(f"rulecut.cli.{command}")
    finally:
        gc.freeze()
        gc.enable()
