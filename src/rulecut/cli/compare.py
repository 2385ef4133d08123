"""`rulecut compare`."""

import argparse

import pandas as pd

from rulecut.api.comparing import labels_in
from rulecut.cli.reader_flags import file_options
from rulecut.cli.terminal import table, visible
from rulecut.core.dtypes import TEXT
from rulecut.core.errors import RulecutError
from rulecut.core.notices import notify
from rulecut.core.phrases import listing
from rulecut.data.read import read_labels
from rulecut.partitions.compare import INDICES, compare, matched_table, transfers
from rulecut.pipeline.notices import paired_by_position
from rulecut.present.export.formats import check_target, write_frame

_MOST_CLASSES_SHOWN = 20
_MOST_ROWS_SHOWN = 1_000


def command(args: argparse.Namespace) -> None:
    if args.out:
        check_target(args.out, args.a, args.b)
    a, b = (
        labels_in(path, args.k)
        if path.is_dir()
        else read_labels(
            path, column=column or args.column, k=args.k, id=args.id, **file_options(args)
        )
        for path, column in ((args.a, args.column_a), (args.b, args.column_b))
    )
    if args.id is False:
        a, b = a.reset_index(drop=True), b.reset_index(drop=True)
    a, b, apart = _aligned(a, b, args)
    moving = transfers(a, b)
    moves = pd.DataFrame(
        {"id": a.index[moving["position"]], "from": moving["from"], "to": moving["to"]}
    )
    if args.out:
        write_frame(moves, args.out, "transfers")
    elif len(moves):
        header = [a.index.name or "row", "in A", "in B"]
        print("Rows that move")
        print(table(header, moves.head(_MOST_ROWS_SHOWN).itertuples(index=False)))
        rest = len(moves) - _MOST_ROWS_SHOWN
        print(f"  and {rest:,} more. --out FILE writes them all.\n" if rest > 0 else "")
    if max(a.nunique(), b.nunique()) <= _MOST_CLASSES_SHOWN:
        matched = matched_table(a, b)
        print("Rows in each class of A (down) and B (across), matched on the diagonal")
        print(table(["", *matched.columns], matched.itertuples(), right=True), end="\n\n")
    found = compare(a, b)
    count = int(found["transfer"])
    print(f"Transfer distance: {count:,} of {len(a):,} rows ({count / len(a):.1%})")
    print(table(["index", "value"], [(name, f"{found[name]:.4f}") for name in INDICES]))
    if apart:
        print(f"\nThese figures cover the ids that both files have. Counted apart:\n{apart}")
    if args.out:
        print(f"\nThe rows that move are in {visible(args.out)}.")


def _aligned(
    a: pd.Series, b: pd.Series, args: argparse.Namespace
) -> tuple[pd.Series, pd.Series, str]:
    """The labels of the same rows, and what to print of the rows in one file only."""
    if a.index.name is None or b.index.name is None:
        if args.common:
            raise RulecutError("--common needs ids in both files. Name their column with --id.")
        if len(a) != len(b):
            raise RulecutError(
                f"{args.a} has {len(a):,} rows and {args.b} has {len(b):,}. Without ids in both, "
                "rows are paired by position."
            )
        if args.id is not False:
            notify(paired_by_position(str(args.b if a.index.name else args.a)))
        return a if a.index.name else a.set_axis(b.index), b, ""
    if a.index.dtype != b.index.dtype:
        a, b = (labels.set_axis(labels.index.astype(TEXT)) for labels in (a, b))
    left, joined = a[~a.index.isin(b.index)], b[~b.index.isin(a.index)]
    alone = "; ".join(
        f"{len(own):,} only in {path} ({listing(own.index[:4].tolist())}{', …' * (len(own) > 4)})"
        for path, own in ((args.a, left), (args.b, joined))
        if len(own)
    )
    if len(left) == len(a):
        raise RulecutError(f"The files have no id in common: {alone}.")
    if alone and not args.common:
        raise RulecutError(
            f"The files must have the same ids: {alone}. To compare those that both have, pass "
            "--common."
        )
    a = a.drop(left.index)
    counts = [
        [what, f"{len(own):,}", _by_class(own)]
        for what, own in (("left (only in A)", left), ("joined (only in B)", joined))
    ]
    return a, b.reindex(a.index), table(["", "rows", "by class"], counts) if args.common else ""


def _by_class(labels: pd.Series) -> str:
    counts = labels.value_counts().head(_MOST_CLASSES_SHOWN).sort_index()
    more = ", …" * (labels.nunique() > len(counts))
    return ", ".join(f"{count:,} in {label}" for label, count in counts.items()) + more
