"""How often the suggested K is right, on seeded tables with planted groups and without any."""

from collections.abc import Callable
from functools import partial
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from scipy.spatial.distance import pdist
from scipy.stats import ortho_group
from sklearn.datasets import make_blobs

from benchmarks.clouds import CLOUDS, shoppers
from benchmarks.measure import Row, row
from benchmarks.planted import KINDS
from rulecut import type_columns
from rulecut.assess.choice import Choice, choose_k
from rulecut.cluster.space.space import Space
from rulecut.core.notices import collect_notices
from rulecut.prepare import prepare

Table: TypeAlias = np.ndarray | pd.DataFrame
Rng = np.random.Generator

SEEDS = range(5_000, 5_014)
"""Two tables for each number of groups from 2 to 8."""
KS = range(2, 16)


def _shape(rng: Rng, least_rows: int = 100) -> tuple[int, int]:
    """100 to 5,000 rows, half of the time under 300, and 2 to 20 columns."""
    least_rows = max(100, least_rows)
    rows = least_rows * (5_000 / least_rows) ** rng.random() ** 2
    return int(rows), int(2 * 10.5 ** rng.random())


def _centres(rng: Rng, k: int, columns: int, apart: float) -> np.ndarray:
    """Random centres, of which the closest two are ``apart``."""
    centres = max(rng.normal(size=(5, k, columns)), key=lambda each: pdist(each).min())
    return centres * apart / pdist(centres).min()


def _around(rng: Rng, centres: np.ndarray, rows: int) -> np.ndarray:
    return centres[rng.integers(len(centres), size=rows)] + rng.normal(size=(rows, len(centres.T)))


def _levels(rng: Rng, groups: np.ndarray, columns: int, fidelity: float) -> pd.DataFrame:
    """Each group prefers one of 3 to 6 levels. Any two groups differ in half of the columns."""
    counts = rng.integers(3, 7, columns)
    while (
        pdist(modes := rng.integers(counts, size=(groups.max() + 1, columns)), "hamming").min()
        < 0.5
    ):
        pass
    noise = rng.integers(counts, size=(len(groups), columns))
    codes = np.where(rng.random(noise.shape) < fidelity, modes[groups], noise)
    return pd.DataFrame(codes).add_prefix("c").astype(str)


def blobs(rng: Rng, k: int) -> np.ndarray:
    rows, columns = _shape(rng)
    while True:
        X, _, centres = make_blobs(
            rows, columns, centers=k, random_state=rng.integers(2**31), return_centers=True
        )
        if pdist(centres).min() >= 5:
            return X


def any_blobs(rng: Rng, k: int) -> np.ndarray:
    return make_blobs(*_shape(rng), centers=k, random_state=rng.integers(2**31))[0]


def in_a_row(rng: Rng, k: int) -> np.ndarray:
    rows, columns = _shape(rng, 30 * k)
    X = rng.random((rows, min(columns, 4)))
    X[:, 0] += rng.uniform(1.6, 3) * rng.integers(k, size=rows)
    return X


def close(rng: Rng, k: int) -> np.ndarray:
    rows, columns = _shape(rng, 60 * k)
    return _around(rng, _centres(rng, k, columns, 4), rows)


def unequal(rng: Rng, k: int) -> np.ndarray:
    rows, columns = _shape(rng, 30 * k)
    shares = rng.uniform(1, 6, k)
    sizes, spreads = (rows * shares / shares.sum()).astype(int), rng.uniform(0.5, 1.5, k)
    centres, seed = _centres(rng, k, columns, 8), rng.integers(2**31)
    return make_blobs(sizes, centers=centres, cluster_std=spreads, random_state=seed)[0]


