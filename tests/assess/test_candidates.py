"""The segmentations on offer, for made-up tables whose good answers are known."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

from rulecut import DivClus, RulecutNotice, explained_inertia, type_columns
from rulecut.assess.candidates import candidates
from rulecut.assess.plain_trees import plain_trees
from rulecut.assess.readable import readable
from rulecut.cluster.space.space import as_space
from rulecut.prepare import prepare

ROWS = 500


def offer(table, ks=range(2, 11), read=None, as_is=(), **options):
    frame = type_columns(table, **(read or {}))
    return candidates(frame, prepare(frame, as_is=as_is), ks=list(ks), **options)


def factors(rng, rows=ROWS, **themes):
    """No groups: each theme's columns follow one Gaussian factor."""
    hidden = {theme: rng.normal(size=rows) for theme in themes}
    return pd.DataFrame(
        {
            f"{theme} {name}": (500 + 80 * hidden[theme] + 60 * rng.normal(size=rows)).round(1)
            for theme, names in themes.items()
            for name in names
        }
    )


def codes(candidate):
    return [caveat.code for caveat in candidate.caveats]


def needless(tree, table):
    """The conditions without which a rule selects the same rows."""
    for rule in tree.conditions():
        met = [condition.holds(table.values(condition.column)) for condition in rule]
        for i, condition in enumerate(rule):
            if np.all([np.ones_like(met[i]), *met[:i], *met[i + 1 :]], axis=0)[~met[i]].sum() == 0:
                yield condition


@pytest.fixture(scope="module")
def themes():
    return factors(np.random.default_rng(0), spend="abcd", visit="efgh", age="ijk")


@pytest.fixture(scope="module")
def offered(themes):
    return offer(themes)


def test_a_table_without_groups_gets_a_few_different_useful_cuts(themes, offered):
    assert 3 <= len(offered) <= 5
    assert set(offered[0].basis) == set(themes)
    assert any(all(name.startswith("visit") for name in each.basis) for each in offered)
    assert [each.worth for each in offered[1:]] == sorted(
        (c.worth for c in offered[1:]), reverse=True
    )
    assert offered[0].worth >= offered[1].worth
    for each in offered:
        tree = each.tree
        assert 3 <= tree.n_clusters <= 6
        assert min(tree.sizes) >= 0.04 * ROWS
        assert max(map(len, tree.conditions())) <= 3
        assert len(tree.columns) > 1
        assert {column.name for column in tree.columns} <= set(each.basis)
        assert np.bincount(tree.predict(themes)).tolist() == tree.sizes
        assert not each.caveats
    for a, b in combinations(offered, 2):
        assert adjusted_rand_score(a.tree.predict(themes), b.tree.predict(themes)) < 0.7


def test_the_order_and_units_of_columns_change_nothing(themes, offered):
    other = themes.iloc[:, ::-1] * np.resize([1, 1000, 0.01], themes.shape[1])
    for a, b in zip(offered, offer(other), strict=True):
        assert set(a.basis) == set(b.basis)
        assert np.array_equal(a.tree.predict(themes), b.tree.predict(other))


def test_a_describing_column_has_a_spread_and_no_say(themes, offered):
    outcome = themes["age i"] + np.random.default_rng(1).normal(0, 200, ROWS)
    found = offer(themes.assign(outcome=outcome), read={"describe": ["outcome"]})
    assert [each.tree.rules() for each in found] == [each.tree.rules() for each in offered]
    for each in found:
        means = outcome.groupby(each.tree.predict(themes)).transform("mean")
        assert each.spread == {"outcome": pytest.approx(means.var() / outcome.var())}


@pytest.mark.parametrize(("k", "noise"), [(2, 0), (3, 6), (7, 0)])
def test_clear_groups_come_first_whatever_their_number(k, noise):
    rng = np.random.default_rng(k)
    group = rng.integers(k, size=ROWS)
    X = np.hstack([9 * np.eye(k)[group], np.zeros((ROWS, noise))]) + rng.normal(
        size=(ROWS, k + noise)
    )
    table = pd.DataFrame(X).add_prefix("x")
    first, *others = offer(table)
    assert adjusted_rand_score(group, first.tree.predict(table)) > 0.97
    assert f"With {k + 1}, a group" in first.why
    assert k > 2 or any(each.tree.n_clusters > 2 for each in others)


def test_groups_in_two_unrelated_columns_are_found():
    rng = np.random.default_rng(0)
    group = rng.integers(5, size=ROWS)
    X = 7 * np.array([[0, 0], [1, 1], [1, -1], [-1, 1], [-1, -1]])[group] + rng.normal(
        size=(ROWS, 2)
    )
    table = pd.DataFrame(X, columns=["income", "score"]).assign(age=rng.normal(size=ROWS))
    assert adjusted_rand_score(group, offer(table)[0].tree.predict(table)) > 0.95


def test_a_gap_that_leaves_most_of_the_table_untold_is_no_lone_split(themes):
    member = np.random.default_rng(2).random(ROWS) < 0.5
    table = themes.assign(
        **{f"fee {j}": 900 * member + themes.iloc[::-1, j].to_numpy() for j in (0, 5)}
    )
    assert offer(table)[0].tree.n_clusters >= 3


def test_unrelated_columns_are_said_to_hold_little():
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(ROWS, 5))).add_prefix("x")
    first = offer(table)[0]
    assert codes(first) == ["little_to_segment"]
    assert first.caveats[0].urgent


