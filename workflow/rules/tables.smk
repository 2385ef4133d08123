# From a file to its encoded table.


rule download:
    """Fetch a catalogued file, verified by its checksum."""
    output:
        source=f"{DATASET}/source",
    log:
        f"{LOGS}/download/{{dataset}}.log",
    benchmark:
        f"{TIMES}/download/{{dataset}}.tsv"
    localrule: True
    conda:
        environment
    threads: needs.threads("download")
    resources:
        mem_mb=needs.mem_mb("download"),
        runtime=needs.runtime("download"),
    params:
        settings=lambda w: plan.settings("download", where=plan.where(w.dataset)),
    script:
        "../../scripts/download.py"


rule table:
    """Read a file into typed columns."""
    input:
        unpack(table_source),
    output:
        table=f"{DATASET}/table.parquet",
    log:
        f"{LOGS}/table/{{dataset}}.log",
    benchmark:
        f"{TIMES}/table/{{dataset}}.tsv"
    cache: CACHE
    group:
        needs.group
    conda:
        environment
    threads: needs.threads("table")
    resources:
        mem_mb=needs.mem_mb("table"),
        runtime=needs.runtime("table"),
    params:
        settings=lambda w: plan.settings(
            "table",
            file=plan.file_name(w.dataset),
            sha256=plan.file_digest(w.dataset),
            listed=plan.option(w.dataset, "sha256"),
            undeclared=plan.undeclared_file(w.dataset),
            recipe=plan.recipe(w.dataset),
        ),
    script:
        "../../scripts/table.py"


rule encode:
    """Embed a typed table, and find its principal axes."""
    input:
        table=rules.table.output.table,
    output:
        space=f"{DATASET}/space.parquet",
        axes=f"{DATASET}/axes.parquet",
    log:
        f"{LOGS}/encode/{{dataset}}.log",
    benchmark:
        f"{TIMES}/encode/{{dataset}}.tsv"
    cache: CACHE
    group:
        needs.group
    conda:
        environment
    threads: needs.threads("encode")
    resources:
        mem_mb=needs.mem_mb("encode"),
        runtime=needs.runtime("encode"),
    params:
        settings=lambda w: plan.settings("encode", scale=plan.option(w.dataset, "scale")),
    script:
        "../../scripts/encode.py"
