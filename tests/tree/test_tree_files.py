"""Saving and loading trees, files that cannot be trusted, and the files of format version 1."""

import json
from pathlib import Path

import pandas as pd
import pyarrow.parquet as pq
import pytest
from tree.reading import by_sqlite
from tree.samples import mixed_table, new_rows

from rulecut import DivClus, RulecutError, RuleSearch, load_tree, type_columns
from rulecut.core import store
from rulecut.tree.storage import load_trees, save_trees

GOLDEN = Path(__file__).parents[1] / "golden" / "v1"


@pytest.fixture
def path(tmp_path):
    path = tmp_path / "a folder" / "arbre é.parquet"
    DivClus(3).fit(pd.DataFrame({"x": [1, 2, 8, 9], "c": list("aaab")})).tree_.save(path)
    return path


@pytest.mark.parametrize("seed", range(12))
def test_a_tree_comes_back_whole(seed, tmp_path):
    frame, _ = mixed_table(seed)
    tree = DivClus(1 + seed).fit(frame).tree_
    tree.save(tmp_path / "tree")
    loaded, new = load_tree(tmp_path / "tree"), new_rows(frame, tree, seed)
    assert loaded == tree
    assert (loaded.rules(), loaded.to_sql()) == (tree.rules(), tree.to_sql())
    assert loaded.predict(new).tolist() == tree.predict(new).tolist()


def test_what_the_reader_decided_comes_back_too(path):
    frame = pd.DataFrame({"n": ["1,5", "-9", "7,5", "9"], "c": ["a", "A", "b", "b"]})
    typed = type_columns(frame, missing={"n": [-9]}, orders={"c": list("abc")}, bins={"n": [2, 8]})
    tree = DivClus(4).fit(typed).tree_
    tree.save(path)
    assert load_tree(path) == tree


def test_one_tree_can_be_loaded_at_a_smaller_k(path):
    assert load_tree(path, k=2) == load_tree(path).cut(2)
    with pytest.raises(RulecutError, match="1 to 3 clusters, not 4"):
        load_tree(path, k=4)


def test_a_search_keeps_a_tree_for_each_k(path):
    trees = RuleSearch(4, effort=0.02).fit(mixed_table(1)[0]).trees_
    save_trees(path, trees)
    assert load_trees(path) == trees
    assert (load_tree(path), load_tree(path, k=3)) == (trees[4], trees[3])
    with pytest.raises(RulecutError, match="K = 1 to 4, not for K = 5"):
        load_tree(path, k=5)


def test_a_newer_format_is_refused_by_name(path):
    data = pq.read_table(path)
    stamp = json.loads(data.schema.metadata[b"rulecut"]) | {"format_version": 99}
    pq.write_table(data.replace_schema_metadata({"rulecut": json.dumps(stamp)}), path)
    with pytest.raises(RulecutError, match=r"arbre é\.parquet has format version 99"):
        load_tree(path)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (Path.unlink, "no such file"),
        (lambda path: path.write_bytes(b""), "damaged"),
        (lambda path: path.write_bytes(path.read_bytes()[:-40]), "damaged"),
        (lambda path: path.write_text("x,c\n1,a\n"), "not Parquet"),
        (lambda path: pd.DataFrame({"k": [1]}).to_parquet(path), "no stamp"),
        (lambda path: store.write(path, "labels", pd.DataFrame({"k2": [0]})), "holds labels"),
        (lambda path: store.write(path, "trees", pd.DataFrame({"k": [2]})), "damaged"),
    ],
)
def test_a_file_that_holds_no_tree_is_refused(path, spoil, message):
    spoil(path)
    with pytest.raises(RulecutError, match=message):
        load_tree(path)


def test_a_changed_byte_never_gives_another_tree(path):
    tree, whole, refused = load_tree(path), path.read_bytes(), 0
    for at in range(0, len(whole), 7):
        path.write_bytes(whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1 :])
        try:
            assert load_tree(path) == tree
        except RulecutError:
            refused += 1
    assert refused


@pytest.mark.parametrize("name", ["tree_divclus", "tree_search"])
def test_files_of_version_1_give_what_they_gave(name):
    expected = json.loads((GOLDEN / f"{name}.json").read_text(encoding="utf-8"))
    rows = pd.read_csv(GOLDEN / "tree_rows.csv", keep_default_na=False, na_values=[""])
    trees = load_trees(GOLDEN / f"{name}.parquet")
    assert list(map(str, trees)) == list(expected)
    for tree, stored in zip(trees.values(), expected.values(), strict=True):
        assert tree.explained_inertia == pytest.approx(stored["explained_inertia"], abs=1e-9)
        assert (tree.proven, list(tree.heuristic)) == (stored["proven"], stored["heuristic"])
        assert tree.rules(complete=True) == stored["rules"]
        assert " ".join(map(str, tree.predict(rows))) == stored["labels"]
        assert " ".join(map(str, by_sqlite(tree.to_sql(), rows))) == stored["labels"]
