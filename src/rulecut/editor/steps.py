"""What the page can ask for. Each step gives the next run, and a sentence for the history."""

from collections.abc import Callable, Sequence
from typing import Any

from rulecut.cluster.editing.history import BadEdit
from rulecut.cluster.methods import lead, selectable, yardsticks
from rulecut.core.errors import RulecutError
from rulecut.core.phrases import counted, listing
from rulecut.data.names import by_column, find_name, find_names
from rulecut.pipeline.config import changed
from rulecut.pipeline.run import Run
from rulecut.pipeline.starting import restarted
from rulecut.pipeline.steering import with_edits, with_k, with_rank

Taken = tuple[Run, str]

ROLES = {
    "active": "Can form segments",
    "describe": "Only describes",
    "ignore": "Left out",
    "weight": "Weights the rows",
    "rules_only": "In rules, not compared",
    "inertia_only": "Compared, not in rules",
}
KINDS = {
    "numeric": "Number",
    "nominal": "Category",
    "ordinal": "Ordered category",
    "date": "Date",
    "id": "Id",
    "text": "Free text",
}
_LISTS = ("use", "ignore", "describe", "inertia_only", "rules_only")
_ANEW: dict[str, Any] = {"candidate": 0, "basis": [], "k": None, "edits": []}


def edit(run: Run, edit: dict[str, Any]) -> Taken:
    try:
        later = with_edits(run, [*run.spec.edits, edit])
    except BadEdit as error:
        raise RulecutError(error.reason) from None
    return later, later.records("edits")[-1]["text"]


def rename(run: Run, segment: Any, name: str) -> Taken:
    return edit(run, {"rename": {segment: name}})


def ask(run: Run, question: int, at: Any) -> Taken:
    return edit(run, {"ask": question, "at": at})


def split(run: Run, segment: Any, column: str, at: str = "") -> Taken:
    return edit(run, {"split": segment, "column": column} | ({"at": at} if at.strip() else {}))


def k(run: Run, k: int) -> Taken:
    return with_k(run, k), f"Asked for {counted(k, 'segment')}."


def candidate(run: Run, rank: int) -> Taken:
    later = with_rank(run, rank)
    return later, f"Took the candidate “{run['candidates'].data['title'][rank]}”."


def basis(run: Run, columns: Sequence[str]) -> Taken:
    if not columns:
        raise RulecutError("Tick at least one column.")
    spec = changed(run.spec, basis=columns, k=run.spec.k or run.k, edits=[])
    return run.under(spec), f"Compared the rows on {listing(columns, 4)}."


def target(run: Run, column: str) -> Taken:
    text = f"Aimed the segments at {column}." if column else "Dropped the target."
    return _restarted(run, **_ANEW, **_aiming(column)), text


def where(run: Run, condition: str) -> Taken:
    condition = condition.strip()
    text = f"Kept only the rows where {condition}." if condition else "Took all the rows."
    return _restarted(run, **_tied(run), where=condition or None), text


def per(run: Run, column: str) -> Taken:
    text = f"Rolled the rows up to one for each {column}." if column else "Dropped the roll-up."
    own: dict[str, Any] = {"per": column or None, "as_of": None, "where": None}
    return _restarted(run, **_ANEW, **_aiming(""), **own), text


def role(run: Run, column: str, role: str) -> Taken:
    names, recipe = [each.name for each in run.columns], dict(run.spec.recipe)
    column, title = find_name(column, names, "column"), ROLES[role]
    for key in recipe.keys() & _LISTS:
        listed = [recipe[key]] if isinstance(recipe[key], str) else recipe[key] or ()
        named = (name for each in listed for name in find_names(each, names, key))
        recipe[key] = [name for name in named if name != column]
    for key in ("weight", "class_column", "id"):
        if recipe.get(key) == column:
            del recipe[key]
    if role == "weight":
        recipe["weight"] = column
    elif role != "active":
        recipe[role] = [*recipe.get(role, ()), column]
    elif run.spec.recipe.get("use"):
        recipe["use"].append(column)
    own, counts = _tied(run), role in ("active", "inertia_only")
    if own["basis"]:
        own["basis"] = [name for name in own["basis"] if name != column] + [column] * counts
    own["insist"] = [name for name in run.spec.insist if name != column] + [column] * counts
    later = _restarted(run, {key: value for key, value in recipe.items() if value != []}, **own)
    if (now := next(each for each in later.columns if each.name == column)).role != role:
        raise RulecutError(f"{column} cannot take that role ({now.reason}). Change its kind first.")
    return later, f"Gave {column} the role “{title}”."


def kind(run: Run, column: str, kind: str) -> Taken:
    recipe = _for_column(run, column, kinds=kind, orders=None)
    return _restarted(run, recipe, **_tied(run)), f"Gave {column} the kind “{KINDS[kind]}”."


def order(run: Run, column: str, levels: str) -> Taken:
    """``levels`` has one on each line, from the lowest."""
    listed = [line.strip() for line in levels.splitlines() if line.strip()]
    recipe = _for_column(run, column, kinds=None, orders=listed)
    return _restarted(run, recipe, **_tied(run)), f"Ordered {column}: {listing(listed, 5)}."


STEPS: dict[str, Callable[..., Taken]] = {
    step.__name__: step
    for step in (
        edit,
        rename,
        ask,
        split,
        k,
        candidate,
        basis,
        target,
        where,
        per,
        role,
        kind,
        order,
    )
}


def _aiming(target: str) -> dict[str, Any]:
    rules = [] if target else [lead(selectable())]
    return {"target": target or None, "methods": [*rules, *yardsticks()]}


def _tied(run: Run) -> dict[str, Any]:
    """A candidate that was chosen is known by its columns, since the offer is about to change."""
    if run.spec.candidate and not run.spec.target:
        own = run.spec.basis or run.preparation.basis
        return {"candidate": 0, "basis": list(own), "k": run.spec.k or run.k}
    return {"basis": list(run.spec.basis)}


def _for_column(run: Run, column: str, **values: Any) -> dict[str, Any]:
    """The reader's options, with one column's entry in some of them set, or dropped by None."""
    recipe, names = dict(run.spec.recipe), [each.name for each in run.columns]
    for key, value in values.items():
        given = dict(recipe.pop(key, None) or {})
        others = {"*": given.pop("*")} if "*" in given else {}
        own = others | by_column(given, names, key) | {column: value}
        if own := {name: each for name, each in own.items() if each is not None}:
            recipe[key] = own
    return recipe


def _restarted(run: Run, recipe: dict[str, Any] | None = None, **settings: Any) -> Run:
    if recipe is not None:
        entry = run.spec.config()["catalogue"][run.name]
        place = {key: entry[key] for key in entry if key not in run.spec.recipe}
        settings["catalogue"] = {run.name: place | recipe}
    return restarted(run, changed(run.spec, **settings))