def uneven(rng: Rng, k: int) -> np.ndarray:
    rows, columns = _shape(rng)
    centres, away = _centres(rng, k, columns, 7), rng.normal(size=columns)
    centres[: k // 2] += away * 4 * pdist(centres).max() / np.linalg.norm(away)
    return _around(rng, centres, rows)


def stretched(rng: Rng, k: int) -> np.ndarray:
    rows, columns = _shape(rng)
    turn = ortho_group.rvs(columns, random_state=rng) * rng.uniform(1, 3, (columns, 1))
    return _around(rng, _centres(rng, k, columns, 7), rows) @ turn


def not_gaussian(rng: Rng, k: int) -> np.ndarray:
    size = _shape(rng)
    noise = [
        rng.uniform(-1, 1, size) * 3**0.5,
        rng.standard_t(4, size) / 2**0.5,
        rng.gamma(1, 1, size),
    ]
    return _centres(rng, k, size[1], 8)[rng.integers(k, size=size[0])] + noise[rng.integers(3)]


def with_noise(rng: Rng, k: int) -> np.ndarray:
    rows, columns = _shape(rng)
    X = _around(rng, _centres(rng, k, columns + 1, 8), rows)
    return np.hstack([X, rng.normal(size=(rows, rng.integers(1, columns + 1)))])


def with_gaps(rng: Rng, k: int) -> np.ndarray:
    X = blobs(rng, k)
    return np.where(rng.random(X.shape) < 0.03, np.nan, X)


def categorical(rng: Rng, k: int) -> pd.DataFrame:
    groups = rng.integers(k, size=_shape(rng, 30 * k)[0])
    return _levels(rng, groups, int(rng.integers(6, 16)), rng.uniform(0.75, 0.95))


def mixed(rng: Rng, k: int) -> pd.DataFrame:
    groups, columns = rng.integers(k, size=_shape(rng, 30 * k)[0]), int(rng.integers(2, 7))
    numbers = _centres(rng, k, columns, 6)[groups] + rng.normal(size=(len(groups), columns))
    frame = _levels(rng, groups, int(rng.integers(2, 6)), rng.uniform(0.7, 0.95))
    frame["unrelated"] = rng.choice(list("abc"), len(groups))
    return frame.join(pd.DataFrame(numbers).add_prefix("x"))


def gaussian(rng: Rng) -> np.ndarray:
    return rng.normal(size=_shape(rng))


def uniform(rng: Rng) -> np.ndarray:
    return rng.random(_shape(rng))


def correlated(noise: Callable[[Rng], np.ndarray], rng: Rng) -> np.ndarray:
    X = noise(rng)
    return X @ (rng.normal(size=(X.shape[1],) * 2) + rng.uniform(0, 2))


def rotated(rng: Rng) -> np.ndarray:
    X = uniform(rng)
    return X * rng.uniform(1, 10, X.shape[1]) @ ortho_group.rvs(X.shape[1], random_state=rng)


def skewed(rng: Rng) -> np.ndarray:
    size = _shape(rng)
    return [rng.exponential(size=size), rng.lognormal(size=size), rng.standard_t(3, size)][
        rng.integers(3)
    ]


def independent(rng: Rng) -> pd.DataFrame:
    """Categorical columns and, in half of the tables, counts and a measurement with gaps."""
    rows, columns = _shape(rng)
    odds = [rng.dirichlet(np.full(rng.integers(2, 8), 2)) for _ in range(columns)]
    frame = pd.DataFrame({f"c{j}": rng.choice(len(p), rows, p=p) for j, p in enumerate(odds)})
    if rng.random() < 0.5:
        return frame.astype(str)
    measured = np.where(rng.random(rows) < 0.2, np.nan, rng.normal(size=rows))
    counts = {"flag": rng.integers(2, size=rows), "count": rng.poisson(2, rows)}
    return frame.astype(str).assign(measured=measured, **counts)


def gappy(rng: Rng) -> np.ndarray:
    X = correlated(gaussian, rng)
    return np.where(rng.random(X.shape) < rng.uniform(0.05, 0.4), np.nan, X)


def rounded(rng: Rng) -> np.ndarray:
    X = correlated(gaussian, rng)
    return np.round(X / X.std(axis=0))


PLANTED: dict[str, Callable[[Rng, int], Table]] = {
    "`make_blobs`, at least 5 σ apart": blobs,
    "the closest two 4 σ apart": close,
    "unequal sizes and spreads": unequal,
    "two distant families of groups": uneven,
    "stretched and rotated": stretched,
    "uniform, heavy-tailed or skewed groups": not_gaussian,
    "extra noise columns": with_noise,
    "3% of the cells missing": with_gaps,
    "categorical": categorical,
    "mixed": mixed,
    "boxes that differ in one column only": in_a_row,
    "`make_blobs`, however much they overlap": any_blobs,
}
NOISE: dict[str, Callable[[Rng], Table]] = {
    "Gaussian": gaussian,
    "correlated Gaussian": partial(correlated, gaussian),
    "uniform": uniform,
    "correlated uniform": partial(correlated, uniform),
    "rotated box": rotated,
    "skewed or heavy-tailed": skewed,
    "correlated and skewed": partial(correlated, skewed),
    "independent categorical or mixed": independent,
    "correlated and rounded to 1 σ": rounded,
    "correlated, with 5% to 40% missing": gappy,
}


def planted_groups() -> list[Row]:
    """Right if structure is claimed, and K is the number of groups."""

    def right(make: Callable[[Rng, int], Table], family: int, seed: int) -> bool:
        choice = _choice(make(np.random.default_rng([seed, family]), k := 2 + seed % 7))
        return bool(choice.has_structure) and choice.k == k

    return _rows("The right K", PLANTED, right)


def no_groups() -> list[Row]:
    def right(make: Callable[[Rng], Table], family: int, seed: int) -> bool:
        return _choice(make(np.random.default_rng([seed, family]))).has_structure is False

    return _rows("No structure claimed", NOISE, right)


def raw_clouds(*, prepared: bool) -> list[Row]:
    def right(make: Callable[[Rng], pd.DataFrame], family: int, seed: int) -> bool:
        table = _read(make(np.random.default_rng([seed, family])), prepared=prepared)
        return _choice(table).has_structure is False

    return _rows(f"No structure claimed, {'prepared' if prepared else 'raw'}", CLOUDS, right, 95)


def raw_groups() -> list[Row]:
    def right(make: Callable[[int], Any], family: int, seed: int) -> bool:
        planted = make(seed)
        choice = _choice(_read(planted.raw, prepared=True))
        return bool(choice.has_structure) and choice.k == int(planted.truth.max()) + 1

    return _rows("The right K, prepared", KINDS, right)


def shopper_groups() -> list[Row]:
    """Each table of 200 shoppers is judged with four seeds."""

    def right(columns: int, family: int, seed: int) -> bool:
        table = shoppers(np.random.default_rng([seed // 4])).iloc[:, -columns:]
        choice = _choice(table, seed % 4)
        return bool(choice.has_structure) and 5 in (choice.k, *choice.close)

    tables = {"income and score": 2, "and age": 3, "and gender": 4}
    return _rows("Five groups of shoppers, or a close call", tables, right, 0)


def _read(frame: pd.DataFrame, *, prepared: bool) -> pd.DataFrame | Space:
    with collect_notices():
        typed = type_columns(frame)
        return prepare(typed).space(typed) if prepared else typed


def _choice(X: Table | Space, seed: int = 0) -> Choice:
    """Stability plays no part in either answer, so no replicates are drawn."""
    with collect_notices():
        return choose_k(X, KS, replicates=0, random_state=seed)


def _rows(
    answer: str, families: dict[str, Any], right: Callable[..., bool], least: int = 90
) -> list[Row]:
    found = {
        name: [right(make, family, seed) for seed in SEEDS]
        for family, (name, make) in enumerate(families.items())
    }
    found["all"] = [each for results in found.values() for each in results]
    return [
        row(
            f"{answer}: {name}",
            f"{sum(results)} of {len(results)}",
            "",
            f"{np.mean(results):.0%}",
            f"≥ {least}%" if least and name == "all" else "",
            100 * sum(results) >= least * len(results),
        )
        for name, results in found.items()
    ]


CASES = {
    "planted-groups": planted_groups,
    "no-groups": no_groups,
    "raw-clouds": partial(raw_clouds, prepared=False),
    "prepared-clouds": partial(raw_clouds, prepared=True),
    "raw-groups": raw_groups,
    "shoppers": shopper_groups,
}


def main() -> None:
    print("| Tables | Right | Share |\n|---|---|---|")
    for case in CASES.values():
        for line in case():
            print(f"| {line['work']} | {line['ours']} | {line['figure']} |", flush=True)


if __name__ == "__main__":
    main()
