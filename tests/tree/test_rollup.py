"""A log's roll-up, against one that is worked out line by line."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from tree.logs import by_hand, shop_log

from rulecut import DivClus, RulecutError, load_tree, read_table, type_columns
from rulecut.core.notices import collect_notices
from rulecut.data.columns import declared_columns
from rulecut.tree.format import as_json
from rulecut.tree.rollup import looks_like_log, plan_rollup
from rulecut.tree.storage import from_json

LOG = shop_log()


def rolled(log=LOG, per="customer", read=None, **options):
    typed = type_columns(log, **read or {})
    rollup = plan_rollup(typed, per, **options)
    return rollup, rollup.apply([typed])


def fitted(log=LOG, k=6, **options):
    rollup, frame = rolled(log, **options)
    inside = frame[rollup.scope.holds(frame)] if rollup.scope else frame
    tree = DivClus(k).fit(inside).tree_
    return replace(tree, rollup=rollup, scope=rollup.scope)


def assert_same(frame, expected):
    assert sorted(frame) == sorted(expected) and list(frame.index) == list(expected.index)
    for name in frame:
        assert (
            frame[name].astype(object).fillna("-").tolist() == expected[name].fillna("-").tolist()
        )


def told(action):
    with collect_notices() as notices:
        action()
    return {notice.code: notice.values for notice in notices}


@pytest.mark.parametrize("seed", range(3))
def test_measures_are_exactly_those_worked_out_by_hand(seed):
    log = shop_log(seed)
    assert_same(rolled(log)[1], by_hand(log))


def test_batches_their_order_and_their_types_change_nothing():
    rollup, whole = rolled()
    text = LOG.astype(object).where(LOG.notna(), "").astype(str)
    batches = [(text if i % 2 else LOG)[i::7][::-1] for i in range(7)]
    pd.testing.assert_frame_equal(rollup.apply([LOG[:0], *batches]), whole, check_exact=True)


def test_the_columns_are_known_by_their_values_under_any_names():
    names = dict(zip(LOG, "qwertyuiopa", strict=True))
    rollup, frame = rolled(LOG.rename(columns=names), "q")
    assert (rollup.order, rollup.date) == ("w", "e")
    assert frame.to_numpy(str).tolist() == rolled()[1].to_numpy(str).tolist()


def test_the_date_is_found_where_most_customers_order_once():
    log = shop_log(customers=300).dropna()
    first = log.order == log.groupby("customer").order.transform("min")
    log = log[first | (log.customer < "c015")].assign(
        joined=lambda x: x.age * pd.Timedelta("9D") + pd.Timestamp("2015")
    )
    rollup, frame = rolled(log)
    assert rollup.date == "day" and "Days since joined" in frame


def test_a_fee_that_never_changes_is_added_up_and_a_rating_is_not():
    log = LOG.drop_duplicates("order").dropna()[["customer", "day", "age"]]
    log = log.assign(amount=log.pop("age") / 4, q7=np.arange(len(log)) % 5 + 1)
    frame, groups = rolled(log)[1], log.groupby("customer")
    assert frame["Total amount"].tolist() == groups.amount.sum().tolist()
    assert frame["Mean q7"].tolist() == pytest.approx(groups.q7.mean().tolist())


def test_a_line_s_own_total_is_not_multiplied_by_its_quantity():
    log = LOG.assign(price=(LOG.price * LOG.quantity).round(2))
    frame = rolled(log)[1]
    assert frame["Total price"].tolist() == by_hand(LOG)["Total spend"].tolist()


def test_returns_that_only_a_type_marks_lower_the_totals():
    typed = np.where(LOG.quantity < 0, "Refund", "Sale")
    assert_same(rolled(LOG.assign(quantity=LOG.quantity.abs(), type=typed))[1], by_hand(LOG))


def test_without_an_order_s_id_lines_of_one_moment_are_one_order():
    log = LOG[LOG.quantity > 0].drop(columns="order")
    assert rolled(log)[1]["Orders"].to_dict() == log.groupby("customer").day.nunique().to_dict()
    undated = rolled(log.drop(columns="day"))[1]
    assert undated["Orders"].to_dict() == log.groupby("customer").size().to_dict()
    assert not [name for name in undated if name.startswith("Days")]


def test_whole_numbers_as_ids_are_the_same_customers_in_any_type():
    log = LOG.assign(customer=pd.to_numeric(LOG.customer.str[1:]) + 100)
    rollup, frame = rolled(log)
    assert frame.index.tolist() == list(range(100, 160))
    pd.testing.assert_frame_equal(rollup.apply([log[:99].astype(str), log[99:]]), frame)


def test_a_later_log_counts_from_its_own_last_day_and_a_part_from_the_day_of_training():
    rollup, frame = rolled()
    tree = replace(DivClus(6).fit(frame[["Days since last order", "Orders"]]).tree_, rollup=rollup)
    labels = tree.predict(LOG)
    assert any("Days since" in rule for rule in tree.rules()) and labels.nunique() == 6
    assert tree.predict(LOG.assign(day=LOG.day + pd.Timedelta(days=31))).equals(labels)
    last = LOG.groupby("customer").day.max()
    gone = last.nsmallest(20).index.sort_values()
    assert tree.predict(LOG[LOG.customer.isin(gone)]).equals(labels[gone])
    month = LOG[LOG.day >= "2023-12-01"]
    assert told(lambda: tree.predict(month))["other_span"]["days"] <= 31


def test_a_day_that_is_set_leaves_out_later_lines_and_those_who_had_none_by_then():
    day = pd.Timestamp("2023-04-30")
    rollup, frame = rolled(as_of="2023-04-30")
    assert_same(frame[rollup.scope.holds(frame)], by_hand(LOG[LOG.day <= day], day))
    assert told(lambda: rollup.apply([LOG]))["counted_from"]["day"] == "2023-04-30"
    labels = fitted().on(day).predict(LOG)
    assert (labels == -1).tolist() == (LOG.groupby("customer").day.min() > day).tolist()


def test_one_stray_date_does_not_move_everybody_s_recency():
    log = LOG.copy()
    log.loc[0, "day"] = pd.Timestamp("2203-05-01")
    with pytest.raises(RulecutError, match=r"2203-05-01.*as_of='2023-12"):
        rolled()[0].apply([log])


def test_a_condition_selects_lines_and_customers():
    rollup, frame = rolled(where="day >= 2023-03 and Orders > 1 and (club = gold or age < 50)")
    expected = by_hand(LOG[LOG.day >= "2023-03-01"])
    expected = expected[(expected.Orders > 1) & ((expected.club == "gold") | (expected.age < 50))]
    assert_same(frame[rollup.scope.holds(frame)], expected)
    assert len(frame) == LOG.customer.nunique()


def test_describing_columns_and_a_target_form_no_other_measure():
    frame = rolled(read={"describe": ["kind", "club"]})[1]
    roles = {name: column.role for name, column in declared_columns(frame).items()}
    assert roles["club"] == roles["Books % of spend"] == "describe" != roles["Total spend"]
    log = LOG.assign(paid=(LOG.price * LOG.quantity).round(2)).drop(columns="price")
    rollup, frame = rolled(log, target="paid")
    assert [name for name in frame if "paid" in name.lower()] == [rollup.renamed["paid"]]
    late = np.where(LOG.index % 5 == 0, "late", "in time")
    rollup, frame = rolled(LOG.assign(sent=late), target="sent")
    assert rollup.renamed["sent"] == "sent late % of spend"


def test_a_customer_s_level_is_the_latest():
    rollup, _ = rolled()
    more = LOG[LOG.customer == "c001"][:1].assign(day=pd.Timestamp("2024-01-05"))
    for level, expected in [("gold", "gold"), ("plain", "plain"), ("never seen", "(other)")]:
        assert rollup.apply([LOG, more.assign(club=level)]).club["c001"] == expected


def test_a_tree_needs_only_the_columns_behind_its_rules_and_keeps_its_roll_up(tmp_path):
    tree = fitted(k=3, where="kind != Books")
    needs = [column.name for column in tree.needs]
    assert "zip" not in needs and len(needs) < len(tree.rollup.sources)
    tree.save(tmp_path / "tree.parquet")
    for again in (load_tree(tmp_path / "tree.parquet"), from_json(as_json(tree))):
        assert again == tree and again.predict(LOG[needs]).equals(tree.predict(LOG))
    assert "c001" not in str(as_json(tree))


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"per": "custmer"}, "Did you mean 'customer'"),
        ({"log": LOG.drop_duplicates("customer")}, "nothing to roll up"),
        ({"as_of": "31/12/2023"}, "a day such as 2024-03-31"),
        ({"as_of": "1999-01-01"}, "No line of the log has day ≤ 1999-01-01"),
        ({"as_of": "2024-01-01", "log": LOG.drop(columns="day")}, "needs a log that has a date"),
        ({"where": "kind = Books or Orders > 2"}, "both lines and customers"),
    ],
)
def test_what_cannot_be_rolled_up_is_refused(options, cause):
    with pytest.raises(RulecutError, match=cause):
        rolled(**options)


def test_a_log_is_recognised_and_a_table_of_customers_is_not():
    for log in (LOG, LOG.rename(columns=dict(zip(LOG, "qwertyuiopa", strict=True)))):
        notice = looks_like_log(type_columns(log))
        assert notice.columns == (log.columns[0],) and notice.values["customers"] == 60
    people = shop_log(customers=300).drop_duplicates("customer").dropna()
    people = people.drop(columns="order").rename(columns={"product": "account_manager_id"})
    assert looks_like_log(type_columns(people)) is None


def test_superstore(real_data):
    log = read_table(real_data / "tables" / "superstore.csv")
    assert "9,994 rows are 793 customers" in looks_like_log(log)
    frame = plan_rollup(log, "Customer ID").apply([log])
    assert not [said for said in frame.attrs["rulecut"]["notices"] if "City" in said]
    assert frame["Orders"].sum() == log["Order ID"].nunique()
    assert frame["Total Sales"].sum() == pytest.approx(log["Sales"].sum())
