"""Sentences, names and pictures, against the rows of generated tables."""

import re
from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
import pytest
from scipy.stats import f_oneway

from rulecut import explain, segment
from rulecut.present import finding
from rulecut.present.pictures.files import pictures
from rulecut.present.terminal import as_text, own_view

DESCRIBING = ["when", "profit", "noise", "left", "extra"]
seeds = pytest.mark.parametrize("seed", range(3))


@cache
def made(seed, rows=900):
    """The profit is heavy-tailed, so that a loss in one segment is small beside its spread."""
    rng = np.random.default_rng(seed)
    group = rng.integers(4, size=rows)
    table = pd.DataFrame(
        {
            "extra": rng.normal(size=rows),
            "left": np.where(rng.random(rows) < 0.1 + 0.2 * group, "yes", "no"),
            "noise": np.where(rng.random(rows) < 0.7, np.nan, rng.normal(size=rows)),
            "profit": 30 * group - 15 + rng.standard_t(3, rows) * 90,
            "when": pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(900, size=rows), "D"),
            "plan": np.array(["basic", "family", "premium"])[
                (group + (rng.random(rows) < 0.1)) % 3
            ],
        }
        | {name: rng.normal(rng.permutation(4)[group] * 900 + 665, 300) for name in ("pay", "Mg")}
    )
    return table, segment(table, k=4, clusters=(4, 4), describe=DESCRIBING)


def texts_of(drawing):
    return [text.text for text in drawing.texts]


@seeds
def test_a_name_is_true_of_its_rows(seed):
    table, found = made(seed)
    names = own_view(found._run).names
    assert len(set(names)) == len(names)
    for label, name in enumerate(names):
        own = table[found.labels == label]
        for phrase in name.split(", "):
            word, *rest = (phrase[0].lower() + phrase[1:]).split()
            if word in ("low", "lower", "high", "higher"):
                assert (own[rest[0]].mean() > table[rest[0]].mean()) == word.startswith("high")
            elif word == "mid":
                assert abs(own[rest[0]].mean() - table[rest[0]].mean()) < table[rest[0]].std() / 2
            elif word == "mostly":
                assert (own["plan"] == rest[0]).mean() > 2 / 3
            elif word in ("pay", "mg"):
                values, bound = own[word.replace("mg", "Mg")], float(rest[-1])
                assert (values > bound if rest[0] == "over" else values <= bound).all()
            else:
                assert set(own["plan"]) <= {word, *rest}


@seeds
def test_an_outcome_is_told_with_its_own_figures_and_chance_by_a_test(seed):
    table, found = made(seed)
    shown = own_view(found._run)
    for line in shown.outcomes[1:3]:
        (sentence,) = finding.finding(replace(shown, outcomes=[line])).outcomes
        groups = table[line.column.name].groupby(found.labels)
        low, lowest, high, highest = re.search(
            r"from (\S+) in segment (\d) .* to (\S+) in segment (\d)", sentence
        ).groups()
        means = groups.mean()
        assert (int(lowest), int(highest)) == (means.idxmin(), means.idxmax())
        half_a_digit = 0.5 * 10.0 ** -len(low.partition(".")[2])
        assert [float(low), float(high)] == pytest.approx(
            [means.min(), means.max()], abs=half_a_digit
        )
        chance = f_oneway(*(own.dropna() for _, own in groups)).pvalue > 0.05
        assert ("could be chance" in sentence) == chance
        assert "hardly" not in sentence


def test_every_describing_column_is_shown_in_the_users_order():
    table, found = made(0)
    shown = own_view(found._run)
    assert [line.column.name for line in shown.outcomes] == DESCRIBING
    headings = [text for text in texts_of(pictures(shown)["segments.png"]) if text in DESCRIBING]
    assert headings[:4] == ["when", "profit", "noise", "extra"]
    means = table.groupby(found.labels)[["when", "pay"]].mean()
    assert (found.table()["when"] - means["when"]).abs().max() <= pd.Timedelta("1s")
    pay = next(line for line in shown.lines if line.label == "pay")
    assert [cell.text for cell in pay.cells] == [f"{mean:,.0f}" for mean in means["pay"]]


