"""The released Python interface. It may grow; nothing here may be removed, renamed or changed."""

import ast
import inspect
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

import rulecut

WEIGHTED = "sample_weight=None, scale=True"
CALLS = {
    "DivClus": "n_clusters=8, *, min_cluster_size=1, scale=True",
    "RuleSearch": "n_clusters=8, *, random_state=0, effort=1.0, max_depth=None, "
    "min_cluster_size=1, scale=True",
    **{
        f"{estimator}.{method}": arguments
        for estimator in ("DivClus", "RuleSearch")
        for method, arguments in {
            "fit": "self, X, y=None, sample_weight=None",
            "fit_predict": "self, X, y=None",
            "predict": "self, X",
            "score": "self, X, y=None, sample_weight=None",
        }.items()
    },
    "Tree.cut": "self, k",
    "Tree.flags": "self, X",
    "Tree.importances": "self",
    "Tree.predict": "self, X",
    "Tree.rules": "self, *, sizes=True, complete=False",
    "Tree.save": "self, path",
    "Tree.to_sql": "self, dialect=None",
    "load_tree": "path, *, k=None",
    "read_table": "path, *, sheet=None, separator=None, encoding=None, decimal=None, header=None, "
    "skip_rows=None, names=None, dayfirst=None, id=None, kinds=None, orders=None, bins=None, "
    "missing=None, weight=None, use=None, ignore=(), describe=(), inertia_only=(), rules_only=(), "
    "class_column=None",
    "type_columns": "frame, *, decimal=None, dayfirst=None, **options",
    "ward": f"X, ks, *, {WEIGHTED}, max_rows=...",
    "kmeans": f"X, ks, *, init='ward', n_init=..., random_state=0, {WEIGHTED}, max_rows=...",
    "explained_inertia": f"X, labels, *, {WEIGHTED}",
    "ceiling": f"X, ks, *, {WEIGHTED}",
    "agreement": "labels, *, classes=None, permutations=..., random_state=0",
    "choose_k": f"X, ks, *, replicates=..., random_state=0, max_rows=..., {WEIGHTED}",
    "profiles": f"X, labels, *, {WEIGHTED}",
    "stability": "X, ks, *, method='divclus', replicates=..., min_cluster_size=1, max_rows=..., "
    f"random_state=0, {WEIGHTED}",
    "workflow_root": "",
    "compare": "a, b",
    "compare_all": "partitions, *, transfer=False",
    "matched_table": "a, b",
    "transfers": "a, b",
    "permutation_test": "a, b, *, permutations=..., random_state=0",
    "transfer_distribution": "sizes, *, max_tables=...",
    "index_extremes": "sizes, *, max_tables=...",
    "critical_value": "sizes, *, alpha=0.05, random_state=0, max_draws=..., max_tables=...",
    "sample_neighbours": "labels, k, *, size=100, random_state=0",
    "sample_partitions": "n, *, size=1, random_state=0",
    "neighbour_study": "sizes, ks, *, size=100, random_state=0",
    "plot_tree": "tree",
    "segment": "X, *, k=None, clusters=(2, 10), method='search', column_weights=None, "
    "random_state=0, as_is=(), min_cluster_size=None, max_depth=None, **read_options",
    "explain": "X, labels, *, max_rules=None, random_state=0, **read_options",
    "load_segments": "folder, *, dataset=None",
    "Segments.drift": "self, X",
    "Segments.merge": "self, segments",
    "Segments.move": "self, column, old, new",
    "Segments.predict": "self, X",
    "Segments.rename": "self, names",
    "Segments.round": "self, max_loss=0.5",
    "Segments.rules": "self, *, sizes=False, complete=False",
    "Segments.save": "self, folder",
    "Segments.split": "self, segment, on=None, at=None",
    "Segments.start_with": "self, *questions",
    "Segments.table": "self",
    "Segments.to_sql": "self, dialect=None",
    "Segments.to_query": "self, table, dialect=None",
    **{f"Segments.{name}": "self" for name in ("candidates", "outcome", "open")},
    "Segments.candidate": "self, i",
    "Segments.with_k": "self, k",
}
"""The default ``...`` marks a budget, which is optional and whose size may change."""
NAMES = {name.split(".")[0] for name in CALLS} | {"Drift", "RulecutError", "RulecutNotice"}


