"""What is made for sharing holds no id, no single row and no rare level."""

import base64
import io
import json
import re
import zipfile
import zlib
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from rulecut import explain, segment
from rulecut.present.pictures.map import WITHIN, oval

PEOPLE = Path(__file__).parents[1] / "raw" / "people.csv"


def unzipped(data):
    with zipfile.ZipFile(io.BytesIO(data)) as book:
        return " ".join(book.read(n).decode() for n in book.namelist() if n.endswith(".xml"))


def shared_text(folder):
    """The page with all its packed views, pictures and workbooks, and the files for a client."""
    page = (folder / "report.html").read_text(encoding="utf-8")
    (packed,) = re.findall(r'octet-stream">([^<]+)', page)
    parts = json.loads(zlib.decompress(base64.b64decode(packed)))
    books = [base64.b64decode(book) for book in parts.pop("workbook").values()]
    books += [path.read_bytes() for path in folder.glob("datasets/*/export/segments.??[st]x")]
    return " ".join([page.replace(packed, ""), json.dumps(parts), *map(unzipped, books)])


def members():
    """Each private value can be told from any other text."""
    rng = np.random.default_rng(0)
    group = np.arange(240) % 3
    table = pd.DataFrame(
        {
            "member_id": [f"secret{row}" for row in range(240)],
            "spend": rng.normal(100 * group + 100, 9).round(),
            "visits": rng.normal(10 * group + 20, 2).round(1),
            "town": np.array(["Ash", "Oak", "Elm"], object)[rng.integers(3, size=240)],
            "illness": np.where(rng.random(240) < 0.3, "flu", "cold").astype(object),
            "bonus": np.where(group > 0, rng.normal(50, 5, 240).round(), np.nan),
        }
    )
    table.loc[[3, 6, 9, 12], "town"] = "secrettown"
    table.loc[[1, 4], "illness"] = "secretillness"
    table.loc[0, "bonus"] = 7654321
    return table


def test_no_address_name_or_phone_number_is_shared(tmp_path):
    segment(PEOPLE, clusters=(2, 4)).save(tmp_path)
    text, table = shared_text(tmp_path), pd.read_csv(PEOPLE, dtype=str)
    for name in (
        "email",
        "full name",
        "comment",
        "Other (please specify)",
        "contact me at",
        "phone",
    ):
        counts = table[name].value_counts()
        assert [cell for cell in counts.index[counts < 5] if cell in text] == []
    assert "salary" in text


@pytest.mark.parametrize("show_rows", [False, True])
def test_ids_rare_levels_and_single_values_are_shown_only_if_asked(tmp_path, show_rows):
    options = {"k": 3, "clusters": (3, 3), "describe": ["illness", "bonus"], "show_rows": show_rows}
    found = segment(members(), **options)
    found.save(tmp_path)
    text = shared_text(tmp_path)
    for private in (r"secret\d", "secretillness", "7,?654,?321", "stroke-linecap"):
        assert bool(re.search(private, text)) == show_rows, private
    assert show_rows or "secret" not in text
    assert found.table()["bonus"].max() == 7654321


def test_a_rare_label_that_no_rule_gives_is_not_named(tmp_path):
    table = members()
    explain(table[["spend", "visits"]], table["illness"], max_rules=2).save(tmp_path)
    assert "secret" not in shared_text(tmp_path)


def test_an_oval_holds_the_share_of_rows_that_the_page_says():
    points = np.random.default_rng(0).exponential(size=(1000, 2)) @ [[1, 1], [0, 2]]
    ring = oval(points)
    sides, to_points = np.roll(ring, -1, axis=0) - ring, points[:, None] - ring
    turns = sides[:, 0] * to_points[..., 1] - sides[:, 1] * to_points[..., 0]
    inside = (turns > 0).all(axis=1) | (turns < 0).all(axis=1)
    assert inside.mean() == pytest.approx(WITHIN, abs=0.01)
