# One job for each data set and method, and one scorer for them all.


rule divclus:
    """Grow the DIVCLUS-T tree."""
    input:
        table=rules.table.output.table,
        space=rules.encode.output.space,
    output:
        labels=f"{DATASET}/labels/divclus.parquet",
        trees=f"{DATASET}/trees/divclus.parquet",
    log:
        f"{LOGS}/divclus/{{dataset}}.log",
    benchmark:
        f"{TIMES}/divclus/{{dataset}}.tsv"
    cache: CACHE
    group:
        needs.group
    conda:
        environment
    threads: needs.threads("divclus")
    resources:
        mem_mb=needs.mem_mb("divclus"),
        runtime=needs.runtime("divclus"),
    params:
        settings=lambda w: plan.settings(
            "divclus", ks=plan.ks, options=plan.tree_options(w.dataset, "divclus")
        ),
    script:
        "../../scripts/divclus.py"


rule search:
    """Search for the best rule tree for each K."""
    input:
        table=rules.table.output.table,
        space=rules.encode.output.space,
    output:
        labels=f"{DATASET}/labels/search.parquet",
        trees=f"{DATASET}/trees/search.parquet",
    log:
        f"{LOGS}/search/{{dataset}}.log",
    benchmark:
        f"{TIMES}/search/{{dataset}}.tsv"
    cache: CACHE
    group:
        needs.group
    conda:
        environment
    threads: needs.threads("search")
    resources:
        mem_mb=needs.mem_mb("search"),
        runtime=needs.runtime("search"),
    params:
        settings=lambda w: plan.settings(
            "search",
            ks=plan.ks,
            options=plan.tree_options(w.dataset, "search"),
            seed=settings["seed"],
        ),
    script:
        "../../scripts/search.py"


rule ward:
    """Cut Ward's hierarchy at each K."""
    input:
        table=rules.table.output.table,
        space=rules.encode.output.space,
    output:
        labels=f"{DATASET}/labels/ward.parquet",
        hierarchy=f"{DATASET}/hierarchy.parquet",
    log:
        f"{LOGS}/ward/{{dataset}}.log",
    benchmark:
        f"{TIMES}/ward/{{dataset}}.tsv"
    cache: CACHE
    group:
        needs.group
    conda:
        environment
    threads: needs.threads("ward")
    resources:
        mem_mb=needs.mem_mb("ward"),
        runtime=needs.runtime("ward"),
    params:
        settings=lambda w: plan.settings("ward", ks=plan.ks, **settings["ward"]),
    script:
        "../../scripts/ward.py"


rule ward_kmeans:
    """Run k-means from Ward's clusters."""
    input:
        table=rules.table.output.table,
        space=rules.encode.output.space,
        ward=rules.ward.output.labels,
    output:
        labels=f"{DATASET}/labels/ward_kmeans.parquet",
    log:
        f"{LOGS}/ward_kmeans/{{dataset}}.log",
    benchmark:
        f"{TIMES}/ward_kmeans/{{dataset}}.tsv"
    cache: CACHE
    group:
        needs.group
    conda:
        environment
    threads: needs.threads("ward_kmeans")
    resources:
        mem_mb=needs.mem_mb("ward_kmeans"),
        runtime=needs.runtime("ward_kmeans"),
    params:
        settings=lambda w: plan.settings("ward_kmeans", ks=plan.ks),
    script:
        "../../scripts/ward_kmeans.py"


rule kmeans:
    """Keep the best of several k-means++ starts."""
    input:
        table=rules.table.output.table,
        space=rules.encode.output.space,
    output:
        labels=f"{DATASET}/labels/kmeans.parquet",
    log:
        f"{LOGS}/kmeans/{{dataset}}.log",
    benchmark:
        f"{TIMES}/kmeans/{{dataset}}.tsv"
    cache: CACHE
    group:
        needs.group
    conda:
        environment
    threads: needs.threads("kmeans")
    resources:
        mem_mb=needs.mem_mb("kmeans"),
        runtime=needs.runtime("kmeans"),
    params:
        settings=lambda w: plan.settings(
            "kmeans", ks=plan.ks, seed=settings["seed"], **settings["kmeans"]
        ),
    script:
        "../../scripts/kmeans.py"


rule score:
    """Score every method's labels."""
    input:
        space=rules.encode.output.space,
        axes=rules.encode.output.axes,
        labels=labels_of_methods,
        trees=trees_of_methods,
    output:
        scores=f"{DATASET}/scores.parquet",
    log:
        f"{LOGS}/score/{{dataset}}.log",
    benchmark:
        f"{TIMES}/score/{{dataset}}.tsv"
    group:
        needs.group
    conda:
        environment
    threads: needs.threads("score")
    resources:
        mem_mb=needs.mem_mb("score"),
        runtime=needs.runtime("score"),
    params:
        settings=lambda w: plan.settings("score", methods=plan.methods),
    script:
        "../../scripts/score.py"
