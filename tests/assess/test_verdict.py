"""Verdicts on tables and on partitions of them, where the truth is known by construction."""

import pickle
import re

import numpy as np
import pandas as pd
import pytest

from rulecut import RulecutError, RulecutNotice, choose_k
from rulecut.assess.choice import suggest_k
from rulecut.assess.evidence import structure
from rulecut.assess.ties import spread_ties, usual_step
from rulecut.assess.verdict import judge, judge_all
from rulecut.cluster.space.space import as_space

KS = range(2, 9)
ROWS = 900
JARGON = re.compile("inertia|jaccard|held-out|valley|k-means", re.IGNORECASE)


def evidence_of(**columns):
    """Evidence for K = 1 to 8 in which nothing shows, but for the values given by K."""
    frame = pd.DataFrame({"k": range(1, 9), "gain": [0, 20, 12, 9, 7, 6, 5, 4.0]})
    frame = frame.assign(gap=10.0, gap_error=1.0, valley=-3.0, deepest_valley=-3.0, groups=1)
    frame = frame.assign(held_out=50.0, reference=40.0, asked=frame["k"] > 1, rows=2000)
    for name, values in columns.items():
        for k, value in values.items():
            frame.loc[k - 1, name] = value
    return frame


@pytest.fixture(scope="module")
def four():
    rng = np.random.default_rng(0)
    group = np.arange(ROWS) % 4
    X = 8 * np.array([[0, 0], [0, 1], [2, 0], [2, 1]])[group] + rng.normal(size=(ROWS, 2))
    space = as_space(X)
    return X, group, space, structure(space, KS)


