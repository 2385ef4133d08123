"""The estimators as scikit-learn and its users call them."""

import pickle
import warnings
from concurrent.futures import ThreadPoolExecutor

import naive
import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

from rulecut import DivClus, RulecutError, RuleSearch, explained_inertia, type_columns
from rulecut.core.limits import MAX_CLUSTERS, MAX_COLUMNS, MAX_LEVELS, MAX_TOTAL_LEVELS


@pytest.fixture(params=["divclus", "search"])
def model(request):
    return DivClus(4) if request.param == "divclus" else RuleSearch(4, effort=0.02)


@pytest.fixture
def frame():
    rng = np.random.default_rng(0)
    x, y = rng.normal(size=(2, 100)).round(2)
    return pd.DataFrame({"x": x, "y": 50 * (x + y), "c": rng.choice(list("abc"), 100)})


def asked(model):
    return {column.name for column in model.tree_.columns}


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
@pytest.mark.parametrize("estimator", [DivClus(), RuleSearch(effort=0.05)], ids=str)
@pytest.mark.slow
def test_scikit_learn_s_checks(estimator):
    assert "passed" in {result["status"] for result in check_estimator(estimator)}


def test_in_a_pipeline(model, frame):
    scaler = make_column_transformer(
        (StandardScaler(), ["x", "y"]), remainder="passthrough", verbose_feature_names_out=False
    )
    pipeline = make_pipeline(scaler, clone(model)).set_output(transform="pandas")
    labels = pipeline.fit_predict(frame)
    assert labels.tolist() == pipeline.predict(frame).tolist() == model.fit_predict(frame).tolist()


def test_in_a_grid_search(model, frame):
    halves = [(np.arange(50), np.arange(50, 100))]
    grid = GridSearchCV(model, {"n_clusters": [1, 3]}, cv=halves, error_score="raise").fit(frame)
    labels = model.set_params(n_clusters=3).fit(frame[:50]).predict(frame[50:])
    expected = naive.explained(naive.embed(frame[50:]), labels)
    assert grid.cv_results_["mean_test_score"] == pytest.approx([0, expected])
    assert grid.best_estimator_.score(frame) == pytest.approx(
        grid.best_estimator_.explained_inertia_
    )


def test_clone_and_pickle(model, frame):
    model.fit(frame)
    copy = clone(model)
    assert copy.get_params() == model.get_params()
    with pytest.raises(NotFittedError):
        copy.predict(frame)
    assert copy.fit(frame).tree_ == model.tree_ == pickle.loads(pickle.dumps(model)).tree_


def test_fit_predict_is_predict_and_leaves_the_input_alone(model, frame):
    frame.loc[::7, ["x", "c"]] = None
    before = frame.copy()
    assert model.fit_predict(frame).tolist() == model.predict(frame).tolist()
    pd.testing.assert_frame_equal(frame, before)


def test_importances_are_shares_by_input_column(model, frame):
    frame.insert(0, "id", range(100))
    model.fit(frame)
    assert model.feature_names_in_.tolist() == ["id", "x", "y", "c"]
    assert model.feature_importances_.sum() == pytest.approx(1)
    assert set(model.feature_names_in_[model.feature_importances_ > 0]) == asked(model)


def test_a_refit_forgets_the_first_table(model, frame):
    X = frame[["x", "y"]].to_numpy()
    assert model.fit(frame).fit(X).tree_ == clone(model).fit(X).tree_
    assert (model.n_features_in_, hasattr(model, "feature_names_in_")) == (2, False)


@pytest.mark.parametrize(("size", "rows"), [(20, 20), (0.2, 20), (0.07, 7), (0.201, 21), (1.0, 1)])
def test_min_cluster_size_is_a_count_or_a_share(model, frame, size, rows):
    frame.loc[0, "x"] = 1000
    labels = model.set_params(min_cluster_size=size).fit_predict(frame)
    assert np.bincount(labels).min() >= rows
    assert labels.tolist() == model.set_params(min_cluster_size=rows).fit_predict(frame).tolist()


def test_a_min_cluster_size_that_allows_no_split_is_named(model, frame):
    model.set_params(min_cluster_size=51).fit(frame)
    assert model.n_clusters_ == 1
    assert "at least 51 rows" in model.notices_[0]


