"""Where a folder keeps the rules that its edits gave, and how format 2 kept them."""

import json

from rulecut.core import store
from rulecut.core.errors import RulecutError
from rulecut.pipeline import kinds
from rulecut.pipeline.kinds import Frame, Stored
from rulecut.pipeline.layout import Layout
from rulecut.pipeline.spec import Spec
from rulecut.tree.format import as_json
from rulecut.tree.storage import load_trees, tree_for


def kept_history(layout: Layout, name: str) -> Frame | None:
    """The last ``edits`` that a run made, or the copy that outlasts a workflow's failed job."""
    for path in (layout.dataset(name, "edits"), layout.dataset(name, "history")):
        if path.is_file():
            edits = kinds.load("edits", path)
            return edits if "history" in edits.details else _of_format_2(layout, name, edits)
    return None


def _of_format_2(layout: Layout, name: str, edits: Frame) -> Frame | None:
    """It has the edited tree, and the first one unless a rerun has found other rules since."""
    from rulecut.cluster.editing.history import spelled  # This loads numba.
    from rulecut.pipeline.config import spec_of

    try:
        config = json.loads(layout.top("record").read_text(encoding="utf-8"))["config"]
        (last,) = load_trees(layout.dataset(name, "trees", "edited")).values()
    except (OSError, ValueError, KeyError, RulecutError):
        return None
    if name not in config["datasets"] or not (spec := spec_of(config, name)).edits or not spec.k:
        return None
    first = tree_for(load_trees(layout.dataset(name, "trees", spec.base)), spec.k)
    began = config["catalogue"][name].get("edited_rules", config.get("edited_rules"))
    known = not began or began == first.rules(sizes=False)
    costs = store.as_arrow(edits.data.drop(columns="edit")).to_pylist()
    steps = [[spelled(edit), None, cost] for edit, cost in zip(spec.edits, costs, strict=False)]
    steps[-1][1] = as_json(last)
    history = {"steps": [["", as_json(first) if known else None, {}], *steps], "measured_in": ""}
    return Stored(edits.data, {"history": history})


def keep_history(layout: Layout, spec: Spec, edits: Frame | None = None) -> None:
    """Before a workflow runs, since Snakemake deletes a job's outputs before the job starts."""
    own, copy = (layout.dataset(spec.name, kind) for kind in ("edits", "history"))
    if spec.edits and (kept := edits or kept_history(layout, spec.name)):
        kinds.save("edits", copy, kept)
    for path in [own] * bool(edits) if spec.edits else (own, copy):
        if store.kind_of(path) == "edits":
            path.unlink()
