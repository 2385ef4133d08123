"""`rulecut open`."""

import argparse
import sys
from functools import partial
from pathlib import Path

from rulecut.cli.terminal import say
from rulecut.core.errors import RulecutError
from rulecut.editor import edit, opening
from rulecut.editor.session import Session
from rulecut.sources import url_scheme

TURN = 0.0005
"""The seconds for which a thread keeps the interpreter, so that a step overtakes a report."""


def command(args: argparse.Namespace) -> None:
    place = args.place and (args.place if url_scheme(args.place) else Path(args.place).expanduser())
    if isinstance(place, Path) and not place.exists():
        raise RulecutError(f"There is no file or folder {place}.")
    if (results := isinstance(place, Path) and opening.holds_results(place)) and args.out:
        raise RulecutError(f"{place} keeps its own segments, so --out is only for a table.")
    sys.setswitchinterval(TURN)
    session = Session(out := args.out and Path(args.out).absolute())
    if results:
        session.open(partial(opening.from_folder, place.absolute(), args.dataset))
    elif place:
        session.open(partial(opening.from_table, str(place), out))
    say("The page is at this address. To stop, press Finish there, or Ctrl-C here.")
    edit(session, port=args.port, browser=not args.no_browser)
    if session.folder:
        say(f"The segments are in {session.folder.path}.")