def test_whole_weights_are_repeated_rows(model, frame):
    weights = np.random.default_rng(1).integers(0, 4, 100)
    repeated = clone(model).fit(frame.loc[frame.index.repeat(weights)])
    model.fit(frame, sample_weight=weights)
    assert model.explained_inertia_ == pytest.approx(repeated.explained_inertia_)
    assert model.labels_.tolist() == repeated.predict(frame).tolist()


@pytest.mark.parametrize("seed", range(4))
def test_shuffled_weights_are_repeated_rows_where_many_trees_tie(model, seed):
    rng = np.random.default_rng(seed)
    X, weights, order = rng.random((15, 30)), rng.integers(0, 5, 15), rng.permutation(15)
    repeated = clone(model.set_params(n_clusters=8)).fit(X.repeat(weights, axis=0))
    model.fit(X[order], sample_weight=weights[order])
    assert model.tree_.rules(sizes=False) == repeated.tree_.rules(sizes=False)


def test_rows_of_weight_zero_have_no_say_but_get_a_label(model, frame):
    odd = pd.DataFrame({"x": [1e9, None], "y": [-1e9, 0], "c": ["z", None]})
    both = pd.concat([frame, odd])
    alone = clone(model).fit(frame)
    model.fit(both, sample_weight=[1] * 100 + [0, 0])
    assert model.labels_.tolist() == alone.predict(both).tolist()
    assert model.tree_.sizes == alone.tree_.sizes
    assert model.explained_inertia_ == pytest.approx(alone.explained_inertia_)


@pytest.mark.parametrize("unit", [1e-300, 1e300])
def test_only_the_ratios_of_weights_matter(model, frame, unit):
    weights = np.arange(1.0, 101)
    labels = model.fit_predict(frame, sample_weight=weights)
    assert model.fit_predict(frame, sample_weight=weights * unit).tolist() == labels.tolist()


def test_a_weight_column(model, frame):
    weights = np.arange(100) % 5
    labels = model.fit_predict(type_columns(frame.assign(w=weights), weight="w"))
    assert labels.tolist() == model.fit_predict(frame, sample_weight=weights).tolist()


def test_unscaled_numbers_keep_their_units(model, frame):
    model.set_params(scale=False).fit(frame)
    assert asked(model) == {"y"}
    expected = naive.explained(naive.embed(frame, scale=False), model.labels_)
    assert model.explained_inertia_ == pytest.approx(expected)


@pytest.mark.parametrize("name", ["x", "c"])
@pytest.mark.parametrize(
    ("role", "in_inertia", "in_rules"),
    [("inertia_only", True, False), ("rules_only", False, True), ("describe", False, False)],
)
def test_roles(model, frame, name, role, in_inertia, in_rules):
    # Only the column with the role parts the rows as u and v do together.
    frame["c"] = np.where(frame["x"] > 0, "a", "b")
    noise = np.random.default_rng(1).normal(size=(2, 100))
    frame = frame[[name]].assign(
        **dict(zip("uv", 2 * (frame["x"] > 0).values + noise, strict=True))
    )
    typed = type_columns(frame, **{role: [name]})
    model.set_params(n_clusters=2).fit(typed)
    assert (name in asked(model)) == in_rules
    Z = naive.embed(frame if in_inertia else frame.drop(columns=name))
    assert model.explained_inertia_ == pytest.approx(naive.explained(Z, model.labels_))
    assert explained_inertia(typed, model.labels_) == pytest.approx(model.explained_inertia_)


def test_a_constant_column_counts_once_it_is_given_values(model, frame):
    typed = type_columns(frame.assign(x=0))
    typed["x"] = frame["x"].to_numpy()
    assert model.fit_predict(typed).tolist() == model.fit_predict(frame).tolist()


def levels(columns, count):
    codes = np.arange(2 * count) % count
    return pd.DataFrame({f"c{j}": pd.Categorical(codes) for j in range(columns)})


