"""Seeded logs of orders, and their roll-up done line by line. Imports nothing from rulecut."""

from collections import defaultdict
from fractions import Fraction

import numpy as np
import pandas as pd

KINDS = ["Books", "Garden", "Toys & 'games'"]


def shop_log(seed=0, customers=60, start="2023-01-01"):
    """Orders of several lines, with returns, a fee for each order, and lines without an id."""
    rng, lines = np.random.default_rng(seed), []
    prices = np.random.default_rng(0).integers(150, 9000, 30) / 100
    for customer in range(customers):
        club, age = rng.choice(["gold", "plain", "none yet"]), rng.integers(18, 80)
        for _ in range(rng.integers(1, 7)):
            day = pd.Timestamp(start) + pd.Timedelta(days=int(rng.integers(365)))
            order, fee = f"A{len(lines):05}", rng.choice([0, 2.95, 4.5])
            sign = -1 if rng.random() < 0.1 else 1
            for product in rng.integers(30, size=rng.integers(1, 5)):
                pieces = sign * rng.geometric(0.5)
                line = (order, day, f"P{product}", KINDS[product % 3], pieces, prices[product])
                lines.append((f"c{customer:03}", *line, fee, club, age, 40_001 + 7 * customer))
    names = "customer order day product kind quantity price fee club age zip"
    log = pd.DataFrame(lines, columns=names.split())
    log.loc[log.index[5::97], "customer"] = None
    log.loc[log.index[7::89], "order"] = None
    return log.sample(frac=1, random_state=seed).reset_index(drop=True)


def by_hand(log, today=None):
    """The measures of `shop_log`, in exact arithmetic."""
    lines = defaultdict(list)
    for line in log.dropna(subset="customer").itertuples():
        lines[line.customer].append(line)
    today = today or log.dropna(subset="customer").day.max()
    return pd.DataFrame({id: _customer(lines[id], today) for id in sorted(lines)}).T


def _customer(lines, today):
    def worth(some):
        return sum(line.quantity * Fraction(str(line.price)) for line in some)

    def order(line):
        return line.day if pd.isna(line.order) else line.order

    def ratio(a, b):
        return float(a / b) if b else np.nan

    bought = [line for line in lines if line.quantity > 0]
    orders, days = set(map(order, bought)), [(today - line.day).days for line in bought]
    fees = defaultdict(list)
    for line in lines:
        fees[order(line)].append(Fraction(str(line.fee)))
    return {
        "Orders": len(orders),
        "Days since last order": min(days, default=np.nan),
        "Days since first order": max(days, default=np.nan),
        "Total spend": float(worth(lines)),
        "Spend per order": ratio(worth(bought), len(orders)),
        "Total quantity": sum(line.quantity for line in lines),
        "Total fee": float(sum(map(max, fees.values()))),
        "Returned %": ratio(100 * (worth(bought) - worth(lines)), worth(bought)),
        **{
            f"{kind} % of spend": ratio(
                100 * worth(line for line in bought if line.kind == kind), worth(bought)
            )
            for kind in KINDS
        },
        "Mean price": ratio(sum(Fraction(str(line.price)) for line in lines), len(lines)),
        "club": lines[0].club,
        "age": lines[0].age,
    }
