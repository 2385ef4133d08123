"""The clustering methods, each declared once. Everything else looks them up here.

A method is an entry of `METHODS` and a module with a function
``fit(space, ks, **options) -> Fit``. Declarations import nothing heavy: the module loads when the
method first runs.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from rulecut.cluster.methods.fit import Fit
    from rulecut.cluster.space.space import Space


@dataclass(frozen=True)
class Method:
    name: str
    """As configs, flags and files spell it."""
    title: str
    meaning: str
    """One sentence for a reader who does not know the method."""
    module: str = ""
    rules: bool = False
    """Whether it gives rule trees. Its ``fit`` then also takes ``min_cluster_size``."""
    options: tuple[str, ...] = ()
    """The keys of the config's section ``name`` that ``fit`` takes."""
    seeded: bool = False
    """Whether ``fit`` takes a ``seed``."""
    after: str | None = None
    """The method whose `Fit` it takes as ``start``."""
    kinds: tuple[str, ...] = ()
    """What it gives beside labels and trees."""
    key: str = ""
    """The config key that asks for it, if a stage of its own makes it, for one K."""
    yardstick: bool = False
    """Whether `segment` runs it, to show what rules cost."""
    megabytes: float = 60
    """Its memory for a million cells of the table."""
    minutes: float = 1
    """Its time for a million cells."""

    @property
    def selectable(self) -> bool:
        """Whether the config's ``methods`` may list it."""
        return not self.key

    @property
    def hierarchy(self) -> bool:
        return "hierarchy" in self.kinds

    def __str__(self) -> str:
        return self.title

    def fit(self, space: "Space", ks: list[int], **options: Any) -> "Fit":
        return import_module(self.module).fit(space, ks, **options)


METHODS: dict[str, Method] = {}
"""In the order of display. Among methods that give rules, a later one is shown first."""


def register(method: Method) -> None:
    METHODS[method.name] = method


def selectable() -> list[str]:
    return [name for name, method in METHODS.items() if method.selectable]


def with_rules(names: Iterable[str]) -> list[str]:
    """Those of the methods that give rule trees."""
    return [name for name in names if METHODS[name].rules]


def yardsticks() -> list[str]:
    return [name for name, method in METHODS.items() if method.yardstick]


def lead(names: Iterable[str]) -> str:
    """The method to show first: one that gives rules if there is one, and the last of several."""
    wanted = set(names)
    ordered = [name for name in METHODS if name in wanted]
    return (with_rules(ordered) or ordered[:1])[-1]


for _method in (
    Method(
        "divclus",
        "DIVCLUS-T",
        "It splits one segment at a time, with the yes-or-no question that helps most.",
        "rulecut.cluster.methods.divclus",
        rules=True,
        megabytes=40,
        minutes=0.05,
    ),
    Method(
        "search",
        "Tree search",
        "It tries many sets of yes-or-no questions, and keeps the best set for each number of "
        "segments.",
        "rulecut.cluster.methods.search",
        rules=True,
        options=("effort", "max_depth", "max_rows"),
        seeded=True,
        megabytes=80,
        minutes=0.5,
    ),
    Method(
        "ward",
        "Ward",
        "It joins the two most alike groups of rows, again and again. It gives no rules.",
        "rulecut.cluster.methods.ward",
        options=("max_rows",),
        kinds=("hierarchy",),
        minutes=0.5,
    ),
    Method(
        "ward_kmeans",
        "Ward + k-means",
        "It starts from Ward's segments, and moves each row to the segment whose average is "
        "nearest. It gives no rules.",
        "rulecut.cluster.methods.ward_kmeans",
        after="ward",
    ),
    Method(
        "kmeans",
        "k-means",
        "It puts each row in the segment whose average is nearest, and keeps the best of several "
        "random starts. It gives no rules.",
        "rulecut.cluster.methods.kmeans",
        options=("starts", "max_rows"),
        seeded=True,
        yardstick=True,
    ),
    Method(
        "explain",
        "Rules for your labels",
        "It finds yes-or-no questions that give the labels which you already have.",
        rules=True,
        kinds=("fidelity", "fidelity_curve", "clauses"),
        key="explain",
    ),
    Method(
        "aimed",
        "Segments aimed at your target",
        "It finds yes-or-no questions that part the rows by the outcome which you named.",
        rules=True,
        key="target",
    ),
    Method(
        "edited",
        "Your edited segments",
        "These are the segments as you changed them, measured again on the rows.",
        rules=True,
        kinds=("edits",),
        key="edits",
    ),
):
    register(_method)
