"""The sets of columns that go together: communities in the graph of their relations."""

import numpy as np

from rulecut.prepare.names import theme_title
from rulecut.prepare.plan import Plan
from rulecut.prepare.preparation import Theme
from rulecut.prepare.relations import Relations


def find_themes(plan: Plan, relations: Relations) -> list[Theme]:
    counted = [i for i, name in enumerate(relations.names) if plan.columns[name].in_inertia]
    if len(counted) < 3:
        return []
    columns = [plan.columns[relations.names[i]] for i in counted]
    links = relations.closeness()[np.ix_(counted, counted)]
    themes = []
    for members in communities(links):
        own = links[np.ix_(members, members)]
        central = [members[i] for i in np.argsort(-own.sum(axis=1).round(9), kind="stable")]
        others = [column for i, column in enumerate(columns) if i not in members]
        title = theme_title([columns[i] for i in central], others)
        names = tuple(columns[i].name for i in members)
        themes.append(Theme(title, names, round(float(own.max(axis=1).mean()), 3)))
    return sorted(themes, key=lambda theme: -theme.strength * len(theme.columns))


def communities(links: np.ndarray) -> list[list[int]]:
    """Sets of two or more nodes, joined greedily by modularity (Clauset, Newman and Moore).

    The join that would put all the nodes in one set is never made.
    """
    if not links.any():
        return []
    between = links / links.sum()
    degrees, sets = between.sum(axis=1), [[i] for i in range(len(links))]
    for _ in range(len(links) - 2):
        gains = (between - np.outer(degrees, degrees)).round(12)
        np.fill_diagonal(gains, 0)
        a, b = divmod(int(gains.argmax()), len(links))
        if gains[a, b] <= 0:
            break
        between[a] += between[b]
        between[:, a] += between[:, b]
        degrees[a] += degrees[b]
        between[b] = between[:, b] = degrees[b] = 0
        sets[a], sets[b] = sets[a] + sets[b], []
    return [sorted(members) for members in sets if len(members) > 1]
