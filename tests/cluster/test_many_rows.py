"""What is done otherwise on a large table, in blocks or by shortcuts, against plain pandas."""

import numpy as np
import pandas as pd
import pytest

from rulecut import DivClus, profiles
from rulecut.cluster.baselines.lloyd import nearest
from rulecut.cluster.space.space import as_space

ROWS = 70_001


@pytest.fixture(scope="module")
def frame():
    rng = np.random.default_rng(0)
    numbers = rng.normal(size=(2, ROWS))
    numbers[1, rng.random(ROWS) < 0.1] = np.nan
    levels = pd.Categorical.from_codes(rng.integers(3, size=ROWS), list("pqr"))
    return pd.DataFrame({"a": numbers[0], "b": numbers[1], "c": levels})


def coordinates(frame):
    numbers = frame[["a", "b"]].fillna(frame[["a", "b"]].mean())
    numbers = (numbers - numbers.mean()) / numbers.std(ddof=0)
    return numbers.join(pd.get_dummies(frame["c"], dtype=float)).assign(gap=0.0)


@pytest.mark.parametrize("ks", [(2, 3, 5), (9,) * 25, (200,) * 3], ids=["few", "deep", "many"])
def test_the_means_of_several_partitions_are_those_of_each(frame, ks):
    rng = np.random.default_rng(0)
    kinds = rng.integers(40, size=ROWS) if len(ks) > 3 else np.arange(ROWS)
    partitions = [rng.integers(k, size=ROWS)[kinds] for k in ks]
    found = as_space(frame).points().means_of(partitions, ks)
    for labels, (mass, means) in zip(partitions, found, strict=True):
        groups = coordinates(frame).groupby(labels)
        assert mass[mass > 0].tolist() == groups.size().tolist()
        np.testing.assert_allclose(means[mass > 0], groups.mean(), atol=1e-10)


def test_each_row_joins_its_nearest_mean(frame):
    points, rows = as_space(frame).points(), coordinates(frame).to_numpy()
    means = points.means(np.arange(ROWS) % 7 * (frame["a"] > 0).to_numpy())[1]
    distances = ((rows[:, None] - means) ** 2 * points.metric).sum(axis=2)
    assert (nearest(points, means) == distances.argmin(axis=1)).all()


def test_labels_are_those_of_the_rows_taken_apart(frame):
    model = DivClus(n_clusters=8).fit(frame)
    apart = [model.predict(frame[start : start + 9_999]) for start in range(0, ROWS, 9_999)]
    assert (np.concatenate(apart) == model.predict(frame)).all()
    assert (model.predict(frame) == model.labels_).all()


def test_profiles_have_each_clusters_mean(frame):
    labels = pd.DataFrame({f"k{k}": pd.qcut(frame["a"], k, labels=False) for k in (2, 3, 4)})
    traits = profiles(frame, {"mine": labels}).traits.query("kind == 'mean'")
    assert set(traits["column"]) == {"a", "b"}
    for row in traits.itertuples():
        own = frame[row.column][labels[f"k{row.k}"] == row.cluster]
        assert row.value == pytest.approx(own.mean(), abs=1e-12)