def breaks(function, released):
    """The arguments for which a call written for ``released`` would now fail or change."""
    old = inspect.signature(eval(f"lambda {released}: None")).parameters
    new = inspect.signature(function).parameters
    broken = []
    for position, (name, was) in enumerate(old.items()):
        now = new.get(name)
        if (
            now is None
            or now.kind != was.kind
            or (was.kind == was.POSITIONAL_OR_KEYWORD and list(new).index(name) != position)
            or (now.default is now.empty if was.default is ... else now.default != was.default)
        ):
            broken.append(name)
    for name, added in new.items():
        optional = added.kind == added.KEYWORD_ONLY and added.default is not added.empty
        if name not in old and not optional and added.kind != added.VAR_KEYWORD:
            broken.append(name)
    return broken


@pytest.mark.parametrize(
    ("function", "broken"),
    [
        (lambda a, b, *, c=1, d=5, new=0: None, []),
        (lambda a, b, *, d=5: None, ["c"]),
        (lambda a, e, *, c=1, d=5: None, ["b", "e"]),
        (lambda b, a, *, c=1, d=5: None, ["a", "b"]),
        (lambda a, b, *, c=2, d, new: None, ["c", "d", "new"]),
    ],
)
def test_the_pin_allows_only_new_keywords(function, broken):
    assert breaks(function, "a, b, *, c=1, d=...") == broken


@pytest.mark.parametrize("name", CALLS)
def test_signatures(name):
    function = rulecut
    for part in name.split("."):
        function = getattr(function, part)
    assert breaks(function, CALLS[name]) == []


def test_the_exported_names():
    assert set(rulecut.__all__) == set(dir(rulecut)) == NAMES
    assert issubclass(rulecut.RulecutError, ValueError)
    assert issubclass(rulecut.RulecutNotice, UserWarning)


@pytest.mark.parametrize("name", sorted(NAMES))
def test_each_public_name_has_an_example_and_explains_its_arguments(name):
    public = getattr(rulecut, name)
    text = inspect.getdoc(public)
    assert "Examples\n--------\n>>> " in text
    if inspect.isfunction(public):
        assert "Returns\n-------" in text
        arguments = inspect.signature(public).parameters.values()
        assert [a.name for a in arguments if a.name not in text and a.kind != a.VAR_KEYWORD] == []


def test_the_version():
    project = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text())["project"]
    assert rulecut.__version__ == project["version"]


def test_type_checkers_see_the_same_names():
    source = Path(rulecut.__file__).with_suffix(".pyi")
    nodes = ast.walk(ast.parse(source.read_text(encoding="utf-8")))
    assert {node.asname for node in nodes if isinstance(node, ast.alias)} - {None} == NAMES
    assert source.with_name("py.typed").is_file()


def test_importing_the_package_loads_no_heavy_library():
    code = "import rulecut, sys; print({'numba', 'pandas', 'sklearn'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


@pytest.mark.parametrize(
    ("estimator", "own"), [("DivClus", set()), ("RuleSearch", {"trees_", "proven_"})]
)
def test_what_a_fit_leaves(estimator, own):
    model = getattr(rulecut, estimator)(2).fit([[0], [1], [9]])
    shared = {"labels_", "explained_inertia_", "feature_importances_", "n_clusters_", "notices_"}
    assert shared | own <= set(vars(model))
    assert isinstance(model.tree_, rulecut.Tree)
    facts = {"n_clusters", "explained_inertia", "sizes", "mean_rule_length", "proven", "heuristic"}
    assert facts <= set(dir(model.tree_))


def test_what_the_functions_return():
    indices = {"rand", "jaccard", "adjusted_rand", "wallace", "lerman", "lerman_normalized"}
    assert indices | {"transfer"} <= set(rulecut.compare([0, 0, 1], [0, 1, 1]))
    assert {"k", "exact"} <= set(dir(rulecut.critical_value([3, 3])))
    for method in (rulecut.ward, rulecut.kmeans):
        assert list(method([[0], [1], [9]], [2, 3])) == ["k2", "k3"]
