"""Trees that roll up a log, each with the log as a database might store it."""

from dataclasses import replace
from functools import cache, partial

import pandas as pd
from tree.logs import shop_log
from tree.sql.cases import arrow, as_text, asking, read

from rulecut import read_table
from rulecut.data.table import as_table
from rulecut.tree.questions import Question
from rulecut.tree.rollup import plan_rollup


def check_log(engine, tree, stored, labels):
    engine.load(stored)
    found = engine.run(tree.to_query("t", engine.dialect))
    assert len(found) == len(labels) and labels.nunique() > 4
    assert {id: -1 if label is None else label for id, label in found} == labels.to_dict()


def on_every_measure(typed, per, **options):
    """A tree that asks about each measure, at a threshold that is some customer's own value."""
    rollup = plan_rollup(typed, per, **options)
    frame = rollup.apply([typed])
    questions = [
        Question(column, codes=frozenset([0]))
        if column.is_categorical
        else Question(column, float(frame[column.name].quantile(0.1, interpolation="lower")))
        for column in as_table(frame).columns
        if column.is_categorical or frame[column.name].quantile(0.3) > frame[column.name].min()
    ]
    questions += [Question(c, 0.0) for c in as_table(frame).numeric if c.name == "Returned %"]
    return replace(asking(*questions), rollup=rollup)


def shop(stored="typed", drop=(), **options):
    log = shop_log(customers=150).drop(columns=list(drop))
    if stored == "numbered":
        log["customer"] = pd.to_numeric(log.customer.str[1:]).astype("Int64")
    elif stored == "text":
        log["customer"] = log.customer.str.replace("c1", "C0")  # Ids that differ only in case.
        log["day"], log["price"] = log.day.dt.strftime("%d/%m/%Y"), log.price.map("${}".format)
    text = log.to_csv(index=False)
    tree = on_every_measure(read(text, kinds={"customer": "id"}), "customer", **options)
    log.loc[log.age % 9 == 0, "club"] = "never seen"
    raw = as_text(log.to_csv(index=False)) if stored == "text" else log
    return tree, arrow(raw), tree.predict(raw)


LOGS = {
    name: cache(partial(shop, **options))
    for name, options in {
        "typed": {},
        "text": {"stored": "text"},
        "numbered": {"stored": "numbered"},
        "no-order": {"drop": ["order"]},
        "no-order-or-day": {"drop": ["order", "day"]},
        "filtered": {"as_of": "2023-10-15", "where": "kind != Books and Orders >= 2"},
    }.items()
}


@cache
def superstore(real_data):
    path = real_data / "tables" / "superstore.csv"
    tree = on_every_measure(read_table(path), "Customer ID")
    raw = pd.read_csv(path, encoding_errors="replace")[[column.name for column in tree.needs]]
    return tree, arrow(raw), tree.predict(raw)
