import math

import naive_partitions as naive
import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

from rulecut.core.errors import RulecutError
from rulecut.partitions.compare import (
    INDICES,
    compare,
    compare_all,
    matched_table,
    moved,
    transfers,
)
from rulecut.partitions.matching import matched_totals

EXAMPLE = [1, 1, 1, 2, 2, 2, 3, 3], list("wxwywwxz")


def random_pairs(count, most):
    rng = np.random.default_rng(0)
    for _ in range(count):
        n = rng.integers(4, most)
        a, b = (rng.integers(rng.integers(1, 20), size=n) for _ in range(2))
        yield a, np.where(rng.random(n) < rng.random(), a, b)


def test_example_1():
    result = compare(*EXAMPLE)
    assert list(result) == ["transfer", *INDICES]
    assert result["transfer"] == len(transfers(*EXAMPLE)) == 4
    assert type(result["transfer"]) is int


def test_transfer_is_the_fewest_moves():
    for start in [(0, 0, 0, 1, 1, 2), (0,) * 6, tuple(range(6))]:
        for other, distance in naive.transfers_by_search(start).items():
            assert compare(start, other)["transfer"] == distance


@pytest.mark.parametrize("largest", [1, 3, 1000, 10**12])
@pytest.mark.parametrize("shape", [(1, 5), (4, 4), (9, 3), (15, 15), (30, 40)])
def test_matching_against_scipy(shape, largest):
    rng = np.random.default_rng(1)
    tables = rng.integers(largest + 1, size=(300, *shape))
    tables *= rng.random(tables.shape) < rng.random((300, 1, 1)) * 1.2
    assert matched_totals(tables).tolist() == [naive.best_matching(table) for table in tables]


def test_against_scikit_learn_and_the_printed_formulas():
    for a, b in random_pairs(150, 300):
        (_, u), (v, r) = metrics.pair_confusion_matrix(a, b)
        lerman, own_a, own_b = (naive.lerman_by_formula(*x) for x in ((a, b), (a, a), (b, b)))
        expected = {
            "transfer": naive.transfer(a, b),
            "rand": metrics.rand_score(a, b),
            "jaccard": r / (r + u + v) if r + u + v else 1,
            "adjusted_rand": metrics.adjusted_rand_score(a, b),
            "wallace": metrics.fowlkes_mallows_score(a, b) if r + u + v else 1,
            "lerman": lerman,
            "lerman_normalized": lerman / math.sqrt(own_a * own_b),
        }
        assert compare(a, b) == pytest.approx(expected, rel=1e-12, abs=1e-14, nan_ok=True)
        assert compare(b, a) == pytest.approx(expected, rel=1e-12, abs=1e-14, nan_ok=True)


@pytest.mark.parametrize("n", [1, 2, 3, 4, 5, 6])
def test_lerman_against_every_permutation(n):
    partitions = naive.all_partitions(n)
    types = {tuple(naive.labels_of(sorted(np.bincount(x)))) for x in partitions}
    for a in types:
        for b in partitions if n < 5 else [x[1:] + x[:1] for x in types]:
            expected = naive.lerman_by_permutation(a, b)
            assert compare(a, b)["lerman"] == pytest.approx(expected, abs=1e-12, nan_ok=True)


