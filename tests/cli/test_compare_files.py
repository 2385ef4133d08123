import pandas as pd

from rulecut import compare
from rulecut.present.export.formats import write_frame

A = "id,cluster\nann,1\nbob,1\ncy,1\ndee,2\neve,2\n"
B = "segment;ID\nlow;eve\nlow;dee\nlow;cy\nhigh;bob\nhigh;ann\n"


def test_rows_are_paired_by_id(rulecut, saved, tmp_path):
    a, b = saved(A, "a.csv"), saved(B, "b.csv")
    out = rulecut("compare", a, b).out
    assert "Transfer distance: 1 of 5 rows (20.0%)" in out
    assert "cy" in out and "ann" not in out and "0.6000" in out
    rulecut("compare", a, b, "--out", tmp_path / "moves.csv")
    assert pd.read_csv(tmp_path / "moves.csv").to_numpy().tolist() == [["cy", 1, "low"]]


def test_ids_in_one_file_only_are_named(rulecut, saved):
    a, b = saved(A, "a.csv"), saved(B.replace("bob", "rob"), "b.csv")
    err = rulecut("compare", a, b, fails=True).err
    assert "'bob'" in err and "'rob'" in err


def test_without_ids_rows_pair_by_position(rulecut, saved):
    a = saved(A, "a.csv")
    done = rulecut("compare", a, saved("label\nx\nx\nx\ny\ny\n", "b.csv"))
    assert "distance: 0 of 5" in done.out and "by position" in done.err
    err = rulecut("compare", a, saved("label\nx\nx\ny\n", "b.csv"), fails=True).err
    assert "5 rows" in err and "has 3" in err


def test_two_methods_of_a_run(segments, rulecut):
    files = [segments.dataset / f"labels/{method}.parquet" for method in ("divclus", "ward")]
    expected = compare(*(pd.read_parquet(file)["k4"] for file in files))["transfer"]
    assert f"distance: {expected} of 90" in rulecut("compare", *files, "-k", 4).out


def test_control_characters_do_not_reach_the_terminal(rulecut, saved):
    a, b = (saved(text.replace("cy", "c\x1b[2Jy"), name) for text, name in ((A, "a"), (B, "b")))
    out = rulecut("compare", a, b).out
    assert "\x1b" not in out and r"c\x1b[2Jy" in out


def test_rulecuts_own_files_whatever_their_ids(rulecut, saved):
    predicted = saved("group_id,cluster,flag\na,0,\nb,0,\nc,1,\n", "predicted.csv")
    exported = saved("group_id,ward_k2,ward_k3\nc,0,0\nb,1,1\na,1,2\n", "labels.csv")
    assert "distance: 0 of 3" in rulecut("compare", predicted, exported, "-k", 2).out
    assert "distance: 1 of 3" in rulecut("compare", predicted, exported, "-k", 2, "--no-id").out
    assert "K = 2 to 3" in rulecut("compare", predicted, exported, "-k", 4, fails=True).err


def test_those_who_joined_or_left_are_counted_apart(rulecut, saved):
    a, b = saved(A, "a.csv"), saved(B.replace("bob", "rob") + "low;flo\n", "b.csv")
    assert "--common" in rulecut("compare", a, b, fails=True).err
    out = " ".join(rulecut("compare", a, b, "--common").out.split())
    assert "distance: 1 of 4 rows" in out
    assert "left (only in A) 1 1 in 1 joined (only in B) 2 1 in high, 1 in low" in out
    others = saved("id,label\nx,1\ny,2\n", "c.csv")
    assert "no id in common" in rulecut("compare", a, others, "--common", fails=True).err


def test_our_own_csv_with_ids_that_look_like_formulas(rulecut, tmp_path):
    ids = ["=1+1", "-a", "-5", "@x", "'b"]
    frame = pd.DataFrame({"id": ids, "cluster": [0, 0, 1, 1, 1], "name": "=n", "flag": ""})
    files = [tmp_path / name for name in ("a.csv", "a.parquet")]
    for path in files:
        write_frame(frame, path)
    assert "distance: 0 of 5" in rulecut("compare", *files).out


def test_out_never_replaces_a_users_file(rulecut, saved):
    a, b, mine = saved(A, "a.csv"), saved(B, "b.csv"), saved("mine\n", "notes.csv")
    for target in (a, mine):
        rulecut("compare", a, b, "--out", target, fails=True)
    assert (a.read_text(), mine.read_text()) == (A, "mine\n")
