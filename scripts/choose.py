"""Gather the bootstrap's shards, and suggest K."""

from rulecut.flow.job import Job, run
from rulecut import store
from rulecut.assess.choice import suggest_k
from rulecut.methods import TREE_METHODS
from rulecut.stages.replicates import gather_replicates


def main(job: Job) -> None:
    clusters, questions, notices = gather_replicates(
        job.input.replicates, job.named(job.input.trees), job.settings["ks"]
    )
    method = min(clusters["method"], key=TREE_METHODS.index, default=TREE_METHODS[0])
    first = clusters[clusters["method"] == method] if len(clusters) else None
    choice = suggest_k(store.read(job.input.evidence, "evidence"), stability=first, method=method)
    store.write(job.output.stability, "stability", clusters)
    store.write(job.output.questions, "questions", questions, notices=notices)
    store.write(
        job.output.choice,
        "choice",
        choice.evidence,
        k=choice.k,
        has_structure=choice.has_structure,
        summary=choice.summary,
        notices=store.details(job.input.evidence, "evidence")["notices"],
    )


if __name__ == "__main__":
    run(main, globals()["snakemake"])
