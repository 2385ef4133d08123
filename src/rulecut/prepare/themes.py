"""The sets of columns that go together: communities in the graph of their relations."""

from collections import defaultdict

import numpy as np

from rulecut.data.columns import Column, level_key
from rulecut.data.derived import source_columns
from rulecut.prepare.draft import Draft
from rulecut.prepare.names import battery, theme_title
from rulecut.prepare.preparation import Theme
from rulecut.prepare.relations import Relations

_LARGEST = 8
"""A theme of more columns is divided again, where it has parts."""


def find_themes(draft: Draft, relations: Relations) -> list[Theme]:
    counted = [i for i, name in enumerate(relations.names) if draft.columns[name].in_inertia]
    if len(counted) < 3:
        return []
    columns = [draft.columns[relations.names[i]] for i in counted]
    links = relations.closeness()[np.ix_(counted, counted)].round(9)
    # The power lets a few close relations outweigh many faint ones.
    sets = [_core(links, members) for members in _divided(links**1.5, np.arange(len(links)))]
    for block in _blocks(columns):
        if all(len(np.intersect1d(block, s)) < 0.6 * len(np.union1d(block, s)) for s in sets):
            sets.append(block)
    roots = np.sqrt([column.weight for column in columns])
    shared = np.sqrt(links) * np.outer(roots, roots)
    sizes = [np.linalg.eigvalsh(shared[np.ix_(s, s)])[-1].round(6) for s in sets]
    ranked = np.argsort(np.negative(sizes), kind="stable")
    return [_theme(columns, links, sets[i]) for i in ranked if sizes[i] > 0]


def _theme(columns: list[Column], links: np.ndarray, members: np.ndarray) -> Theme:
    own = links[np.ix_(members, members)]
    central = [columns[i] for i in members[np.argsort(-own.sum(axis=1).round(6), kind="stable")]]
    others = [column for i, column in enumerate(columns) if i not in members]
    title = theme_title(
        [_subject(column) for column in central],
        *([source.title for source in source_columns(each)] for each in (central, others)),
    )
    names = tuple(columns[i].name for i in members)
    return Theme(title, names, round(float(own.max(axis=1).mean()), 3))


def _core(links: np.ndarray, members: np.ndarray) -> np.ndarray:
    """Without the columns that hang on by a thread, which would only blur the theme."""
    closest = links[np.ix_(members, members)].max(axis=1)
    return members[closest >= np.median(closest) / 5]


def _blocks(columns: list[Column]) -> list[np.ndarray]:
    """The questionnaire's own blocks: items of one battery, or with the same answers in words."""
    blocks = defaultdict(list)
    for i, column in enumerate(columns):
        item = source_columns([column])[0]
        worded = item.kind == "ordinal" and item.has_text_levels and len(item.levels) > 2
        stem = battery(item.name)
        if key := stem if len(stem) > 1 else worded and level_key(item.levels[-1]):
            blocks[key].append(i)
    return [np.array(block) for block in blocks.values() if 3 < len(block) < len(columns)]


def _subject(column: Column) -> str:
    """A scale goes by its first item, unless its items share a name."""
    if column.derived and column.derived.how == "mean":
        subject = column.title.removesuffix(" mean").split("/")[0]
        return subject if len(subject) > 2 else column.title
    return column.title


def _divided(links: np.ndarray, nodes: np.ndarray) -> list[np.ndarray]:
    own = links[np.ix_(nodes, nodes)]
    labels = communities(own)
    if len(nodes) < len(links) and modularity(own, labels) < 0.15:
        return [nodes]
    labels = _rehomed(own, labels)
    parts = [nodes[labels == label] for label in np.flatnonzero(np.bincount(labels) > 1)]
    return [
        theme
        for part in parts
        for theme in (_divided(links, part) if len(part) > _LARGEST else [part])
    ]


def _rehomed(links: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Modularity may make a hub lead weak columns, though it is a full member of a closer set."""
    members = labels[:, None] == np.unique(labels)
    means = links @ members / np.maximum(members.sum(axis=0) - members, 1)
    within = np.sum(means * members, axis=0) / members.sum(axis=0)
    best = np.where(members.sum(axis=0) > 2, means, 0).argmax(axis=1)
    moves = means[np.arange(len(links)), best] > np.maximum(2 * means[members], within[best] * 0.75)
    moved = np.where(moves, np.unique(labels)[best], labels)
    return moved if len(set(moved)) > 1 else labels


def modularity(links: np.ndarray, labels: np.ndarray) -> float:
    """The share of the links that lies within communities, less what chance would put there."""
    return float(_excess(links)[labels[:, None] == labels].sum())


def communities(links: np.ndarray) -> np.ndarray:
    """Each node's community, by greedy joins (Clauset, Newman and Moore) and then single moves.

    No join or move puts all the nodes in one.
    """
    excess, labels = _excess(links), np.arange(len(links))
    np.fill_diagonal(excess, 0)
    gains = excess.copy()
    for _ in range(len(links) - 2):
        a, b = divmod(int(gains.round(12).argmax()), len(links))
        if gains[a, b] <= 1e-12:
            break
        gains[a] = gains[:, a] = gains[a] + gains[b]
        gains[b] = gains[:, b] = gains[a, a] = 0
        labels[labels == b] = a
    moved = True
    while moved:
        moved = False
        for node in range(len(links)):
            pulls = np.bincount(labels, excess[node]).round(12)
            best = int(pulls.argmax())
            if pulls[best] > pulls[labels[node]] and np.sum(labels != best) > 1:
                labels[node], moved = best, True
    return labels


def _excess(links: np.ndarray) -> np.ndarray:
    shares = links / (links.sum() or 1)
    return shares - np.outer(*[shares.sum(axis=1)] * 2)
