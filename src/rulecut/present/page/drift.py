"""The page that says whether segments still fit new rows."""

from rulecut.assess.drift.verdict import Drift
from rulecut.core.files import StrPath, write_text
from rulecut.present.page.markup import document, render

_MOST_SEGMENTS = 20
"""The table of moves has a row and a column for each."""


def write_drift_page(drift: Drift, path: StrPath) -> None:
    """One file that needs no network and no script."""
    headline = "The segments have drifted" if drift.drifted else "The segments still fit"
    moves = drift.moves
    body = render(
        "drift",
        headline=headline,
        drift=drift,
        summary=_without(headline, drift.summary),
        segments=drift.segments.reset_index().to_dict("records"),
        columns=drift.columns.to_dict("records"),
        moves=moves,
        moved=moves.table.to_numpy().tolist()
        if moves and len(moves.table) <= _MOST_SEGMENTS
        else [],
    )
    write_text(path, document(headline, body))


def _without(headline: str, summary: str) -> str:
    rest = summary.removeprefix(f"{headline}: ")
    return rest[:1].upper() + rest[1:]
