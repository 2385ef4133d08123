"""Rules applied by other means than `predict`: read from their text, and run as SQL.

Imports nothing from rulecut.
"""

import json
import operator
import re
import sqlite3
from contextlib import closing

import duckdb
import numpy as np
import pandas as pd
import pyarrow as pa

SIGNS = {"≤": operator.le, "<": operator.lt, "≥": operator.ge, ">": operator.gt}


def by_text(rules, frame, levels):
    """For each row and rule, whether the row meets it.

    ``levels`` gives each categorical column's known levels, in order if it has one.
    """
    return np.column_stack([_Reader(rule, frame, levels).rule() for rule in rules])


class _Reader:
    def __init__(self, rule, frame, levels):
        self.frame, self.levels, self.quoted = frame, levels, {}
        self.text = re.sub(r'"(?:[^"\\]|\\.)*"', self.set_aside, rule)

    def set_aside(self, match):
        key = f"\0{len(self.quoted)}"
        self.quoted[key] = json.loads(match[0])
        return key

    def word(self, text):
        return self.quoted.get(text, text)

    def rule(self):
        met = np.ones(len(self.frame), bool)
        for part in [] if self.text == "all rows" else self.text.split(" and "):
            name, either = None, False
            for way in (part[1:-1] if part.startswith("(") else part).split(" or "):
                name, test, blank = self.way(way, name)
                cells = self.frame[name].tolist()
                either |= np.array([blank if pd.isna(x) else test(x) for x in cells], bool)
            met &= either
        return met

    def way(self, text, name):
        """The column, the test of a known value, and whether a missing one passes."""
        if text in ("is missing", "is new"):
            text = text.removeprefix("is ")
        if found := re.fullmatch(r"(.+) is (missing|known)", text):
            name, text = self.word(found[1]), found[2]
        if text in ("missing", "known"):
            return name, lambda x: text == "known", text == "missing"
        if text == "new":
            return name, lambda x: x not in self.levels[name], False
        if found := re.fullmatch(r"(.+?) (=|≠|not in|in) \{?(.+?)\}?", text):
            listed = {self.word(level) for level in found[3].split(", ")}
            wanted = found[2] in ("=", "in")
            return self.word(found[1]), lambda x: (str(x) in listed) == wanted, False
        words = re.split(r" ([≤<≥>]) ", text)
        if len(words) == 3:
            name, bounds = self.word(words[0]), [words[1:]]
        else:
            mirrored = {"<": ">", "≤": "≥"}[words[1]]
            name, bounds = self.word(words[2]), [(mirrored, words[0]), words[3:]]
        return name, lambda x: all(self.compare(name, x, *bound) for bound in bounds), False

    def compare(self, name, value, sign, bound):
        if name in self.levels:
            order = [str(level) for level in self.levels[name]]
            if str(value) not in order:
                return False
            return SIGNS[sign](order.index(str(value)), order.index(self.word(bound)))
        if isinstance(value, pd.Timestamp):
            zone = "UTC" if bound.endswith(" UTC") else None
            return SIGNS[sign](value, pd.Timestamp(bound.removesuffix(" UTC"), tz=zone))
        return SIGNS[sign](value, float(bound))


def by_sqlite(sql, frame):
    """Moments are stored as ISO text, in UTC if they have a zone."""

    def stored(cell):
        if isinstance(cell, pd.Timestamp):
            return str(cell.tz_convert("UTC") if cell.tz else cell)
        return None if pd.isna(cell) else cell

    names = ", ".join('"' + name.replace('"', '""') + '"' for name in frame)
    rows = zip(*([stored(cell) for cell in frame[name].tolist()] for name in frame), strict=True)
    with closing(sqlite3.connect(":memory:")) as database:
        database.execute(f"CREATE TABLE t ({names})")
        database.executemany(f"INSERT INTO t VALUES ({', '.join('?' * frame.shape[1])})", rows)
        return [label for (label,) in database.execute(f"SELECT {sql} FROM t ORDER BY rowid")]


def by_duckdb(sql, frame):
    settings = {"threads": 1, "autoinstall_known_extensions": False}
    with duckdb.connect(config=settings) as database:
        database.register("t", pa.table({name: pa.array(frame[name]) for name in frame}))
        return [label for (label,) in database.execute(f"SELECT {sql} FROM t").fetchall()]


def assert_agree(tree, frame, levels=None, clean=None):
    """Text, both databases and `predict` give each row one and the same label.

    The text is read on ``clean``, if ``frame`` has other spellings or marks for missing values.
    """
    labels, clean = tree.predict(frame), frame if clean is None else clean
    assert by_sqlite(tree.to_sql(), frame) == labels.tolist()
    assert by_duckdb(tree.to_sql(), frame) == labels.tolist()
    own = labels[:, None] == np.arange(tree.n_clusters)
    complete = by_text(tree.rules(sizes=False, complete=True), clean, levels or {})
    np.testing.assert_array_equal(complete, own)
    short = by_text(tree.rules(sizes=False), clean, levels or {})
    familiar = tree.flags(frame) == ""
    np.testing.assert_array_equal(short[familiar], own[familiar])
    assert not (short & ~own).any()
    return labels
