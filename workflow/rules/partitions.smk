# The studies: how far random partitions lie from a given one, and what the indices say.


rule draw:
    """Draw one shard of the uniform random partitions."""
    input:
        study_labels,
    output:
        draws=f"{STUDY}/draws/{{shard}}.parquet",
    log:
        f"{LOGS}/draw/{{study}}/{{shard}}.log",
    benchmark:
        f"{TIMES}/draw/{{study}}/{{shard}}.tsv"
    cache: CACHE
    group:
        needs.group
    conda:
        environment
    threads: needs.threads("draw")
    resources:
        mem_mb=needs.mem_mb("draw"),
        runtime=needs.runtime("draw"),
    params:
        settings=lambda w: plan.settings(
            "draw",
            study=plan.studies[w.study],
            shard=int(w.shard),
            shards=settings["shards"],
            max_draws=settings["max_draws"],
            max_tables=settings["max_tables"],
            seed=settings["seed"],
        ),
    script:
        "../../scripts/draw.py"


rule study:
    """Find the distribution of transfers, the critical values and the index extremes."""
    input:
        labels=study_labels,
        draws=lambda w: paths.draws(w.study),
    output:
        critical_values=f"{STUDY}/critical_values.parquet",
        distribution=f"{STUDY}/distribution.parquet",
        index_extremes=f"{STUDY}/index_extremes.parquet",
    log:
        f"{LOGS}/study/{{study}}.log",
    benchmark:
        f"{TIMES}/study/{{study}}.tsv"
    cache: CACHE
    group:
        needs.group
    conda:
        environment
    threads: needs.threads("study")
    resources:
        mem_mb=needs.mem_mb("study"),
        runtime=needs.runtime("study"),
    params:
        settings=lambda w: plan.settings(
            "study",
            study=plan.studies[w.study],
            alpha=settings["alpha"],
            options={
                "max_draws": settings["max_draws"],
                "max_tables": settings["max_tables"],
                "random_state": settings["seed"],
            },
        ),
    script:
        "../../scripts/study.py"


rule neighbours:
    """Draw the partitions near the study's own, and compare all their pairs."""
    input:
        critical_values=rules.study.output.critical_values,
    output:
        neighbours=f"{STUDY}/neighbours.parquet",
        index_statistics=f"{STUDY}/index_statistics.parquet",
    log:
        f"{LOGS}/neighbours/{{study}}.log",
    benchmark:
        f"{TIMES}/neighbours/{{study}}.tsv"
    cache: CACHE
    group:
        needs.group
    conda:
        environment
    threads: needs.threads("neighbours")
    resources:
        mem_mb=needs.mem_mb("neighbours"),
        runtime=needs.runtime("neighbours"),
    params:
        settings=lambda w: plan.settings(
            "neighbours", size=settings["neighbours"], seed=settings["seed"]
        ),
    script:
        "../../scripts/neighbours.py"
