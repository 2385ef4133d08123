"""The page that says whether segments still fit new rows."""

from datetime import date

from rulecut.assess.drift.verdict import Drift
from rulecut.core.files import StrPath, write_text
from rulecut.core.notices import as_notice
from rulecut.present.page.markup import document, render

_MOST_SEGMENTS = 20
"""The table of moves has a row and a column for each."""


def write_drift_page(
    drift: Drift,
    path: StrPath,
    *,
    table: str = "The new table",
    earlier: str = "the earlier table",
    show_rows: bool = False,
) -> None:
    """One file that needs no network and no script. ``table`` and ``earlier`` name the tables."""
    shown = drift if show_rows else drift.shared or drift
    headline, _, rest = shown.findings[0].rpartition(": ")
    told = map(as_notice, drift.notices)
    moves, today = drift.moves, date.today()
    outcomes = shown.outcomes.groupby("column", sort=False)
    body = render(
        "drift",
        headline=headline,
        lede=rest[:1].upper() + rest[1:],
        table=table,
        earlier=earlier,
        day=f"{today.day} {today:%B %Y}",
        findings=shown.findings[1:],
        advice=shown.advice,
        # A notice that is mere text does not say what it quotes.
        notices=drift.notices if show_rows else [each.shared for each in told if each.code],
        segments=shown.segments.reset_index().to_dict("records"),
        columns=shown.columns.to_dict("records"),
        outcomes=[own.to_dict("records") for _, own in outcomes],
        moves=moves,
        moved=moves.table.to_numpy().tolist()
        if moves and len(moves.table) <= _MOST_SEGMENTS
        else [],
    )
    write_text(path, document(headline, body))