@pytest.mark.parametrize("n", [5_000, 5_001, 200_000, 2_200_000])
def test_lerman_keeps_its_digits_on_large_sets(n):
    i = np.arange(n)
    for a, b in [(i * 2 // n, i % 2), (i < 1, i % 3 == 0)][: 1 if n > 10**6 else 2]:
        expected = naive.lerman_by_formula(a.tolist(), b.tolist())
        assert compare(a, b)["lerman"] == pytest.approx(expected, rel=1e-13)


def test_pair_counts_past_64_bits():
    i = np.arange(200_000)
    result = compare(i // 100_000, i % 2)
    assert result["adjusted_rand"] == -1 / 199_998
    assert result["wallace"] == pytest.approx(49_999 / 99_999, rel=1e-15)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("a", "b"), [([0, 1, 2], [0, 1, 2]), ([1, 1, 1], [2, 2, 2]), ([4], [5])])
def test_equal_trivial_partitions(a, b):
    expected = dict(zip(["transfer", *INDICES], [0, 1, 1, 1, 1, np.nan, np.nan], strict=True))
    np.testing.assert_equal(compare(a, b), expected)


CODES = np.array([0, 0, 1, 2, 1, 0, 2, 2, 1])
SPELLINGS = {
    "text": np.array(["NA", "", "é"])[CODES],
    "negative": CODES - 7,
    "int8": np.array([-128, -2, -1], np.int8)[CODES],
    "far apart": np.array([-(2**63), 0, 2**63 - 1])[CODES],
    "uint64": np.array([2**64 - 1, 2**64 - 2, 2**64 - 3], np.uint64)[CODES],
    "huge": [[2**70, 2**70 + 1, -1][code] for code in CODES],
    "past int64": [[2**63, 2**63 + 1, -1][code] for code in CODES],
    "mixed": [[1, "1", 2.5][code] for code in CODES],
    "big-endian": (CODES * 1000).astype(">i4"),
    "floats": CODES / 3,
    "dates": pd.to_datetime(CODES, utc=True),
    "series": pd.Series(CODES, index=range(9, 0, -1)),
    "text series": pd.Series(CODES).astype(str),
    "nullable": pd.Series(CODES, dtype="Int64"),
    "tuples": pd.Series([(code, "x") for code in CODES]),
    "unused category": pd.Series(pd.Categorical(CODES, categories=[5, 2, 1, 0])),
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_labels_of_any_kind(spelling):
    labels, other = SPELLINGS[spelling], np.array([0, 1, 1, 2, 1, 0, 3, 2, 0])
    assert compare(labels, other) == compare(CODES, other)
    moves = transfers(labels, other)
    assert moves["position"].tolist() == [1, 6, 8]
    assert moves["from"].tolist() == [list(labels)[i] for i in (1, 6, 8)]
    assert moves["joins"].dropna().tolist() == [list(labels)[i] for i in (2, 0)]
    assert set(matched_table(labels, other).index) == set(labels)


@pytest.mark.parametrize("late", [-63, -64, 65, 66, 65_536, -(2**40)])
def test_a_label_that_first_appears_late(late):
    a, b = np.random.default_rng(2).integers(2, size=(2, 70_000))
    a[-3:] = late
    assert compare(a, b) == compare(a.astype(float), b.astype(float))
    assert a.flags.writeable


@pytest.mark.parametrize("dtype", ["int8", "uint8", ">i4", "uint64"])
def test_many_labels_of_any_integer_type(dtype):
    a, b = np.random.default_rng(2).integers(15, size=(70_000, 2)).T
    assert compare(a.astype(dtype), pd.Series(b - 99)) == compare(a / 2, b / 2)


@pytest.mark.parametrize("function", [compare, transfers, moved, matched_table])
@pytest.mark.parametrize(
    ("labels", "message"),
    [
        ([1, 2], "a has 3 labels and b has 2"),
        ([], "b is empty"),
        ([1, None, 2], "b is missing 1 .* position 1"),
        (np.array([1, 2, np.nan]), "missing 1 .* position 2"),
        (pd.Series(["x", None, None]), "missing 2"),
        (pd.Series([1, None, 2], dtype="Int64"), "missing 1"),
        (np.ma.array([1, 2, 3], mask=[0, 1, 0]), "missing 1"),
        (np.zeros((3, 1)), "one label per element"),
        (pd.DataFrame({"x": [1, 2, 3]}), "one label per element"),
        ([[1], [2, 3], [4]], "cannot be a label"),
        ("abc", "sequence of labels"),
        ({1, 2, 3}, "sequence of labels"),
        (None, "sequence of labels"),
    ],
)
def test_bad_labels(function, labels, message):
    with pytest.raises(RulecutError, match=message):
        function([0, 0, 1], labels)


def test_many_classes_on_both_sides():
    i = np.arange(100_000)
    assert compare(i, i[::-1])["transfer"] == 0
    assert compare(i // 2, (i + 1) // 2)["transfer"] == 50_000
    assert len(transfers(i, i // 4)) == 75_000
    with pytest.raises(RulecutError, match="100,000 by 100,000"):
        matched_table(i, i)
    a, b = np.random.default_rng(3).integers(1_000, size=(2, 6_000))
    assert compare(a, b)["transfer"] == naive.transfer(a, b)


def test_transfers_turn_a_into_b():
    for a, b in random_pairs(60, 80):
        moves, distance = transfers(a, b), naive.transfer(a, b)
        assert len(moves) == distance
        assert moves["position"].tolist() == np.flatnonzero(moved(a, b)).tolist()
        result = a.tolist()
        for position, old, new, joins in moves.itertuples(index=False):
            assert (old, new) == (a[position], b[position])
            result[position] = ("new", new) if pd.isna(joins) else joins
        assert naive.canonical(result) == naive.canonical(b)

        table = matched_table(a, b)
        assert np.trace(table) == len(a) - distance
        assert (table == pd.crosstab(a, b).loc[table.index, table.columns]).all(axis=None)


@pytest.mark.parametrize("spell", [lambda x: x, lambda x: x - 5, lambda x: x.astype(str).tolist()])
@pytest.mark.parametrize("n", [3, 60, 6_000])
def test_compare_all_agrees_with_compare(spell, n):
    rng = np.random.default_rng(4)
    rows = np.array([rng.integers(p, size=n) for p in (1, 2, 3, 15, n // 2, n)] + [np.arange(n)])
    result = compare_all(spell(rows), transfer=True)
    expected = [
        {"i": i, "j": j, **compare(rows[i], rows[j])} for i in range(7) for j in range(i + 1, 7)
    ]
    pd.testing.assert_frame_equal(result, pd.DataFrame(expected), rtol=1e-13)


def test_compare_all_in_several_tasks():
    rows = np.random.default_rng(5).integers(4, size=(40, 8_000))
    result = compare_all(rows)
    assert len(result) == 780
    for i, j, rand in result[["i", "j", "rand"]][::19].itertuples(index=False):
        assert rand == compare(rows[i], rows[j])["rand"]


def test_compare_all_edges():
    alone = compare_all([[0, 1]])
    assert (len(alone), list(alone)) == (0, ["i", "j", *INDICES])
    for rows, message in [([], "one row"), ([1, 2], "sequence"), ([[1], [1, 2]], "1 has 2")]:
        with pytest.raises(RulecutError, match=message):
            compare_all(rows)
