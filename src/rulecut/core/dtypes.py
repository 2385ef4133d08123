"""Text and dates, which pandas 2.2 and 3 hold differently."""

from contextlib import suppress

import numpy as np
import pandas as pd

TEXT = (
    pd.StringDtype("pyarrow_numpy")
    if pd.__version__.startswith("2.2.")
    else pd.StringDtype("pyarrow", na_value=np.nan)
)
"""What pandas 3 calls "str". Under that name, pandas 2 would turn a gap into "None"."""


def iso_moments(values: pd.Series, *, strict: bool = False) -> np.ndarray:
    """Dates, or their ISO texts, as datetimes in UTC. Others are NaT, or else a ValueError.

    pandas 2 reads a year outside 1677 to 2262 only one date at a time.

    >>> iso_moments(pd.Series(["9999-12-31", "2024-05-01T02:00+02:00", "no"])).astype("M8[D]")
    array(['9999-12-31', '2024-05-01',        'NaT'], dtype='datetime64[D]')
    """
    parsed = pd.to_datetime(values, utc=True, format="ISO8601", errors="coerce")
    moments = parsed.dt.tz_localize(None).to_numpy()
    if not (unread := np.isnat(moments) & values.notna().to_numpy()).any():
        return moments
    codes, texts = pd.factorize(values[unread].astype(str))
    far = np.full(len(texts), np.datetime64("NaT", "us"))
    for i in np.flatnonzero(texts.str.match(r"(?:[013-9]\d|2[2-9])\d\d-\d\d-\d\d")):
        with suppress(ValueError):
            far[i] = pd.Timestamp(texts[i]).as_unit("us").to_datetime64()
    if not np.isnat(far).all():
        moments = moments.astype("datetime64[us]")
        moments[unread] = far[codes]
    if strict:
        pd.to_datetime(values[np.isnat(moments)], utc=True, format="ISO8601")
    return moments
