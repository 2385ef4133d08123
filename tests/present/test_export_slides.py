"""The deck, as a program that opens it finds it."""

import io
import sqlite3
import zipfile
from contextlib import closing

import numpy as np
import openpyxl
import pandas as pd
import pytest
from pptx import Presentation
from present.shops import shop_table

from rulecut import explain, segment
from rulecut.present.export.slides import canvas, charts
from rulecut.present.export.slides.canvas import BODY, Box, Cell, Deck, Text


def opened(found):
    return Presentation(found.data / "export" / "segments.pptx")


def words(slide):
    return "\n".join(shape.text for shape in slide.shapes if shape.has_text_frame)


def first(slide, kind):
    return next(getattr(shape, kind) for shape in slide.shapes if getattr(shape, f"has_{kind}"))


def all_text(content):
    """Of every part of an Office file, and of the files within it."""
    with zipfile.ZipFile(io.BytesIO(content)) as parts:
        return "".join(
            all_text(parts.read(name)) if name.endswith("xlsx") else repr(parts.read(name))
            for name in parts.namelist()
        )


def test_the_deck_has_the_finding_overview_segments_comparison_and_method(shop):
    deck, labels = opened(shop), shop.segments.labels
    finding, overview, *own, comparison, method = deck.slides
    sizes = shop.table.groupby(labels).size()
    rows, spend = first(finding, "chart").plots[0].series
    assert rows.values == pytest.approx((sizes / sizes.sum()).tolist())
    totals = shop.table.groupby(labels)["YearlySpend"].sum()
    assert spend.values == pytest.approx((totals / totals.sum()).tolist())
    listed = [row.cells[1].text.split("\n")[1] for row in list(first(overview, "table").rows)[1:]]
    assert [rule.replace(",", "") for rule in listed] == shop.segments.rules()
    for slide, size in zip(own, sizes, strict=True):
        assert f"{size:,} rows" in words(slide)
    lines = {row.cells[0].text: list(row.cells)[1:-1] for row in first(comparison, "table").rows}
    ages = shop.table.groupby(labels)["age"].mean().tolist()
    assert [float(cell.text) for cell in lines["age"]] == pytest.approx(ages, abs=0.05)
    assert "1,200 rows from shop.csv" in words(method)
    for shape in (shape for slide in deck.slides for shape in slide.shapes):
        assert 0 <= shape.left <= shape.left + shape.width <= deck.slide_width
        assert 0 <= shape.top <= shape.top + shape.height <= deck.slide_height


def test_the_first_slide_leaves_later_outcomes_to_the_tables(tmp_path):
    rng = np.random.default_rng(0)
    spend = np.repeat([10, 50, 90], 40) + rng.normal(size=120)
    outcomes = {f"{name} outcome": spend + rng.normal(size=120) for name in ("a", "b", "c")}
    segment(pd.DataFrame({"x": spend} | outcomes), describe=list(outcomes)).save(tmp_path / "out")
    (path,) = tmp_path.rglob("segments.pptx")
    finding, overview, *_ = Presentation(path).slides
    assert "a outcome" in words(finding) and "c outcome" not in words(finding)
    assert "c outcome" in [cell.text for cell in first(overview, "table").rows[0].cells]


def test_names_stay_text_on_the_slides_and_behind_the_charts():
    names = ["=1+1", "<u>O'Neil</u> & {x} %s", "bell\a"]
    deck = Deck(names[2], names[2])
    slide = deck.slide(names[1])
    charts.bars(slide, BODY, names, {names[0]: [1, None, 3], names[1]: [1, 2, 3]}, ["#000000"] * 2)
    (slide,) = Presentation(io.BytesIO(deck.to_bytes())).slides
    assert slide.shapes.title.text == names[1]
    chart = first(slide, "chart")
    assert list(chart.plots[0].categories) == [*names[:2], "bell "]
    sheet = openpyxl.load_workbook(io.BytesIO(chart.part.chart_workbook.xlsx_part.blob)).active
    assert [(sheet[at].value, sheet[at].data_type) for at in ("A2", "B1")] == [("=1+1", "s")] * 2
    assert [cell.value for cell in sheet["B"][1:]] == [1, None, 3]


