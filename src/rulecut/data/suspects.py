"""Numbers that may not be measurements: codes for no answer, and values far from all others."""

import numpy as np

_HIGH_CODES = frozenset(
    [7, 8, 9, 99.9, 99.99, 999.9, 999.99, 9999.9, 9999.99]
    + [10**digits - less for digits in range(2, 10) for less in (1, 2, 3)]
    + [int(digit * times) for digit in "78" for times in range(2, 7)]
)
_CODES = _HIGH_CODES | {-code for code in _HIGH_CODES} | {-1, -2, -3}
_FEWEST_ROWS = 10
_MOST_OUTLIERS = 50
_APART = 3
"""How many times wider than what is usual a gap must be."""


def missing_codes(values: np.ndarray) -> list[float]:
    """The values that look like codes for no answer, in increasing order.

    Such a code is a customary one, such as 99, -9 or 999, that lies beyond all the other values
    and apart from them. NaN is passed over.

    Examples
    --------
    >>> missing_codes(np.array([1, 2, 3, 4, 5] * 4 + [99, -9]))
    [-9, 99]
    >>> missing_codes(np.arange(100))
    []
    """
    known = _known(values)
    if len(known) < _FEWEST_ROWS:
        return []
    # A mistyped value beyond the codes must not hide them.
    if len(mistyped := [row for row in outliers(known) if not _is_code(known[row])]):
        known = np.delete(known, mistyped)
    if not (_is_code(known.min()) or _is_code(known.max())):
        return []
    distinct, counts = np.unique(known, return_counts=True)
    # The high end is judged without the codes at the low one, which would pass for a usual gap.
    start = _leading_codes(distinct[distinct < 0])
    end = len(distinct) - _high_codes(distinct[start:], counts[start:])
    low = _low_codes(distinct[:end], counts[:end])
    codes = [round(float(code), 2) for code in (*distinct[:low], *distinct[end:])]
    return [int(code) if code.is_integer() else code for code in codes]


def outliers(values: np.ndarray) -> np.ndarray:
    """The positions of the few values that lie far from the rest and outweigh them all.

    They are at most one row in a hundred at each end. The gap before them is over three times
    the range of the rest, and they make more than half of the variance. NaN is passed over.

    Examples
    --------
    >>> outliers(np.array([*range(20), 50_000]))
    array([20])
    """
    known = _known(values)
    none = np.empty(0, np.intp)
    if len(known) < _FEWEST_ROWS:
        return none
    most = int(np.clip(len(known) // 100, 1, _MOST_OUTLIERS))
    # The inner values of a sample lie among the usual ones, and mostly settle the matter.
    low, high = np.sort(known[:: len(known) // 4096 + 1])[[most, -most - 1]].astype(float)
    if max(known.max() - high, low - known.min()) / _APART <= high - low:
        return none
    ordered = np.sort(known)
    top, bottom = ordered[-most - 1 :].astype(float), ordered[most::-1].astype(float)
    high, low = _last_usual(top, bottom[0]), -_last_usual(-bottom, -top[0])
    if low == bottom[-1] and high == top[-1]:
        return none
    scaled = (ordered - low) / (top[-1] - bottom[-1])
    if low == high or scaled[(ordered >= low) & (ordered <= high)].var() > scaled.var() / 2:
        return none
    return np.flatnonzero((values < low) | (values > high))


def _known(values: np.ndarray) -> np.ndarray:
    gaps = values != values
    return values[~gaps] if gaps.any() else values


def _last_usual(tail: np.ndarray, other_end: float) -> float:
    """The value of an increasing tail that stands before its first wide gap."""
    spans = tail[:-1] - other_end
    wide = np.flatnonzero((np.diff(tail) / _APART > spans) & (spans > 0))
    return tail[wide[0] if len(wide) else -1]


def _is_code(value: float) -> bool:
    return abs(value) < 1e10 and round(float(value), 3) in _CODES


def _leading_codes(values: np.ndarray) -> int:
    return next((i for i, value in enumerate(values) if not _is_code(value)), len(values))


def _high_codes(distinct: np.ndarray, counts: np.ndarray) -> int:
    """How many of the largest values are codes."""
    for size in range(min(_leading_codes(distinct[::-1]), len(distinct) - 2), 0, -1):
        rest, codes, coded = distinct[:-size], distinct[-size:], counts[-size:].sum()
        gap, step = codes[0] - rest[-1], np.diff(rest[-20:]).max()
        scale = len(rest) <= 11 and rest[0] in (0, 1) and step == 1
        if codes[0] < 10:
            # A count thins out toward its largest values, and an answer scale does not.
            full = counts[-size - 1] >= 0.03 * counts.sum()
            found = scale and full and gap > 1 and 9 in codes and coded > (2 if gap < 4 else 1)
        else:
            plain = coded > 2 or gap > (rest[-1] - rest[0]) / 2
            # "Does not apply" may be the commonest answer.
            possible = scale or coded < 0.6 * counts.sum() or codes[0] >= 10 * abs(rest[-1])
            found = gap >= _APART * step and plain and possible
        if found:
            return size
    return 0


def _low_codes(distinct: np.ndarray, counts: np.ndarray) -> int:
    """How many of the smallest values are codes."""
    for size in range(min(_leading_codes(distinct[distinct < 0]), len(distinct) - 2), 0, -1):
        rest, code, coded = distinct[size:], distinct[size - 1], counts[:size].sum()
        gap, step = rest[0] - code, np.diff(rest[:20]).max()
        if rest[0] < 0:
            found = code <= -9 and gap >= _APART * step and (coded > 2 or code < -9)
        else:
            # A thinning tail may just cross zero, and -1 may be the other side of 1.
            scale, most = len(rest) <= 11, counts[:size].max()
            heaped = most > 2 and (code < -3 or (most > 2 * counts[size] and len(rest) > 5))
            apart = rest[0] > 0 and len(rest) > 2 and (scale or gap >= _APART * step)
            lone = code < -9 or (code < -3 and (scale or rest[0] > -code))
            found = heaped or lone or (apart and most > 2)
        if found:
            return size
    return 0
