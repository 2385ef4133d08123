"""The table of stages. Running in one process, what is out of date, saving, loading and the
workflow's files and resources all follow from it. It imports nothing heavy.

A stage's function is ``rulecut.pipeline.stages.<module>.<module>``. It takes its inputs and its
settings by name, and returns its outputs by kind.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

from rulecut.cluster.methods import METHODS, Method, selectable
from rulecut.pipeline.layout import PROFILES, Key
from rulecut.pipeline.spec import Config, Spec

Inputs = Mapping[str, Key | Sequence[Key] | None]
"""By the argument's name. Several files arrive as a dict, by the name of each."""

TABLE, PREPARATION, SPACE = Key("table"), Key("preparation"), Key("space")
CANDIDATES, EVIDENCE = Key("candidates"), Key("evidence")


class Cost(NamedTuple):
    """For a million cells of the table, a million labels of its rows, and a table of the run.

    `make bench ARGS=workflow` checks these against the measured peaks and times.
    """

    cell_megabytes: float = 0
    label_megabytes: float = 0
    cell_minutes: float = 0
    threaded: bool = False
    table_megabytes: float = 0
    table_minutes: float = 0


class Work(NamedTuple):
    """One job of a stage. ``part`` tells it from the stage's other jobs on that table."""

    inputs: Inputs
    outputs: Sequence[str | Key]
    settings: Config
    part: str = ""


class Stage(NamedTuple):
    name: str
    """Also that of its rule."""
    doing: str
    """For a line of progress."""
    cost: Cost
    work: Callable[[Spec], Iterator[Work]]
    module: str


@dataclass(frozen=True)
class Job:
    stage: Stage
    part: str
    inputs: Inputs
    outputs: tuple[Key, ...]
    settings: Config

    @property
    def needs(self) -> list[Key]:
        given = (each for each in self.inputs.values() if each)
        return [key for each in given for key in ([each] if isinstance(each, Key) else each)]


Declaration = Callable[[Spec], Iterator[Work]]

_DECLARED: list[Stage] = []


def stage(doing: str, cost: Cost) -> Callable[[Declaration], Declaration]:
    def declare(work: Declaration) -> Declaration:
        _DECLARED.append(Stage(work.__name__, doing, cost, work, work.__name__))
        return work

    return declare


def stages() -> dict[str, Stage]:
    """Each comes after those whose outputs it reads. Every method has one, after ``encode``."""
    place = [each.name for each in _DECLARED].index("encode") + 1
    fitting = [_fitting(METHODS[name]) for name in selectable()]
    return {each.name: each for each in (*_DECLARED[:place], *fitting, *_DECLARED[place:])}


def jobs(spec: Spec) -> list[Job]:
    return [
        Job(each, work.part, work.inputs, tuple(map(_key, work.outputs)), work.settings)
        for each in stages().values()
        for work in each.work(spec)
    ]


def outputs_of(method: str) -> list[Key]:
    declared = METHODS[method]
    own = [Key(kind, method) for kind in ("labels", "trees")[: 1 + declared.rules]]
    return own + [Key(kind) for kind in declared.kinds]


@stage("Reading the table", Cost(80, 0, 0.1))
def table(spec: Spec) -> Iterator[Work]:
    rows = _own(spec, "per", "as_of", "where", "target") | {"prepared": spec.prepared}
    rows["keep"] = [*spec.as_is, *spec.insist, *spec.column_weights] if spec.prepared else []
    rows["weighing"] = spec.prepared and spec.explain is None
    rows["screening"] = not spec.assign_by  # New rows will lack the answers.
    yield Work({}, [TABLE], {"recipe": spec.recipe, "file": spec.file_name, "rows": rows})


@stage("Looking for good segments", Cost(80, 25, 0.5, True))
def candidates(spec: Spec) -> Iterator[Work]:
    if spec.offers:
        # Once a basis is chosen, k is about the segments shown and no longer about the offer.
        k = spec.k if spec.target or not spec.basis else None
        settings = {"preparing": _preparing(spec), "ks": spec.ks, "k": k, "method": spec.base}
        settings |= {"options": spec.options(spec.base), "seed": spec.seed, "scale": spec.scale}
        yield Work({"table": TABLE}, [CANDIDATES], settings)


@stage("Preparing the columns", Cost(60, 0, 0.05, True))
def encode(spec: Spec) -> Iterator[Work]:
    settings = _own(spec, "scale", "candidate", "basis") | {"preparing": _preparing(spec)}
    inputs = {"table": TABLE, "candidates": CANDIDATES if spec.offers else None}
    yield Work(inputs, [PREPARATION, SPACE, "axes"], settings)


@cache
def _fitting(method: Method) -> Stage:
    def work(spec: Spec) -> Iterator[Work]:
        if method.name in _with_starts(spec.methods):
            offered = spec.offers and method.name == spec.base
            inputs = {
                "space": SPACE,
                "ids": TABLE,
                "start": Key("labels", method.after) if method.after else None,
                "candidates": CANDIDATES if offered else None,
                "preparation": PREPARATION if offered else None,
            }
            options = spec.options(method.name) | ({"seed": spec.seed} if method.seeded else {})
            settings = {"method": method.name, "ks": spec.ks, "options": options}
            yield Work(inputs, outputs_of(method.name), settings)

    cost = Cost(method.megabytes, 25, method.minutes, True)
    return Stage(method.name, f"Running {method}", cost, work, "fit")


@stage("Finding rules for the labels", Cost(120, 15, 2, True))
def explain(spec: Spec) -> Iterator[Work]:
    if spec.explain is not None:
        settings = {"max_rules": spec.explain.get("max_rules"), "seed": spec.seed}
        yield Work({"space": SPACE, "table": TABLE}, outputs_of("explain"), settings)