@pytest.mark.parametrize(
    ("X", "message"),
    [
        (np.eye(2, MAX_COLUMNS + 1), "2,001 columns, and the limit is 2,000"),
        (pd.DataFrame(np.eye(2, MAX_COLUMNS + 1)), "2,001 columns, and the limit is 2,000"),
        (levels(1, MAX_LEVELS + 1), "'c0' has 1,001 levels, and the limit is 1,000"),
        (levels(5, MAX_TOTAL_LEVELS // 5 + 1), "4,005 levels in all, and the limit is 4,000"),
        (pd.DataFrame({"x": [1, np.inf]}), "'x' holds inf in row 1"),
        (pd.DataFrame({"x": []}), "no rows"),
        (pd.DataFrame(index=[0, 1]), "no usable column"),
        (pd.DataFrame({"x": [1, 1]}), "no usable column"),
        (pd.DataFrame([[1, 2], [3, 4]], columns=["a", "a"]), "repeat: 'a'"),
        (pd.DataFrame({"x": [[1], [2]]}), "'x' must hold one value per cell"),
        (pd.DataFrame({"x": pd.to_timedelta([1, 2])}), "'x' holds timedelta"),
        (np.array([["2020-01-01"], ["NaT"]], "datetime64[D]"), "as a DataFrame"),
        ([["a"], ["b"]], "could not convert string"),
    ],
)
def test_bad_tables_are_refused(model, X, message):
    with pytest.raises(RulecutError, match=message):
        model.fit(X)


def test_the_limits_themselves_are_allowed():
    assert DivClus(2).fit(np.arange(2 * MAX_COLUMNS).reshape(2, -1)).n_clusters_ == 2
    assert DivClus(2).fit(levels(1, MAX_LEVELS)).n_clusters_ == 2
    assert DivClus(1).fit(levels(4, MAX_TOTAL_LEVELS // 4)).n_clusters_ == 1
    assert DivClus(MAX_CLUSTERS).fit(np.c_[0:300]).n_clusters_ == MAX_CLUSTERS


@pytest.mark.parametrize(
    ("name", "values", "message"),
    [
        ("n_clusters", [0, -1, 2.5, "3", None, True, MAX_CLUSTERS + 1], "from 1 to 200"),
        ("min_cluster_size", [0, -1, 1.5, "1%", None, np.nan, np.inf], "min_cluster_size"),
        ("scale", ["no", None], "scale"),
    ],
)
def test_bad_options_are_refused(model, frame, name, values, message):
    for value in values:
        with pytest.raises(RulecutError, match=message):
            model.set_params(**{name: value}).fit(frame)


@pytest.mark.parametrize(
    ("weights", "message"),
    [
        ([1, -1, 1], "row 1 has -1"),
        ([1, 1, np.nan], "row 2 has nan"),
        ([0, 0, 0], "All weights are zero"),
        ([1, 1], "Expected 3 weights"),
        ("w", "must be numbers"),
    ],
)
def test_bad_weights_are_refused(model, weights, message):
    with pytest.raises(RulecutError, match=message):
        model.fit([[1], [2], [3]], sample_weight=weights)


def test_fits_in_threads_keep_their_own_notices():
    def fit(i):
        frame = pd.DataFrame({"x": np.arange(3_000.0) ** (1 + i / 8), f"same{i}": 1.0})
        return (RuleSearch(3, effort=0.05) if i % 2 else DivClus(3)).fit(frame)

    with warnings.catch_warnings(record=True) as seen:
        warnings.simplefilter("always")
        with ThreadPoolExecutor(8) as pool:
            models = list(pool.map(fit, range(8)))
        warnings.warn("still heard", stacklevel=1)
    for i, model in enumerate(models):
        assert model.notices_ == [f"Constant columns are left out: 'same{i}'."]
        assert model.tree_ == fit(i).tree_
    assert [str(warning.message) for warning in seen[8:]] == ["still heard"]


def test_a_random_state_decides_the_search():
    X = np.random.default_rng(0).normal(size=(300, 6))
    state = np.random.RandomState(0)
    first, second = (RuleSearch(7, effort=0.05, random_state=state).fit(X) for _ in range(2))
    assert (
        clone(first).set_params(random_state=np.random.RandomState(0)).fit(X).tree_ == first.tree_
    )
    assert second.trees_ != first.trees_
