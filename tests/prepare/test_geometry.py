"""Each question counts once, and a gap is no answer."""

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import pdist

from rulecut import type_columns
from rulecut.prepare import prepare

N = 400


def embedded(frame):
    typed = type_columns(frame)
    return prepare(typed, insist=["*"]).space(typed)


def by_hand(series):
    """Indicators or standard scores with gaps at the mean, scaled to the stated inertia."""
    known = series.dropna()
    differ = 1 - (known.value_counts(normalize=True) ** 2).sum()
    x = pd.get_dummies(known).astype(float) if series.dtype.kind not in "if" else known.to_frame()
    x = (x - x.mean()).reindex(series.index).fillna(0).to_numpy()
    inertia = min(1, 2 * differ) * len(known) / len(series)
    return x * np.sqrt(inertia / (x**2).sum(axis=1).mean())


def test_the_space_is_that_of_plain_indicators():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "region": rng.choice(list("abcdefghi"), N),
            "smokes": rng.choice(["yes", "no"], N, p=[0.05, 0.95]),
            "member": rng.choice(2, N, p=[0.8, 0.2]),
            "pet": rng.choice(np.array(["cat", "dog", "fish", None]), N),
            "votes": rng.choice(np.array(["left", "right", None]), N),
            "height": np.where(rng.random(N) < 0.3, np.nan, rng.normal(size=N)),
        }
    )
    expected = np.hstack([by_hand(frame[name]) for name in frame])
    np.testing.assert_allclose(pdist(embedded(frame).points().dense()), pdist(expected), rtol=3e-3)


@pytest.mark.parametrize("skipped", [None, "Don't know"])
def test_those_who_skipped_a_block_of_questions_do_not_differ_for_that(skipped):
    rng, skips = np.random.default_rng(0), np.arange(N) % 4 == 0
    answers = rng.choice(np.array(["red", "green", "blue"], object), (N, 8))
    answers[skips] = skipped
    assert embedded(pd.DataFrame(answers)).points().explained(skips) == pytest.approx(0, abs=1e-9)


def test_an_empty_box_is_an_answer():
    ticked = np.arange(N) % 2 == 0
    frame = pd.DataFrame({"x": np.arange(N) % 7, "bus": np.where(ticked, "Bus", None)})
    assert embedded(frame).points().explained(ticked) == pytest.approx(50, abs=0.1)


@pytest.mark.parametrize("as_is", [[], ["*"]])
def test_the_metric_at_other_moments_is_that_of_those_rows(as_is):
    rng = np.random.default_rng(0)
    typed = type_columns(pd.DataFrame({"x": rng.normal(size=N), "c": rng.choice(list("abc"), N)}))
    preparation = prepare(typed, as_is=as_is, column_weights={"x": 3})
    whole, part = preparation.space(typed), preparation.space(typed[:40])
    metric = whole.metric_at(part.deviation, part.frequency)
    np.testing.assert_allclose(metric, [3, *part.level_metric])
    assert not np.allclose(part.level_metric, whole.level_metric)