@stage("Aiming at the target", Cost(60, 15, 0.1))
def aim(spec: Spec) -> Iterator[Work]:
    if spec.target:
        inputs = {"space": SPACE, "table": TABLE, "candidates": CANDIDATES}
        yield Work(inputs, outputs_of("aimed"), _own(spec, "candidate"))


@stage("Applying the edits", Cost(120, 15, 0.5, True))
def edit(spec: Spec) -> Iterator[Work]:
    if spec.edits:
        inputs = {"space": SPACE, "table": TABLE, "trees": Key("trees", spec.base)}
        settings = _own(spec, "edits", "k", "basis", "min_cluster_size")
        yield Work(inputs, outputs_of("edited"), settings | {"explained": spec.explain is not None})


@stage("Looking for natural groups", Cost(50, 0, 0.1, True))
def structure(spec: Spec) -> Iterator[Work]:
    yield Work(
        {"space": SPACE, "preparation": _offered(spec)},
        [EVIDENCE],
        {"ks": spec.ks, "seed": spec.seed},
    )


@stage("Checking whether the segments come back", Cost(60, 0, 0.1, True))
def bootstrap(spec: Spec) -> Iterator[Work]:
    limits = spec.general["stability"]
    for method in spec.resampled:
        fitted = METHODS[method].selectable
        inputs = {"space": SPACE, "trees": Key("trees", method), "table": None if fitted else TABLE}
        inputs["preparation"] = _offered(spec) if method == spec.base else None
        settings = {"method": method, "ks": spec.ks, "seed": spec.seed}
        settings["options"] = spec.options(method if fitted else spec.base)
        if inputs["preparation"]:  # Outside a study, the other Ks wait until they are asked for.
            settings |= {"k": spec.k, "every_k": spec.in_workflow}
        if total := spec.full_replicates(method):
            # The budget counts a greedy tree's work. A seeded search has an effort of its own.
            budget = None if METHODS[method].seeded else limits["budget"]
            settings |= {"total": total, "budget": budget, "max_rows": limits["max_rows"]}
        for shard, replicates in enumerate(spec.shards(method)):
            key = Key("replicates", method, shard)
            yield Work(inputs, [key], settings | {"replicates": replicates}, f"{method}-{shard}")


@stage("Describing the segments", Cost(cell_minutes=0.02))
def choose(spec: Spec) -> Iterator[Work]:
    shards = [
        Key("replicates", method, shard)
        for method in spec.resampled
        for shard in range(len(spec.shards(method)))
    ]
    inputs: Inputs = {
        "evidence": EVIDENCE,
        "replicates": shards,
        "trees": _each("trees", spec.resampled),
        "preparation": _offered(spec),
        "space": SPACE if spec.assign_by or spec.recipe.get("rules_only") else None,
        "edits": Key("edits") if spec.edits else None,
    }
    judges = [spec.base] if spec.prepare else list(filter(spec.full_replicates, METHODS))
    judge = next((method for method in judges if method in spec.resampled), None)
    settings = _own(spec, "k", "show_rows") | {"ks": spec.ks, "method": judge}
    yield Work(inputs, ["stability", "questions", "choice"], settings)


@stage("Describing the segments", Cost(50, 20, 0.1))
def score(spec: Spec) -> Iterator[Work]:
    inputs = {"space": SPACE, "ids": TABLE, "axes": Key("axes")}
    yield Work(inputs | _partitions(spec), ["scores"], {})


@stage("Describing the segments", Cost(0, 100, 0.5))
def agreement(spec: Spec) -> Iterator[Work]:
    inputs: Inputs = {"classes": TABLE, "labels": _each("labels", spec.methods)}
    if spec.in_workflow:
        tests = {"alpha": spec.general["alpha"][0], "seed": spec.seed} | spec.general["agreement"]
        yield Work(inputs, ["agreement", "moves"], {"tests": tests})
    else:
        yield Work(inputs, ["agreement"], {"tests": None})


@stage("Describing the segments", Cost(70, 80, 0.5))
def profiles(spec: Spec) -> Iterator[Work]:
    inputs = {"table": TABLE, "preparation": PREPARATION, "space": SPACE, "evidence": EVIDENCE}
    yield Work(inputs | _partitions(spec), [*PROFILES, "verdicts"], {})


@stage("Measuring the outcome on rows that were held out", Cost(40, 15, 0.1))
def outcome(spec: Spec) -> Iterator[Work]:
    if spec.target:
        inputs = {
            "table": TABLE,
            "preparation": PREPARATION,
            "labels": Key("labels", spec.methods[-1]),
        }
        yield Work(inputs, ["outcome"], {"seed": spec.seed})


def _preparing(spec: Spec) -> Config:
    own = _own(spec, "column_weights", "means", "insist", "assign_by")
    own |= {"insist": ["*"]} if spec.explain is not None else {}  # Any column may give the labels.
    return own | {"as_is": spec.as_is if spec.prepare else ["*"]}


def _offered(spec: Spec) -> Key | None:
    """The preparation, which says what is known of the chosen candidate."""
    return PREPARATION if spec.offers else None


def _partitions(spec: Spec) -> dict[str, list[Key]]:
    return {"labels": _each("labels", spec.methods), "trees": _each("trees", spec.tree_methods)}


def _with_starts(methods: Sequence[str]) -> set[str]:
    starts = [after for method in methods if (after := METHODS[method].after)]
    return {*methods, *(_with_starts(starts) if starts else ())}


def _each(kind: str, methods: Sequence[str]) -> list[Key]:
    return [Key(kind, method) for method in methods]


def _own(spec: Spec, *keys: str) -> Config:
    return {key: getattr(spec, key) for key in keys}


def _key(output: str | Key) -> Key:
    return output if isinstance(output, Key) else Key(output)
