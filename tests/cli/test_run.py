import shlex
import shutil
import signal
import subprocess
import sys

import pandas as pd
import pytest
from driving import contents, shop

from rulecut import load_segments, load_tree
from rulecut.cli.arguments import parser
from rulecut.cli.settings import settings
from rulecut.core.errors import RulecutError
from rulecut.core.files.ownership import hold
from rulecut.core.options import option, option_form
from rulecut.pipeline.saved import save


def test_the_summary_shows_decisions_scores_rules_and_the_report(segments):
    out, err = segments.done.stdout, segments.done.stderr
    assert "90 rows, 4 columns" in out and "named like an id" in out and "--kind age=" in out
    assert out.count("Skipped above the table") == 1
    for score in pd.read_parquet(segments.out / "scores.parquet")["explained_inertia"]:
        assert f"{score:.1f}" in out
    for rule in load_tree(segments.dataset / "trees/search.parquet", k=3).rules():
        assert rule in out
    assert out.endswith("Report: mes groupes/report.html\n")
    assert "divclus done" in err and "jobid" not in out + err


def test_a_rerun_from_the_saved_config_does_nothing(segments, rulecut):
    before = contents(segments.out)
    err = rulecut("run", "--out", segments.out).err
    assert "up to date" in err and "Reading" not in err
    assert contents(segments.out) == before


@pytest.mark.parametrize(
    ("text", "flags", "named"),
    [
        ("", [], "empty"),
        ("a,b\n1,2\n3,4\n5,6,7\n8,9\n", [], "ine 4"),
        ("a,b\n1,2\n3,inf\n4,5\n", [], "'b'"),
        ("a,w\n1,2\n3,-1\n4,5\n", ["--weight", "w"], "'w'"),
        ("id,same\n1,x\n2,x\n3,x\n", [], "column"),
        ("a,b\n1,2\n3,4\n", ["--ignore", "c"], "'c'"),
    ],
)
def test_a_bad_table_leaves_earlier_results_alone(segments, rulecut, saved, text, flags, named):
    before = contents(segments.out), (segments.out / "config.yaml").read_text()
    table = saved(text, segments.table.name)
    message = rulecut("run", table, "--out", segments.out, *flags, fails=True).err.splitlines()[-1]
    assert table.name in message and named in message
    assert (contents(segments.out), (segments.out / "config.yaml").read_text()) == before


@pytest.mark.parametrize(
    ("flags", "named"),
    [
        (["--clusters", "9-3"], "min (9) is above max (3)"),
        (["--clusters", "2-5000"], "at most 200"),
        (["--methods", "wart"], "'wart'"),
        (["--name", "../up"], "a name of"),
        (["--kind", "age=numeric", "--kind", "age=nominal"], "twice"),
        (["--bins", "age=young"], "'young'"),
        (["--config", "absent.yaml"], "absent.yaml"),
    ],
)
def test_bad_flags_write_nothing(segments, rulecut, tmp_path, flags, named):
    out = tmp_path / "out"
    assert named in rulecut("run", segments.table, "--out", out, *flags, fails=True).err
    assert not out.exists()


@pytest.mark.parametrize("used", [False, True])
@pytest.mark.parametrize(
    "name",
    [
        *("config.yaml", "report.html", "run.json", "stability.parquet", ".unfinished"),
        *("logs/report.log", "logs/snakemake.log", "logs/ward/{}.log", "benchmarks/report.tsv"),
        *("datasets/{}/figures/map.svg", "datasets/{}/export/notes/a.txt"),
    ],
)
def test_a_users_own_file_is_not_overwritten(segments, rulecut, tmp_path, name, used):
    out = shutil.copytree(segments.out, tmp_path / "out") if used else tmp_path / "out"
    own = out / name.format(segments.dataset.name)
    own.parent.mkdir(parents=True, exist_ok=True)
    own.write_text("mine: 1\n")
    before = set(out.rglob("*"))
    err = rulecut("run", segments.table, "--out", out, fails=True).err
    assert str(own) in err and "Reading" not in err
    assert own.read_text() == "mine: 1\n" and set(out.rglob("*")) == before