def test_rules_have_no_needless_condition_and_no_long_list():
    rng = np.random.default_rng(0)
    plan, years = rng.choice(3, ROWS, p=[0.25, 0.35, 0.4]), rng.uniform(0, 6, ROWS)
    monthly = np.array([20, 60, 90])[plan] + rng.normal(size=ROWS) * (2 + 10 * (plan > 0))
    table = pd.DataFrame({"plan": np.array(["none", "basic", "full"])[plan], "years": years})
    table = table.assign(monthly=monthly, total=monthly * years, extras=rng.poisson(years * plan))
    table["branch"] = [f"b{code}" for code in (2 * years).astype(int) * 7 % 12]
    frame = type_columns(table)
    preparation = prepare(frame)
    tree = candidates(frame, preparation, ks=[4])[0].tree
    assert not list(needless(tree, preparation.table(frame)))
    assert all(len(split.question.codes) <= 3 for split in tree.splits)


@pytest.mark.parametrize(
    ("options", "holds"),
    [
        ({"ks": [2]}, lambda tree: tree.n_clusters == 2),
        ({"ks": [1]}, lambda tree: tree.n_clusters == 1),
        ({"ks": [12, 13]}, lambda tree: tree.n_clusters == 12),
        ({"min_cluster_size": 0.3}, lambda tree: min(tree.sizes) >= 0.3 * ROWS),
        ({"options": {"max_depth": 2}}, lambda tree: max(map(len, tree.paths())) <= 2),
    ],
)
def test_every_candidate_keeps_to_what_was_asked(themes, options, holds):
    assert all(holds(each.tree) for each in offer(themes.iloc[:, :7], **options))


def test_the_k_asked_for_outranks_the_usable_size():
    table = pd.DataFrame({"plan": ["a"] * 150 + ["b"] * 140 + ["c"] * 9})
    assert sorted(offer(table, ks=[3], as_is=["plan"])[0].tree.sizes) == [9, 140, 150]
    assert "only 3 segments" in offer(table, ks=[4], as_is=["plan"])[0].why


def test_divclus_gives_its_own_tree(themes):
    table = themes.iloc[:, [0, 4]]
    found = offer(table, ks=[4], method="divclus")[0].tree
    assert adjusted_rand_score(found.predict(table), DivClus(4).fit(table).labels_) > 0.9


@pytest.mark.parametrize(("link", "code"), [(0, "rules_hardly_match"), (1, "rules_match")])
def test_rules_on_other_columns_are_compared_with_chance(themes, link, code):
    noise = np.random.default_rng(3).normal(0, 50, (ROWS, 2))
    known = pd.DataFrame(link * themes.iloc[:, [0, 4]].to_numpy() + noise, columns=["u", "v"])
    read = {"rules_only": ["u", "v"], "inertia_only": list(themes)[:8]}
    first = offer(themes.iloc[:, :8].join(known), read=read)[0]
    assert {column.name for column in first.tree.columns} <= {"u", "v"}
    assert codes(first)[-1] == code


@pytest.mark.parametrize(
    "table",
    [{"x": [0, 1]}, {"x": [0] * 29 + [1]}, {"x": list("abc") * 9}, {"x": [0] * 40_000 + [1]}],
    ids=["two rows", "one odd row", "three levels", "one odd row beyond the sample"],
)
def test_few_distinct_rows_are_no_failure(table):
    table = pd.DataFrame(table)
    tree = offer(table, read={"id": False}, as_is=["x"])[0].tree
    assert np.bincount(tree.predict(table)).tolist() == tree.sizes


def test_thresholds_are_rounded_and_segments_run_from_low_to_high():
    table = pd.DataFrame({"x": np.linspace(7, 3990, 2000)})
    tree = readable(DivClus(4).fit(table).tree_, as_space(table))
    assert tree.rules(sizes=False) == ["x ≤ 1000", "1000 < x ≤ 2000", "2000 < x ≤ 3000", "x > 3000"]
    assert np.bincount(tree.predict(table)).tolist() == tree.sizes


def test_rounding_crosses_no_gap_and_keeps_the_least_size():
    table = pd.DataFrame({"x": np.r_[np.linspace(0, 101, 300), np.linspace(104, 106, 100)]})
    table["y"] = 1.0 * (table["x"] > 102)
    space = as_space(type_columns(table, inertia_only=["y"]))
    tree = DivClus(2).fit(type_columns(table, inertia_only=["y"])).tree_
    assert readable(tree, space).sizes == [300, 100]
    even = pd.DataFrame({"x": np.arange(1, 2009)})
    tree = DivClus(2).fit(even).tree_
    assert readable(tree, as_space(even)).sizes == [1000, 1008]
    assert readable(tree, as_space(even), min_cluster_size=1004).sizes == [1004, 1004]


def test_every_number_of_segments_gets_a_plain_tree(themes):
    space = as_space(themes.iloc[:120, 2:6])
    found = plain_trees(space, [1, 3, 5, 40], method="search", min_cluster_size=2)
    assert [tree.n_clusters for tree in found.values()] == [1, 3, 5, 40]
    assert all(min(tree.sizes) >= 2 for tree in found.values())
    assert not list(needless(found[5], space.table))
    assert found[5].explained_inertia == pytest.approx(
        explained_inertia(themes.iloc[:120, 2:6], found[5].labels(space.table))
    )
    with pytest.warns(RulecutNotice, match="Only 2 of the 3"):
        plain_trees(space, [3], method="search", min_cluster_size=50)


def test_a_threshold_between_two_groups_stays_near_the_middle():
    space = as_space(pd.DataFrame({"age": [20, 21, 60, 62] * 5}))
    tree = DivClus(2).fit(pd.DataFrame({"age": [20, 21, 60, 62] * 5})).tree_
    assert readable(tree, space).rules(sizes=False) == ["age ≤ 40", "age > 40"]
