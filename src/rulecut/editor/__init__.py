"""`rulecut open`: one page on this machine, in which segments are chosen and adjusted.

Every view is rendered here, and every step is a change of the folder's config. The page's script
only sends steps and shows views.
"""

import sys
import webbrowser
from contextlib import suppress
from functools import partial

from rulecut.editor import opening
from rulecut.editor.server import serving
from rulecut.editor.session import Session
from rulecut.pipeline.run import Run


def open_segments(run: Run) -> Run:
    """The segments as the user left them. They are saved in a new folder on the way."""
    session = Session()
    session.open(partial(opening.from_run, run))
    print("The page is at this address. Press Finish there to get the segments.", file=sys.stderr)
    edit(session)
    return session.step.run if session.steps else run


def edit(session: Session, *, port: int = 0, browser: bool = True) -> None:
    """Serve the page until its user presses Finish or Ctrl-C, and then complete the folder."""
    try:
        with serving(session, port) as address, suppress(KeyboardInterrupt):
            print(address, flush=True)
            if browser:
                webbrowser.open(address)
            while not session.over.wait(0.2):  # On Windows, Ctrl-C ends no endless wait.
                pass
    finally:
        session.close()