def test_the_table_is_not_replaced_by_its_results(rulecut, tmp_path):
    shop().to_parquet(table := tmp_path / "scores.parquet")
    assert f"the input {table}" in rulecut("run", table, "--out", tmp_path, fails=True).err
    assert list(tmp_path.iterdir()) == [table]


def test_a_password_in_an_address_is_neither_saved_nor_shown(rulecut, tmp_path):
    err = rulecut("run", "s3://me:secret@bucket/t", "--out", tmp_path / "out", fails=True).err
    assert "holds a password" in err and "secret" not in err and not (tmp_path / "out").exists()


def test_a_held_folder_is_refused(segments, rulecut):
    with hold(segments.out):
        assert "Another run" in rulecut("run", "--out", segments.out, fails=True).err


def test_a_failing_stage_gives_its_own_message(rulecut, saved, tmp_path):
    config = saved(f"datasets: [flare]\nstudies: []\nsource: {tmp_path}\n", "own.yaml")
    err = rulecut("run", "--config", config, "--out", tmp_path / "out", fails=True).err
    assert "flare.data1" in err and "Traceback" not in err


def entry(tmp_path, table, *flags):
    config = settings(parser().parse_args(["run", table, "--out", str(tmp_path), *flags]))
    ((name, recipe),) = config["catalogue"].items()
    return name, {key: value for key, value in recipe.items() if key not in ("path", "inherit")}


def test_flags_become_the_recipe(tmp_path):
    flags = "--kind zip=Nominal --order size=S,M --bins age=4 --bins pay=30,60.5 --missing *=-9"
    flags += " --ignore a,b c --no-header --monthfirst --sheet 2 --no-id"
    assert entry(tmp_path, "t.xlsx", *flags.split())[1] == {
        "kinds": {"zip": "nominal"},
        "orders": {"size": ["S", "M"]},
        "bins": {"age": 4, "pay": [30, 60.5]},
        "missing": {"*": ["-9"]},
        "ignore": ["a", "b", "c"],
        "header": False,
        "dayfirst": False,
        "sheet": 2,
        "id": False,
    }


@pytest.mark.parametrize("column", ["pay, net", "a=b", '"x"', 'a"b', "-x", "O'Brien", "2024"])
def test_a_printed_override_can_be_pasted(tmp_path, column):
    with option_form("flag"):
        words = shlex.split(f"{option('ignore', [column])} {option('kinds', {column: 'nominal'})}")
    assert entry(tmp_path, "t.csv", *words)[1] == {"ignore": [column], "kinds": {column: "nominal"}}


def test_a_file_named_like_a_catalogued_table_takes_none_of_its_recipe(tmp_path):
    assert entry(tmp_path, "zoo.csv.gz") == ("zoo", {})


def test_a_table_too_small_for_any_statistic(rulecut, tmp_path):
    shop(rows=8).head(3).to_csv(tmp_path / "few.csv", index=False)
    out = rulecut("run", tmp_path / "few.csv", "--out", tmp_path / "out").out
    assert "too few" in out or "too small" in out
    assert pd.read_parquet(tmp_path / "out/scores.parquet")["clusters"].max() == 3


def test_an_own_profile_a_cache_and_a_bad_table_among_good(rulecut, saved, tmp_path):
    saved("cores: 1\n", "config.yaml")
    good, bad = saved("p,q\n" + "a,x\nb,y\n" * 3, "good.csv"), saved("", "bad.csv")
    config = saved(
        "datasets: [good, bad]\nstudies: []\nmethods: [divclus]\ncatalogue:\n"
        f"  good: {{path: {good}, names: [u, v], header: true}}\n  bad: {{path: {bad}}}\n",
        "own.yaml",
    )
    out, flags = tmp_path / "out", ["--profile", tmp_path, "--cache", tmp_path / "cache"]
    flags += ["--keep-going", "--replicates", 0]
    assert "bad.csv" in rulecut("run", "--config", config, "--out", out, *flags, fails=True).err
    assert "Provided cores: 1" in (out / "logs/snakemake.log").read_text()
    assert (out / "datasets/good/trees/divclus.parquet").resolve().parent.name == "cache"

    expected = pd.read_parquet(out / "datasets/good/labels/divclus.parquet")["k2"].tolist()
    for text in (
        "p,q\n" + "a,x\nb,y\n" * 3,
        "q,p\n" + "x,a\ny,b\n" * 3,
        "v,u\n" + "x,a\ny,b\n" * 3,
    ):
        done = rulecut("predict", out, saved(text), "-k", 2, "--out", tmp_path / "labels.csv")
        assert pd.read_csv(tmp_path / "labels.csv")["cluster"].tolist() == expected
        assert "has not finished" in done.err and "unseen" not in done.err


