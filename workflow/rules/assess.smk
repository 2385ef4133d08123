# Which clusters to trust, and what each is like.


rule bootstrap:
    """Refit a method's trees on one shard of the replicates."""
    input:
        space=rules.encode.output.space,
        trees=f"{DATASET}/trees/{{method}}.parquet",
    output:
        replicates=f"{DATASET}/bootstrap/{{method}}-{{shard}}.parquet",
    log:
        f"{LOGS}/bootstrap/{{dataset}}/{{method}}-{{shard}}.log",
    benchmark:
        f"{TIMES}/bootstrap/{{dataset}}/{{method}}-{{shard}}.tsv"
    cache: CACHE
    group:
        needs.group
    conda:
        environment
    threads: needs.threads("bootstrap")
    resources:
        mem_mb=needs.mem_mb("bootstrap"),
        runtime=needs.runtime("bootstrap"),
    params:
        settings=lambda w: plan.settings(
            "bootstrap",
            ks=plan.ks,
            method=w.method,
            replicates=plan.replicates(w.method)[int(w.shard)],
            total=settings["stability"]["replicates"][w.method],
            budget=settings["stability"]["budget"] if w.method == "divclus" else None,
            max_rows=settings["stability"]["max_rows"],
            options=plan.tree_options(w.dataset, w.method),
            seed=settings["seed"],
        ),
    script:
        "../../scripts/bootstrap.py"


rule structure:
    """Measure held-out inertia against references without clusters."""
    input:
        space=rules.encode.output.space,
    output:
        evidence=f"{DATASET}/evidence.parquet",
    log:
        f"{LOGS}/structure/{{dataset}}.log",
    benchmark:
        f"{TIMES}/structure/{{dataset}}.tsv"
    cache: CACHE
    group:
        needs.group
    conda:
        environment
    threads: needs.threads("structure")
    resources:
        mem_mb=needs.mem_mb("structure"),
        runtime=needs.runtime("structure"),
    params:
        settings=lambda w: plan.settings("structure", ks=plan.ks, seed=settings["seed"]),
    script:
        "../../scripts/structure.py"


rule choose:
    """Gather the bootstrap's shards, and suggest K."""
    input:
        evidence=rules.structure.output.evidence,
        replicates=lambda w: paths.replicates(w.dataset),
        trees=lambda w: paths.by_method(w.dataset, "trees", plan.resampled),
    output:
        stability=f"{DATASET}/stability.parquet",
        questions=f"{DATASET}/questions.parquet",
        choice=f"{DATASET}/choice.parquet",
    log:
        f"{LOGS}/choose/{{dataset}}.log",
    benchmark:
        f"{TIMES}/choose/{{dataset}}.tsv"
    group:
        needs.group
    conda:
        environment
    threads: needs.threads("choose")
    resources:
        mem_mb=needs.mem_mb("choose"),
        runtime=needs.runtime("choose"),
    params:
        settings=lambda w: plan.settings("choose", ks=plan.ks),
    script:
        "../../scripts/choose.py"


rule agreement:
    """Compare the partitions with each other, with known classes and with chance."""
    input:
        table=rules.table.output.table,
        labels=labels_of_methods,
    output:
        agreement=f"{DATASET}/agreement.parquet",
        moves=f"{DATASET}/moves.parquet",
    log:
        f"{LOGS}/agreement/{{dataset}}.log",
    benchmark:
        f"{TIMES}/agreement/{{dataset}}.tsv"
    cache: CACHE
    group:
        needs.group
    conda:
        environment
    threads: needs.threads("agreement")
    resources:
        mem_mb=needs.mem_mb("agreement"),
        runtime=needs.runtime("agreement"),
    params:
        settings=lambda w: plan.settings(
            "agreement",
            methods=plan.methods,
            options={
                "alpha": settings["alpha"][0],
                "seed": settings["seed"],
                **settings["agreement"],
            },
        ),
    script:
        "../../scripts/agreement.py"


rule profiles:
    """Describe each cluster."""
    input:
        table=rules.table.output.table,
        space=rules.encode.output.space,
        labels=labels_of_methods,
    output:
        clusters=f"{DATASET}/profiles/clusters.parquet",
        traits=f"{DATASET}/profiles/traits.parquet",
        typical=f"{DATASET}/profiles/typical.parquet",
        importance=f"{DATASET}/profiles/importance.parquet",
    log:
        f"{LOGS}/profiles/{{dataset}}.log",
    benchmark:
        f"{TIMES}/profiles/{{dataset}}.tsv"
    cache: CACHE
    group:
        needs.group
    conda:
        environment
    threads: needs.threads("profiles")
    resources:
        mem_mb=needs.mem_mb("profiles"),
        runtime=needs.runtime("profiles"),
    params:
        settings=lambda w: plan.settings("profiles", methods=plan.methods),
    script:
        "../../scripts/profiles.py"
