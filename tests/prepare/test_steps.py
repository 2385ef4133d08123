"""Each step acts where the data shows its cause, nowhere else, and never against the user."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

from rulecut import read_table, type_columns
from rulecut.cluster.grow.divclus import divclus
from rulecut.cluster.grow.search.run import search
from rulecut.prepare import prepare

RAW = Path(__file__).parents[1] / "raw"
AGREE = np.array(["Strongly disagree", "Disagree", "Neutral", "Agree", "Strongly agree"], object)
N = 600


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def groups(rng):
    return rng.integers(3, size=N)


@pytest.fixture
def plain(rng, groups):
    return pd.DataFrame(50 + 8 * groups[:, None] + rng.normal(size=(N, 2)), columns=["a", "b"])


def decided(frame, options=None, **own):
    """The columns that each kind of decision names."""
    steps = {}
    for decision in prepare(type_columns(frame, **options or {}), **own).decisions:
        steps.setdefault(decision.step, []).extend(decision.columns)
    return steps


def fitted(typed, k, **own):
    space = prepare(typed, **own).space(typed)
    tree = search(space, k, seed=0)[k]
    return tree, tree.labels(space.table)


def recovered(frame, truth):
    return adjusted_rand_score(truth, fitted(type_columns(frame), len(set(truth)))[1])


def answers(rng, trait):
    return np.clip(np.round(2 + trait + 0.6 * rng.normal(size=len(trait))), 0, 4).astype(int)


@pytest.mark.parametrize("seed", range(8))
def test_plain_groups_are_left_alone_even_if_their_sizes_make_them_skewed(seed):
    rng = np.random.default_rng(seed)
    truth = rng.choice(3, N, p=[0.8, 0.15, 0.05])
    centres = np.array([[10, 5, -3], [50, 20, 9], [60, 90, 30]])
    assert decided(pd.DataFrame(centres[truth] + rng.normal(size=(N, 3)))) == {}


@pytest.mark.parametrize(("name", "k", "least"), [("spend", 5, 0.85), ("survey", 3, 0.8)])
def test_the_raw_tables_give_their_planted_groups(name, k, least):
    typed = read_table(RAW / f"{name}.csv", describe=["truth"])
    assert adjusted_rand_score(typed["truth"], fitted(typed, k)[1]) > least


@pytest.mark.parametrize("shape", ["positive", "zeros", "refunds", "debits", "counts"])
def test_skewed_amounts_are_compared_by_ratios(rng, groups, shape):
    x = np.exp(1 + 2.2 * groups[:, None] + 0.3 * rng.normal(size=(N, 2)))
    x = {"zeros": np.maximum(x - 2.5, 0), "refunds": x - 3, "debits": -x, "counts": x // 1}.get(
        shape, x
    )
    frame = pd.DataFrame(x, columns=["a", "b"])
    assert decided(frame) == {"logarithm": ["a", "b"]}
    assert recovered(frame, groups) > 0.95
    assert recovered(frame * 1000, groups) == recovered(frame, groups)


@pytest.mark.parametrize("typos", [[5e4], [-700], [600, 6e3, 6e6], [1e140, -1e140]])
def test_mistyped_values_are_capped_and_not_taken_for_skew(plain, groups, typos):
    plain.loc[: len(typos) - 1, "a"] = typos
    assert decided(plain) == {"cap": ["a"]}
    assert recovered(plain, groups) > 0.97


def test_a_date_that_stands_for_never_is_capped(plain):
    days = pd.Series(pd.date_range("2020-01-01", periods=N, unit="s"))
    days[0] = pd.Timestamp("9999-12-31")
    (decision,) = prepare(plain.assign(renewal=days), insist=["*"]).decisions
    assert (decision.code, decision.columns, decision.values) == (
        "capped",
        ("renewal",),
        {"rows": 1},
    )


def test_a_small_group_that_stands_out_in_several_columns_is_kept(plain):
    plain.loc[:11] += 200
    assert "cap" not in decided(plain)


def test_what_the_sample_misses_is_still_found(rng):
    frame = pd.DataFrame({"a": rng.normal(size=300_000), "q": rng.integers(1, 6, 300_000)})
    frame["spend"] = rng.lognormal(3, 1, len(frame))
    frame.loc[7] = 1e6, 999, -5
    typed = type_columns(frame)
    preparation = prepare(typed)
    assert {d.step for d in preparation.decisions} >= {"cap", "missing", "logarithm"}
    assert np.abs(preparation.space(typed).points().z).max() < 10


def test_codes_are_missing_unless_the_user_named_the_marks():
    frame = pd.read_csv(RAW / "missing-codes.csv")
    for typed in (type_columns(frame), type_columns(frame, kinds={"q*": "ordinal"})):
        shown = prepare(typed).shown(typed)
        assert shown[list(frame)].isna().equals(frame.isin([99, -9, 999]))
        assert fitted(typed, 2)[0].sizes == [30, 30]
    assert "age" not in decided(frame, {"missing": {"age": []}})["missing"]


def test_an_item_takes_the_whole_scale_and_dont_know_is_missing(rng):
    frame = pd.DataFrame(
        {"q": rng.choice([*AGREE, "Don't know"], N), "r": rng.choice(AGREE[[1, 3, 4]], N)}
    )
    typed = type_columns(frame)
    preparation = prepare(typed)
    assert [column.levels for column in preparation.columns] == [tuple(AGREE)] * 2
    assert preparation.shown(typed)["q"].isna().equals(frame["q"] == "Don't know")
    scores = frame.map({word: i + 1 for i, word in enumerate(AGREE)}.get)
    np.testing.assert_array_equal(preparation.table(typed).numbers, scores)


def test_an_answer_that_is_not_recognised_never_becomes_missing(rng):
    (column,) = prepare(pd.DataFrame({"q": rng.choice([*AGREE, "I never shop there"], N)})).columns
    assert (column.kind, len(column.levels), column.missing_marks) == ("nominal", 6, ())


def test_in_a_questionnaire_details_that_go_only_with_each_other_describe(rng):
    trait, town = rng.normal(size=N), rng.integers(6, size=N)
    frame = pd.DataFrame({f"q{j}": AGREE[answers(rng, trait)] for j in range(5)})
    frame["town"], frame["region"] = np.array(list("abcdef"))[town], np.where(town < 3, "N", "S")
    assert decided(frame)["unrelated"] == ["region", "town"]


def test_the_users_kind_and_order_win(rng):
    frame = pd.DataFrame({"q": rng.choice(AGREE, N), "r": rng.choice(AGREE, N)})
    typed = type_columns(frame, kinds={"q": "nominal"}, orders={"r": list(AGREE[::-1])})
    q, r = prepare(typed).columns
    assert (q.kind, r.levels) == ("nominal", tuple(AGREE[::-1]))


@pytest.mark.parametrize("words", [AGREE, np.arange(1, 6)])
def test_sets_of_items_are_found_from_the_answers(rng, words):
    first, second, lone = rng.normal(size=(3, N))
    second = 0.6 * first + 0.8 * second
    traits = {"u": first, "v": second, "w": -first, "x": second, "y": first, "z": second, "t": lone}
    scores = pd.DataFrame({name: answers(rng, trait) for name, trait in traits.items()})
    typed = type_columns(scores.map(words.__getitem__))
    shown = prepare(typed).shown(typed)
    assert list(shown)[len(traits) :] == ["mean of u w y", "mean of v x z"]
    np.testing.assert_allclose(shown["mean of u w y"], scores.eval("(u + 4 - w + y) / 3 + 1"))


def test_unrelated_items_are_not_averaged(rng):
    assert "mean" not in decided(pd.DataFrame(rng.choice(AGREE, (N, 12))))


def test_a_list_of_choices_becomes_a_column_for_each():
    typed = read_table(RAW / "multi-select-text.csv")
    shown = prepare(typed).shown(typed)
    expected = typed["travel"].astype(str).str.get_dummies(";").add_prefix("travel: ")
    expected = expected.loc[:, expected.mean() >= 0.02]
    assert (shown[list(expected)].astype(int) == expected).all(axis=None)
    assert max(map(len, fitted(typed, 4)[0].rules())) < 90


def test_lists_with_thousands_of_combinations(rng):
    truth = rng.integers(2, size=5000)
    odds = np.where(np.arange(20) < 4, 0.02 + 0.96 * truth[:, None], 0.4)
    names = np.array([f"shop {letter}" for letter in "abcdefghijklmnopqrst"])
    frame = pd.DataFrame({"uses": [";".join(names[row]) for row in rng.random(odds.shape) < odds]})
    assert recovered(frame.assign(age=rng.normal(size=5000)), truth) > 0.9


def test_what_columns_repeat_counts_once_and_the_plainest_is_asked(rng):
    online = rng.random(N) < 0.7
    frame = pd.DataFrame(
        {name: np.where(online, rng.choice(["No", "Yes"], N), "No internet") for name in "abc"}
    )
    frame["internet"] = np.where(online, "Yes", "No")
    frame["bill"] = 50 + 10 * online + 3 * rng.normal(size=N)
    frame["cents"] = 100 * frame["bill"]
    typed = type_columns(frame)
    assert sorted(decided(frame)["repeat"]) == ["a", "b", "c", "cents"]
    space = prepare(typed, as_is=["bill"]).space(typed)
    # The bill, whether there is internet, and the rarer answer to each of three questions.
    rarer = [frame[name][online].value_counts().min() / N for name in "abc"]
    expected = 1 + sum(4 * share * (1 - share) for share in (online.mean(), *rarer))
    assert space.inertia / N == pytest.approx(expected, abs=0.005)
    for tree in (divclus(space, 2), search(space, 2, seed=0)[2]):
        assert sorted(tree.rules(sizes=False)) == ["internet = No", "internet = Yes"]


def test_flags_are_printed_as_flags(groups):
    tree, _ = fitted(type_columns(pd.DataFrame({"member": groups % 2})), 2)
    assert sorted(tree.rules(sizes=False)) == ["member = 0", "member = 1"]


def test_an_unrelated_category_only_describes_unless_it_is_asked_for(rng, plain, groups):
    frame = plain.assign(region=rng.choice(list("NSEW"), N), plan=np.array(list("xyz"))[groups])
    frame.loc[rng.random(N) < 0.5, "plan"] = "x"
    assert decided(frame) == {"unrelated": ["region"]}
    assert decided(frame, as_is=["region"]) == {}
    assert decided(frame, {"use": list(frame)}) == {}
    assert decided(frame, column_weights={"region": 2}) == {"weight": ["region"]}


def test_a_level_that_is_scattered_over_all_groups_makes_no_segment(rng):
    kind = rng.integers(4, size=N)
    frame = pd.DataFrame(rng.normal(size=(N, 2)) + 12 * np.column_stack([kind % 2, kind // 2]))
    frame["plan"] = np.where(rng.random(N) < 0.05, "other", np.where(kind % 2, "pro", "basic"))
    assert recovered(frame, kind) == 1


def test_an_unrelated_measure_gives_way_to_one_that_holds_groups(rng, plain):
    frame = plain[["a"]].assign(age=rng.normal(40, 10, N))
    assert decided(frame) == {"unrelated": ["age"]}
    assert decided(pd.DataFrame(rng.random((N, 4)))) == {}


def test_nothing_is_set_aside_where_nothing_is_related(rng):
    frame = pd.DataFrame(rng.choice(list("abc"), (N, 3))).assign(x=rng.normal(size=N))
    assert decided(frame) == {}


def test_records_of_the_collection_only_describe(rng, plain, groups):
    def dates(season):
        return pd.Timestamp("2020") + pd.to_timedelta(365 * season + rng.integers(30, size=N), "D")

    season = rng.integers(3, size=N)
    frame = plain.assign(code=np.array(list("pqr"))[season], seen=dates(season))
    assert decided(frame) == {"collection": ["code", "seen"]}
    assert decided(plain.assign(code=np.array(list("pqr"))[groups], seen=dates(groups))) == {}


def test_telco_and_penguins(real_data):
    telco = read_table(real_data / "tables" / "telco.csv", describe=["Churn"])
    tree, _ = fitted(telco, 4)
    assert tree.mean_rule_length <= 2 and " service" not in str(tree.rules())
    penguins = prepare(read_table(real_data / "tables" / "penguins_raw.csv"))
    aside = [column.name for column in penguins.columns if column.role == "aside"]
    assert aside == ["Clutch Completion", "Date Egg", "Sex", "studyName"]


@pytest.mark.parametrize(
    ("name", "levels"),
    [("q1", ["Male", "Female"]), ("x", ["m", "W"]), ("Sex", [0, 1]), ("Geschlecht", [1, 2])],
)
def test_a_persons_sex_only_describes(plain, groups, name, levels):
    frame = plain.assign(**{name: np.array(levels)[1 * (groups > 0)]})
    assert decided(frame)["sex"] == [name]
    assert "sex" not in decided(frame, insist=[name])
    assert "sex" not in decided(frame, target="a")


def test_sizes_and_grades_are_no_sexes(plain, groups):
    frame = plain.assign(
        size=np.array(["L", "M", "H"])[groups], f=np.array(["A", "F", "B"])[groups]
    )
    assert "sex" not in decided(frame)


def test_a_column_counts_as_far_as_others_go_with_it(rng):
    hidden = rng.normal(size=2000)
    noises = {"a": 0.4, "b": 0.4, "c": 0.4, "loose": 2.5}
    frame = pd.DataFrame({n: hidden + rng.normal(0, x, 2000) for n, x in noises.items()})

    def weights(**own):
        return {c.name: c.weight for c in prepare(type_columns(frame), **own).columns}

    assert 0.25 <= weights().pop("loose") < 0.6
    assert [weights()[name] for name in "abc"] == [1, 1, 1]
    assert weights(insist=["loose"])["loose"] == 1


def test_a_scale_is_named_by_what_its_items_do_not_share(rng):
    asked = "Please rate how much you like the traditional cuisine of {}."
    regions = ["Peru", "Chile", "Cuba"], ["Laos", "Japan", "China"]
    frame = pd.DataFrame(
        {
            asked.format(country): (3 + taste + rng.normal(0, 0.5, N)).round().clip(1, 5)
            for region, taste in zip(regions, rng.normal(size=(2, N)), strict=True)
            for country in region
        }
    )
    means = [c.name for c in prepare(type_columns(frame)).columns if c.derived]
    named = sorted(
        set(mean.removesuffix(" mean").split("/")) <= set(r) for mean in means for r in regions
    )
    assert named == [False, False, True, True]