def test_a_partition_is_judged_by_how_it_follows_the_groups(four):
    X, group, space, evidence = four
    rng = np.random.default_rng(1)
    partitions = {
        "4 segments are separate groups": (3 - group, "separate"),
        "2 segments are separate groups": (group // 2, "separate"),
        "The others are a convenient cut": (
            np.where((group == 0) & (X[:, 0] > 0), 4, group),
            "overlapping",
        ),
        "only loosely": (np.where(rng.random(ROWS) < 0.25, (group + 1) % 4, group), "overlapping"),
        "do not follow clear gaps": (rng.integers(4, size=ROWS), "cloud"),
        "in one segment": (np.zeros(ROWS, int), "cloud"),
    }
    found = judge_all(space, evidence, {words: each[0] for words, each in partitions.items()})
    for words, (kind, has_structure, summary) in found.items():
        assert (kind, has_structure) == (partitions[words][1], kind != "cloud")
        # It counts nothing but the segments, which are all that the reader sees.
        assert set(re.findall(r"\d+", summary)) <= {str(len(set(partitions[words][0])))}
        assert words in summary
        assert not JARGON.search(summary)
    assert judge(space, evidence, 3 - group) == found["4 segments are separate groups"]


def test_a_verdict_never_claims_more_than_the_evidence(four):
    _, group, space, evidence = four
    assert judge(space, evidence_of(), group)[:2] == ("cloud", False)
    assert judge(space, evidence[:0], group)[:2] == (None, None)
    with pytest.raises(RulecutError, match="each of the 900 rows"):
        judge(space, evidence, group[1:])


def test_a_choice_says_why(four):
    choice = pickle.loads(pickle.dumps(suggest_k(four[3])))
    k, summary, evidence = choice.k, choice.summary, choice.evidence
    assert (k, choice.has_structure, choice.verdict, choice.close) == (4, True, "separate", ())
    assert evidence.set_index("k")["groups"][4] == 4
    assert choice.why in summary
    assert re.match(r"With 3 segments, .* With 5, ", choice.why)
    assert not JARGON.search(summary)


def test_groups_that_show_only_in_a_finer_partition_are_not_claimed():
    finer = {"groups": {2: 2, 5: 2, 8: 5}, "valley": {2: 6}, "deepest_valley": {2: 6, 8: 6}}
    choice = suggest_k(evidence_of(**finer))
    assert (choice.k, choice.has_structure) == (2, True)


@pytest.mark.parametrize(("gap", "verdict"), [(1.2, "cloud"), (12, "separate")])
def test_a_modest_valley_needs_a_lead(gap, verdict):
    three = {
        "groups": {3: 3},
        "valley": {3: 2.5},
        "deepest_valley": {3: 2.5},
        "gap_error": {3: 3.7},
    }
    choice = suggest_k(evidence_of(gap={3: gap}, **three))
    assert (choice.verdict, choice.has_structure) == (verdict, verdict != "cloud")


@pytest.mark.parametrize(("valley", "k", "close"), [(-2, 3, ()), (1.7, 3, (4,)), (2.3, 4, (3,))])
def test_a_close_call_is_named(valley, k, close):
    groups, valleys = {3: 3, 4: 3 + (valley >= 1)}, {3: 6, 4: valley}
    choice = suggest_k(evidence_of(groups=groups, valley=valleys, deepest_valley={3: 6, 4: 6}))
    assert (choice.k, choice.close) == (k, close)
    assert ("close call" in choice.summary) == bool(close)


@pytest.mark.parametrize(
    ("valley", "verdict"), [(1.8, "cloud"), (2.2, "overlapping"), (3, "separate")]
)
def test_borderline_evidence_gives_the_weaker_verdict(valley, verdict):
    evidence = evidence_of(groups={3: 3}, valley={3: valley}, deepest_valley={3: valley})
    assert suggest_k(evidence).verdict == verdict


def test_the_reason_for_a_cut_quotes_no_figure_of_another_method():
    choice = suggest_k(evidence_of(gain={4: 11, 5: 2, 6: 2, 7: 1, 8: 1}))
    assert choice.k == 4
    assert set(re.findall(r"\d+", choice.why)) == {"4"}


def test_a_split_on_a_category_is_no_natural_group():
    rng = np.random.default_rng(0)
    flag = rng.random(ROWS) < 0.5
    X = pd.DataFrame(rng.normal(size=(ROWS, 6))).add_prefix("x")
    X = X.assign(gender=np.where(flag, "F", "M"), income=X["x0"] + 5 * flag)
    gaps = {"groups": {2: 2}, "valley": {2: 6}, "deepest_valley": {2: 6}}
    evidence = evidence_of(**gaps).assign(held_out=25.0)
    assert "convenient cut" in judge(as_space(X), evidence, 1 * flag).summary
    assert judge(as_space(X.drop(columns="gender")), evidence, 1 * flag).kind == "separate"


@pytest.mark.parametrize(("valley", "k"), [(3, 3), (5, 4)])
def test_finer_groups_that_lead_by_less_need_deeper_valleys(valley, k):
    gaps = {"groups": {3: 3, 4: 4}, "valley": {3: 6, 4: valley}, "deepest_valley": {3: 6, 4: 6}}
    assert suggest_k(evidence_of(gap={3: 14}, **gaps)).k == k


def zero_or_logged(rng):
    logged = np.log1p(np.exp(5 + rng.normal(size=(ROWS, 3))))
    return np.where(rng.random(logged.shape) < 0.3, 0, logged)


def with_copies(rng, copy):
    flag = rng.random(ROWS) < 0.3
    frame = pd.DataFrame({"x": rng.normal(size=ROWS), "y": rng.normal(size=ROWS), "flag": flag})
    return frame.assign(**{f"again{j}": copy(frame, j) for j in range(4)})


CLOUDS = {
    "logged counts": lambda rng: np.log1p(rng.poisson(np.exp(rng.normal(size=(ROWS, 3)) + 0.5))),
    "logged amounts with zeros": zero_or_logged,
    "a flag in other words": lambda rng: with_copies(rng, lambda f, j: f["flag"] * (j + 1)),
    "bands of a number": lambda rng: with_copies(
        rng, lambda f, j: pd.qcut(f["x"], 2 + j % 2, labels=False).astype(str)
    ),
    "a shared level": lambda rng: with_copies(
        rng, lambda f, _: np.where(f["flag"], "No service", rng.choice(["Yes", "No"], ROWS))
    ),
}


@pytest.mark.parametrize("name", CLOUDS)
def test_ties_and_repeats_are_no_groups(name):
    choice = choose_k(CLOUDS[name](np.random.default_rng(0)), KS, replicates=0)
    assert (choice.verdict, choice.has_structure) == ("cloud", False)
    assert "convenient cut" in choice.summary
    assert not JARGON.search(choice.summary)


def test_groups_show_beside_repeated_columns(four):
    X = with_copies(np.random.default_rng(0), lambda f, j: f["flag"] * (j + 1))
    with pytest.warns(RulecutNotice, match="several columns repeat is counted once"):
        choice = choose_k(X.assign(x=four[0][:, 0], y=four[0][:, 1]), KS, replicates=0)
    assert (choice.k, choice.verdict) == (4, "separate")


def test_spreading_keeps_the_order_and_leaves_even_steps_alone():
    rng = np.random.default_rng(0)
    counts = rng.poisson(2, ROWS).astype(float)
    assert np.array_equal(spread_ties(counts, rng), counts)
    spread = spread_ties(np.log1p(counts), rng)
    assert len(set(spread)) == ROWS
    assert np.array_equal(counts[np.argsort(spread)], np.sort(counts))


def test_a_mean_of_three_answers_moves_by_thirds_despite_a_few_gaps():
    rng = np.random.default_rng(0)
    answers = pd.DataFrame(rng.integers(1, 6, (ROWS, 3))).mask(rng.random((ROWS, 3)) < 0.02)
    assert usual_step(answers.mean(axis=1).to_numpy()) == pytest.approx(1 / 3)


def test_glass_has_no_groups_to_claim(real_data):
    glass = pd.read_csv(real_data / "uci" / "glass.data", header=None).iloc[:, 1:10]
    assert choose_k(glass, KS, replicates=0).has_structure is False


def test_a_random_state_is_a_seed_and_endless_replicates_are_refused(four):
    one, other = (
        choose_k(four[0], KS, replicates=2, random_state=np.random.RandomState(3)) for _ in "ab"
    )
    assert one.evidence.equals(other.evidence)
    with pytest.raises(RulecutError, match="replicates must be at most 10,000"):
        choose_k(four[0], KS, replicates=10**9)
