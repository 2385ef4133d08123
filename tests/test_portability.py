"""What differs between systems, and between versions of pandas."""

import pandas as pd
import pyarrow as pa
import pytest

from rulecut.core.dtypes import TEXT, iso_moments
from rulecut.core.files import write_text
from rulecut.present.export.delimited import write_delimited


def test_a_gap_in_text_stays_a_gap():
    assert pd.Series(["a", None], dtype=object).astype(TEXT).isna().tolist() == [False, True]


def test_far_dates_are_read_and_false_ones_refused():
    texts = pd.Series(["9999-12-31T23:00+01:00", "2024-05-01", None, "1600-01-02"])
    read = iso_moments(texts, strict=True).astype("datetime64[h]").astype(str)
    assert read.tolist() == ["9999-12-31T22", "2024-05-01T00", "NaT", "1600-01-02T00"]
    with pytest.raises(ValueError, match="9999-13-31"):
        iso_moments(pd.Series(["9999-12-31", "9999-13-31"]), strict=True)


def test_a_line_break_is_written_as_it_is(tmp_path):
    write_text(tmp_path / "rules.sql", "a = 'x\ny ≤'")
    assert (tmp_path / "rules.sql").read_bytes() == "a = 'x\ny ≤'".encode()


@pytest.mark.parametrize(
    ("zone", "written"),
    [
        ("UTC", ["2024-01-01 00:00:00Z", "2024-07-01 00:00:00Z"]),
        ("America/New_York", ["2023-12-31 19:00:00-0500", "2024-06-30 20:00:00-0400"]),
    ],
)
def test_times_keep_their_zone_in_a_csv(tmp_path, zone, written):
    times = pa.array([1704067200, 1719792000, None], pa.timestamp("s", zone))
    write_delimited(pa.table({"id": [1, 2, 3], "at": times}), tmp_path / "t.csv")
    assert pd.read_csv(tmp_path / "t.csv")["at"].fillna("").tolist() == [*written, ""]