@pytest.mark.parametrize(
    ("kept", "moved", "word"),
    [
        (1.01, 0.3, "Nothing."),
        (0.999, 0.3, "Almost nothing."),
        (0.96, 0.01, "A little."),
        (0.91, 0.01, "A fair amount."),
        (0.7, 0.01, "Much."),
    ],
)
def test_the_word_for_what_rules_lose_follows_the_figure_beside_it(kept, moved, word):
    shown = own_view(made(0)[1]._run)
    theirs = shown.score["explained_inertia"] / kept
    rival = {
        "method": "kmeans",
        "transfer": 9,
        "transfer_share": moved,
        "explained_inertia": theirs,
    }
    assert finding.cost(replace(shown, yardstick=rival)).startswith(word)


def test_the_leaves_of_a_merged_segment_add_up_to_the_table():
    table, found = made(0)
    merged = found.merge([0, 3])
    texts = texts_of(pictures(own_view(merged._run))["tree.png"])
    sizes = [re.fullmatch(r"(\d+) (rows, \d+%|of its \d+ rows)", text) for text in texts]
    assert sum(int(size[1]) for size in sizes if size) == len(table)
    assert sum("of its" in text for text in texts) == 2


@seeds
def test_the_terminal_gives_every_segment_on_one_screen(seed):
    found = made(seed)[1]
    text = as_text(found._run, "out")
    assert len(text.splitlines()) <= 35
    assert max(map(len, text.splitlines())) <= 100
    flat = " ".join(text.split())
    for label, (name, rule) in enumerate(
        zip(own_view(found._run).names, found.rules(), strict=True)
    ):
        rows = np.sum(found.labels == label)
        assert re.search(f"{label} {re.escape(name)} {rows} .*?{re.escape(rule)}", flat)
    for number in range(1, len(found.candidates())):
        assert f"rulecut edit out --candidate {number}" in text


def test_rows_that_are_left_out_are_counted():
    table = made(0)[0]
    text = as_text(segment(table[["pay", "Mg"]], k=2, clusters=(2, 2), where="pay > 1000")._run)
    assert f"Another {np.sum(table['pay'] <= 1000)} rows are in no segment" in " ".join(
        text.split()
    )


def test_explained_labels_keep_their_numbers_and_each_clause_has_its_precision():
    table = made(0)[0][["pay", "Mg"]]
    given = np.where((table["pay"] > 3000) | (table["Mg"] > 3000), 7, 3)
    given[:20] = 10 - given[:20]
    shown = own_view(explain(table, given, max_rules=3)._run)
    assert [segment.tag for segment in shown.segments] == ["3", "7"]
    assert f"against {max(np.mean(given == 3), np.mean(given == 7)):.0%} " in finding.headline(
        shown
    )
    clauses = shown.segments[1].matching_clauses
    assert len(clauses) == 2
    for clause in clauses:
        met = table.eval(clause["rule"].replace("≤", "<="))
        assert (clause["rows"], clause["precision"]) == pytest.approx(
            (met.sum(), np.mean(given[met] == 7))
        )


def test_a_target_leads_with_its_held_out_rates_and_noise_gets_no_segments(tmp_path):
    table = made(0)[0]
    found = segment(table[["pay", "Mg", "left"]], target="left")
    text, rates = as_text(found._run), found.outcome()["rate"]
    assert f"ranges from {rates.min():.0%} to {rates.max():.0%} across" in text.splitlines()[0]
    assert "of the rows hold" in text
    found.save(tmp_path)
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert page.index('<figure class="gains"') < page.index('class="card"')
    assert "Segment and rule" not in as_text(segment(table[["pay", "extra"]], target="extra")._run)
