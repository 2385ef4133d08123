"""The user's options, matched to the columns of a table."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

from rulecut.core.errors import RulecutError
from rulecut.core.limits import MAX_LEVELS
from rulecut.core.options import option
from rulecut.core.phrases import listing
from rulecut.data.columns import Kind, Role
from rulecut.data.names import by_column, find_name, find_names, match_name
from rulecut.data.options import ColumnOptions
from rulecut.data.scales.vocabulary import Language
from rulecut.data.written.spelling import match_key

ROLE_OPTIONS: dict[Role, str] = {
    "weight": "weight",
    "class": "class_column",
    "describe": "describe",
    "inertia_only": "inertia_only",
    "rules_only": "rules_only",
    "ignore": "ignore",
}


@dataclass
class Request:
    """What the user asked for one column."""

    role: Role = "active"
    role_option: str = ""
    """The option that gave the column its role, if one did."""
    named: bool = False
    """Whether that option gave the column's own name, and not a pattern."""
    kind: Kind | None = None
    kind_option: str = "kinds"
    default_kind: Kind | None = None
    order: list[Any] | None = None
    bins: tuple[float, ...] | int | None = None
    missing: list[str] | None = None
    is_index: bool = False
    title: str = ""
    labels: Mapping[str, str] = field(default_factory=dict)
    """What the codebook calls each code."""
    scales: Sequence[Language] = ()

    @property
    def wanted(self) -> bool:
        """A column that the user named for a use is no id or free text."""
        return self.named and self.role != "ignore"

    @property
    def given(self) -> list[str]:
        """What the user decided, which nothing may decide otherwise."""
        decided = {
            "kind": self.kind or self.default_kind,
            "order": self.order,
            "role": self.role_option,
            "missing": self.missing is not None,
        }
        return [what for what, value in decided.items() if value]


def resolve(options: ColumnOptions, names: Sequence[str]) -> dict[str, Request]:
    """One request for each column. A column's own name outranks a pattern that matches it."""
    requests = {name: Request() for name in names}
    if options.id is not None and options.id is not False:
        requests[find_name(options.id, names, "id")].is_index = True
    _assign_roles(options, requests)
    for name, order in by_column(options.orders or {}, names, "orders").items():
        requests[name].order = _order(name, list(order))
    for name, bins in by_column(options.bins or {}, names, "bins").items():
        requests[name].bins = _bins(name, bins)
    missing, other_missing = _with_others(options.missing, names, "missing")
    kinds, other_kind = _with_others(options.kinds, names, "kinds")
    exact = {match_name(key, names) for key in options.kinds or ()}
    for name, request in requests.items():
        if (marks := missing.get(name, other_missing)) is not None:
            request.missing = [str(mark) for mark in marks if mark is not None]
        implied = request.is_index or request.role == "weight" or request.order or request.bins
        if name in exact or (name in kinds and not implied):
            request.kind = kinds[name]
        elif request.role not in ("ignore", "weight", "class"):
            request.default_kind = kinds.get(name, other_kind)
        _reconcile(name, request)
    return requests


def _assign_roles(options: ColumnOptions, requests: dict[str, Request]) -> None:
    names = list(requests)
    claims = [
        (match_name(item, names) is not None, item, role, keyword)
        for role, keyword in ROLE_OPTIONS.items()
        if (given := getattr(options, keyword)) is not None
        for item in ([find_name(given, names, keyword)] if isinstance(given, str) else given)
    ]
    used = {name for item in options.use or () for name in find_names(item, names, "use")}
    used_by_name = {match_name(item, names) for item in options.use or ()}
    for named, item, role, keyword in sorted(claims, key=lambda claim: not claim[0]):
        forming = role in ("inertia_only", "rules_only")
        for name in find_names(item, names, keyword):
            request, kept = requests[name], name in used_by_name and not forming
            if not named and (request.named or request.is_index or kept):
                continue
            if kept or request.role_option not in ("", keyword):
                raise _contradiction(name, option(request.role_option or "use"), option(keyword))
            request.role, request.role_option, request.named = role, keyword, named
    for name, request in requests.items():
        request.named = request.named or name in used_by_name
        if options.use is not None and not request.role_option:
            request.role, request.role_option = (
                ("active", "use") if name in used else ("ignore", "")
            )


def _reconcile(name: str, request: Request) -> None:
    """Fill in the kind that the other options imply, and refuse those that disagree."""
    demands: list[tuple[str, tuple[Kind, ...]]] = []
    if request.is_index:
        demands.append(("id", ("id",)))
    if request.role == "weight":
        demands.append(("weight", ("numeric",)))
    if request.order is not None:
        demands.append(("orders", ("ordinal",)))
    if request.bins is not None:
        demands.append(("bins", ("ordinal", "nominal")))
    if len(demands) > 1:
        raise _contradiction(name, option(demands[0][0]), option(demands[1][0]))
    origin = f"{option('kinds')} {request.kind}"
    for keyword, kinds in demands:
        if request.kind not in (None, *kinds):
            raise _contradiction(name, option(keyword), origin)
        default = request.default_kind if request.default_kind in kinds else None
        request.kind, origin = request.kind or default or kinds[0], option(keyword)
        request.kind_option = keyword
    if request.kind in ("id", "text") and request.wanted:
        raise _contradiction(name, origin, option(request.role_option))


def _contradiction(name: str, first: str, second: str) -> RulecutError:
    return RulecutError(f"Column {name!r} is given both {first} and {second}. Keep one of them.")


def _with_others(
    given: Mapping[str, Any] | None, names: Sequence[str], keyword: str
) -> tuple[dict[str, Any], Any]:
    """The values by column, and the one that ``*`` gives to the others."""
    entries = dict(given or {})
    others = entries.pop("*", None)
    return by_column(entries, names, keyword), others


def _order(name: str, order: list[Any]) -> list[Any]:
    if len(order) < 2 or len({match_key(level) for level in order}) < len(order):
        raise RulecutError(
            f"{option('orders')} for {name!r} takes two or more levels, each once, not "
            f"{listing(order)}."
        )
    return order


def _bins(name: str, bins: Sequence[float] | int) -> tuple[float, ...] | int:
    start = f"{option('bins')} for {name!r} takes"
    if isinstance(bins, int):
        if 2 <= bins <= MAX_LEVELS:
            return bins
        raise RulecutError(f"{start} from 2 to {MAX_LEVELS:,} bins, not {bins}.")
    if not bins or not all(map(math.isfinite, bins)) or any(a >= b for a, b in pairwise(bins)):
        raise RulecutError(
            f"{start} a count of bins or increasing edges, as in "
            f"{option('bins', {name: [10, 20]})}, not {bins!r}."
        )
    return tuple(bins)