def test_long_text_shrinks_and_long_tables_go_on_over_slides():
    slide = Deck("", "").slide("")
    for repeats in (1, 20, 2000):
        canvas.write(slide, Box(0, 0, 200, 60), [Text("word " * repeats, 20)])
    short, long, endless = (s.text_frame.paragraphs[0].runs[0] for s in list(slide.shapes)[-3:])
    assert short.font.size.pt == 20 > long.font.size.pt
    assert long.text == "word " * 20
    assert len(endless.text) < 250
    rows = [[Cell([Text(str(number), 10)])] for number in range(21)]
    pages = canvas.pages(rows, [100], 400)
    assert pages == [rows[:11], [rows[0], *rows[11:]]]


def saved(found, folder):
    found.save(folder)
    (export,) = folder.glob("datasets/*/export")
    return export


def test_a_deck_for_a_target_has_the_held_out_rates_and_the_gains(tmp_path):
    found = segment(shop_table(), target="Churn", clusters=(2, 3))
    export, rates = saved(found, tmp_path), found.outcome()
    finding, gains, *_ = Presentation(export / "segments.pptx").slides
    assert first(finding, "chart").series[0].values == pytest.approx(rates["rate"].tolist())
    assert first(gains, "chart").series[0].values == pytest.approx([0, *rates["captured"].cumsum()])
    sheet = pd.read_excel(export / "segments.xlsx", "Outcome", engine="openpyxl")
    assert sheet["Rate"].tolist() == pytest.approx(rates["rate"].tolist())
    assert not found.crosstab("mark").loc["Churn"].to_numpy().any()


def test_no_segment_is_presented_when_nothing_predicts_the_target(tmp_path):
    table = shop_table(300).assign(Churn=np.random.default_rng(1).choice(["Yes", "No"], 300))
    export = saved(segment(table, target="Churn"), tmp_path)
    finding, _ = Presentation(export / "segments.pptx").slides
    assert finding.shapes.title.text == "No rule was found that predicts Churn"


@pytest.mark.parametrize("show_rows", [False, True])
def test_only_the_labels_have_ids_and_rare_levels_are_shown_on_request(tmp_path, show_rows):
    table = shop_table(300).assign(note=["ann@shop.example"] * 4 + ["none", "late"] * 148)
    options = {"describe": ["note"], "where": "age > 28", "show_rows": show_rows}
    table.loc[:3, "age"] = 50
    found = segment(table, k=2, **options)
    export = saved(found, tmp_path)
    text = "".join(all_text((export / f"segments.{end}").read_bytes()) for end in ("xlsx", "pptx"))
    assert ("ann@shop" in text) == show_rows
    assert not any(f">{name}<" in text for name in table["customer_id"])
    labels = pd.read_csv(export / "labels.csv").iloc[:, 1]
    assert (labels == -1).tolist() == (table["age"] <= 28).tolist()
    with closing(sqlite3.connect(":memory:")) as database:
        table.to_sql("shop", database, index_label="place")
        for rule in pd.read_csv(export / "rules.csv").itertuples():
            rows = database.execute(f"SELECT place FROM shop WHERE {rule.sql} ORDER BY place")
            assert [place for (place,) in rows] == labels.index[labels == rule.cluster].tolist()


@pytest.mark.parametrize("own", [[3, 7], ["young", "old"]])
def test_explained_labels_are_exported_as_they_were_given(tmp_path, own):
    table = shop_table(200)
    given = np.array(own)[(table["age"] > 40) * 1]
    export = saved(explain(table, given, max_rules=2), tmp_path)
    assert pd.read_csv(export / "labels.csv").iloc[:, 1].tolist() == given.tolist()
    assert set(pd.read_csv(export / "rules.csv")["cluster"]) == set(own)


@pytest.mark.parametrize("rows", [3, 7])
def test_a_table_too_small_for_aggregates_gets_a_deck_without_its_values(tmp_path, rows):
    export = saved(segment(shop_table(rows).assign(age=1234.5 + np.arange(rows)), k=2), tmp_path)
    assert "Segments of" in words(Presentation(export / "segments.pptx").slides[0])
    ages = pd.read_excel(export / "segments.xlsx", "Crosstab", engine="openpyxl")
    bases, means = (ages[ages["Column"] == "age"].iloc[row, 2:5] for row in (0, 1))
    assert means.isna().tolist() == (bases < 5).tolist()
