"""A decision about columns, as data with one wording."""

import inspect
import json
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import wraps
from typing import Any, ParamSpec

from rulecut.core.options import option

P = ParamSpec("P")


@dataclass(frozen=True)
class Decision:
    """One thing that was done to some columns. Those of format 2 have no code and no values."""

    step: str
    """A word for the kind of decision, such as ``logarithm``."""
    columns: tuple[str, ...]
    action: str
    reason: str
    override: str
    code: str = ""
    """The name of the function in `rulecut.prepare.notices` that words it."""
    values: dict[str, Any] = field(default_factory=dict)
    urgent: bool = False
    """Whether the user may have to act on it."""

    def __str__(self) -> str:
        return f"{self.action} {self.reason} {self.override}".strip()

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> "Decision":
        return cls(**{**data, "columns": tuple(data["columns"])})


def decision(
    step: str, *, urgent: bool = False
) -> Callable[[Callable[P, tuple[str, ...]]], Callable[P, Decision]]:
    """Declare a decision by the function that words it, as `rulecut.core.notices.notice` does.

    It returns the action and the reason, and a third sentence if it has an override of its own.
    """

    def declare(wording: Callable[P, tuple[str, ...]]) -> Callable[P, Decision]:
        @wraps(wording)
        def worded(*args: P.args, **kwargs: P.kwargs) -> Decision:
            values = dict(inspect.signature(wording).bind(*args, **kwargs).arguments)
            columns = tuple([values.pop("column")] if "column" in values else values.pop("columns"))
            action, reason, override = (*wording(*args, **kwargs), "")[:3]
            values = json.loads(json.dumps(values))
            code = wording.__name__
            return Decision(step, columns, action, reason, override, code, values, urgent)

        return worded

    return declare


def override(keyword: str, names: Sequence[str], everyone: Sequence[str]) -> str:
    """How to prevent a decision about ``names``, with ``q*`` for q1, q2 and q3 if that is safe."""
    shorter = {name: name for name in names}
    for stem in {name.rstrip("0123456789") for name in names}:
        alike = [name for name in everyone if name.startswith(stem)]
        if len(alike) > 2 and set(alike) <= shorter.keys() and re.fullmatch(r"[\w .-]+", stem):
            shorter |= {name: min(shorter[name], f"{stem}*") for name in alike}
    shown = list(dict.fromkeys(shorter.values()))
    if len(shown) > 1 and len(",".join(shown)) > 200:
        return f"To prevent this, pass {option(keyword, shown[:1])} and likewise for the others."
    return f"To prevent this, pass {option(keyword, shown)}."
