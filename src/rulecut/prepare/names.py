"""What the names of columns say, and readable names for sets of them."""

import re
from collections import Counter
from collections.abc import Sequence
from textwrap import shorten

from rulecut.core.phrases import counted, joined

_FILLERS = {
    *("the", "you", "your", "are", "was", "were", "have", "has", "had", "does", "did", "and"),
    *("for", "with", "that", "this", "from", "how", "what", "which", "who", "would", "should"),
    *("any", "all", "ever", "not", "please", "following", "mean", "item", "question", "var"),
    *("column", "total", "avg", "num", "number", "per", "etc", "more"),
    *("do", "is", "it", "in", "to", "of", "on", "or", "be", "an", "if", "up", "as", "by"),
    *("when", "whether", "general", "generally", "speaking", "consider", "yourself", "someone"),
}


def words(name: str) -> list[str]:
    """``TotalCharges`` and ``total_charges`` as "total" and "charges"."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)
    return re.findall(r"[^\W\d_]+|\d+", spaced.casefold())


def natural(name: str) -> tuple[str, str]:
    """A key that sorts q2 before q10."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(9), name.casefold()), name


def battery(name: str) -> str:
    """What the items of one question share: ``Q2`` of ``Q2_4``, and ``Rate`` of ``Rate [bus]``."""
    match = re.fullmatch(r"(.*?\S)(?: - .+|: .+| ?\[.+\]|[\W_]*(?<!\d)\d+)", name)
    return match[1] if match else ""


def own_parts(names: Sequence[str]) -> dict[str, str]:
    """Each name, and a long one without the first and last words that two others have too.

    Examples
    --------
    >>> asked = [f"How well do you like {x} as a dish?" for x in ("rice", "a stew", "fish")]
    >>> list(own_parts([*asked, "Age"]).values())
    ['rice?', 'a stew?', 'fish?', 'Age']
    """
    parts = {name: name.rstrip("?.: ").split() if len(name) > 24 else [] for name in names}
    for _ in ("first", "last"):
        starts = Counter(tuple(own[:n]) for own in parts.values() for n in range(2, len(own)))
        for name, own in parts.items():
            shared = max((n for n in range(len(own)) if starts[tuple(own[:n])] > 2), default=0)
            while shared and shared < len(own) - 1 and own[shared].casefold() in {"the", "of", "-"}:
                shared += 1
            parts[name] = own[shared:][::-1]
    return {
        name: " ".join(own).strip("[]") + "?" * name.endswith("?")
        if 0 < len(own) < len(name.split())
        else name
        for name, own in parts.items()
    }


def scale_name(items: Sequence[str], others: Sequence[str]) -> str:
    """``price mean`` for price_1 and price_2. The most typical item comes first.

    Examples
    --------
    >>> scale_name(["q2", "q1"], ["q3"]), scale_name(["A2", "A1"], ["C1"])
    ('mean of q1 q2', 'A mean')
    """
    shared = _shared(items, others, 0.6 * len(items))
    if shared and len(shared) <= 30:
        return f"{shared} mean"
    if len(" ".join(items)) <= 24 and all(len(item) <= 5 and " " not in item for item in items):
        return f"mean of {' '.join(sorted(items, key=natural))}"
    own = own_parts([*items, *others])
    return f"{'/'.join(_short(own[item]) for item in items[:2])} mean"


def theme_title(members: Sequence[str], own: Sequence[str], others: Sequence[str]) -> str:
    """The most central member comes first. ``own`` are the user's columns behind the members.

    Examples
    --------
    >>> theme_title(["Income", "Spending_Score"], ["Income", "Spending_Score"], ["Age"])
    'Income and Spending Score'
    >>> items = ["Q2_1", "Q2_2", "Q2_3", "Q2_4"]
    >>> theme_title(items, items, ["Q3_1"])
    'Q2 (4 columns)'
    """
    parts = own_parts([*own, *others])
    names = [_short(parts.get(name, name)) for name in members]
    if len(names) == 2 or (len(names) == 3 and len("".join(names)) <= 45):
        title = joined(names)
    elif shared := _shared(own, others, 0.7 * len(own)):
        title = f"{shared} ({counted(len(own), 'column')})"
    else:
        title = f"{names[0]}, {names[1]} and {len(names) - 2} more"
    title = re.sub(r"(?<=[^\W\d])_", " ", title)
    return title[0].upper() + title[1:] if title[:2].islower() else title


def _shared(names: Sequence[str], others: Sequence[str], least: float) -> str:
    """A battery, or else words, that at least so many of the names have, and few others."""
    stem, times = Counter(map(battery, names)).most_common(1)[0]
    outside = sum(battery(name) == stem for name in others)
    telling = set(words(stem)) - _FILLERS - {"q", "v", "x"}
    if telling and len(stem) <= 60 and times >= least and 2 * outside < times:
        return stem
    inside, elsewhere = ([name.casefold() for name in each] for each in (names, others))
    shared = [
        word
        for word in dict.fromkeys(word for name in names for word in _content(name))
        if sum(word in name for name in inside)
        >= max(least, 1 + 2 * sum(word in name for name in elsewhere))
    ]
    return " ".join(shared[:3])


def _content(name: str) -> list[str]:
    return [
        word for word in words(name) if word not in _FILLERS and len(word) > 3 and word.isalpha()
    ]


def _short(name: str, width: int = 30) -> str:
    """A battery's item without the question, and a question by its end, which names its subject."""
    if len(name) <= width and not name.endswith("?"):
        return name
    if (stem := battery(name)) and len(rest := name[len(stem) :].strip(" -:[]")) > 2:
        name = rest
    elif "?" in name:
        tail = name[: name.rindex("?")].split()
        while len(tail) > 1 and (
            len(" ".join(tail)) > width or tail[0].casefold() in {"a", *_FILLERS}
        ):
            del tail[0]
        name = " ".join(tail) or name
    short = shorten(name, width + 2, placeholder="…")
    return short if len(short) > 1 else name[:width] + "…"