def test_a_config_without_tables_is_laid_over_the_saved_run(segments, saved):
    arguments = ["run", "--out", str(segments.out), "--min-cluster-size", "2%"]
    config = settings(parser().parse_args([*arguments, "--config", str(saved("seed: 3"))]))
    assert (config["seed"], config["min_cluster_size"]) == (3, 0.02)
    assert config["catalogue"] == {
        segments.dataset.name: {"path": str(segments.table), "inherit": False}
    }


def test_prepare_on_a_saved_run_brings_its_defaults_and_k_widens_the_range(tmp_path):
    def config(*words):
        return settings(parser().parse_args(["run", "--out", str(tmp_path), *words]))

    save(config("t.csv", "--seed", "3"), tmp_path)
    assert config("--prepare") == config("t.csv", "--prepare", "--seed", "3")
    assert config("-k", "20")["clusters"] == {"min": 2, "max": 20}


def test_saved_edits_are_lines_that_outlast_a_rerun_with_the_users_comments(tmp_path):
    def config(*words):
        return settings(parser().parse_args(["run", "--out", str(tmp_path), *words]))

    edits = [{"rename": {0: "Loyal: yes"}}, {"move": "age", "from": 40, "to": 45}]
    path = save(config("t.csv", "--prepare", "-k", "3") | {"edits": edits}, tmp_path)
    text = path.read_text() + "# Agreed in March.\n"
    assert "  - rename: {0: 'Loyal: yes'}\n  - {move: age, from: 40, to: 45}\n" in text
    path.write_text(text)
    assert save(config("t.csv"), tmp_path).read_text() == text
    for words in (["t.csv"], []):
        with pytest.raises(RulecutError, match="--reset"):
            config(*words, "-k", "4")


def test_a_run_stops_when_told_to_and_the_last_results_stand_until_it_ends(
    segments, rulecut, tmp_path
):
    def answers():
        rules = rulecut("rules", out, "--method", "divclus", "-k", 3)
        rulecut("predict", out, segments.table, "-k", 3, "--out", tmp_path / "labels.csv")
        table = load_segments(out).labels.tolist()
        return (
            "has not finished" in rules.err,
            rules.out,
            table,
            (tmp_path / "labels.csv").read_text(),
        )

    out, table = shutil.copytree(segments.out, tmp_path / "out"), tmp_path / segments.table.name
    _, *before = answers()
    report = (out / "report.html").read_bytes()
    shop(seed=1, rows=60).to_csv(table, index=False)
    command = [sys.executable, "-m", "rulecut", "run", table, "--out", out, "--cores", "1"]
    with subprocess.Popen(
        [*command, "--methods", "divclus", "--clusters", "2-3", "--replicates", "4"],
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_IGN),  # As in a script's `&`.
    ) as process:
        assert any("divclus done" in line for line in process.stderr)
        process.terminate()
        assert "Traceback" not in process.stderr.read()
    assert process.returncode != 0 and (out / "report.html").read_bytes() == report
    assert len(pd.read_parquet(out / "datasets" / segments.dataset.name / "table.parquet")) == 60
    assert answers() == (True, *before)

    rulecut("run", "--out", out)
    unfinished, rules, labels, _ = answers()
    assert not unfinished and rules != before[0] and len(labels) == 60
    assert not (out / ".rulecut-last").exists()
