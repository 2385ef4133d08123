# The stable outputs, and what a person opens.


rule figures:
    """Draw a data set's figures."""
    input:
        table=rules.table.output.table,
        scores=rules.score.output.scores,
        choice=rules.choose.output.choice,
        labels=labels_of_methods,
        trees=trees_of_methods,
        hierarchy=rules.ward.output.hierarchy if "ward" in plan.methods else [],
    output:
        figures=report(
            directory(f"{DATASET}/figures"),
            patterns=["{figure}.svg"],
            category="{dataset}",
            labels={"figure": "{figure}"},
        ),
    log:
        f"{LOGS}/figures/{{dataset}}.log",
    benchmark:
        f"{TIMES}/figures/{{dataset}}.tsv"
    group:
        needs.group
    conda:
        environment
    threads: needs.threads("figures")
    resources:
        mem_mb=needs.mem_mb("figures"),
        runtime=needs.runtime("figures"),
    params:
        settings=lambda w: plan.settings("figures", methods=plan.methods),
    script:
        "../../scripts/figures.py"


rule export:
    """Write a data set's labels and rules as CSV and Excel."""
    input:
        table=rules.table.output.table,
        scores=rules.score.output.scores,
        choice=rules.choose.output.choice,
        labels=labels_of_methods,
        trees=trees_of_methods,
    output:
        export=directory(f"{DATASET}/export"),
    log:
        f"{LOGS}/export/{{dataset}}.log",
    benchmark:
        f"{TIMES}/export/{{dataset}}.tsv"
    group:
        needs.group
    conda:
        environment
    threads: needs.threads("export")
    resources:
        mem_mb=needs.mem_mb("export"),
        runtime=needs.runtime("export"),
    params:
        settings=lambda w: plan.settings("export", methods=plan.methods),
    script:
        "../../scripts/export.py"


rule scores:
    """Stack the data sets' scores."""
    input:
        scores=of_datasets("scores.parquet"),
    output:
        scores=paths.result("scores.parquet"),
    log:
        f"{LOGS}/scores.log",
    benchmark:
        f"{TIMES}/scores.tsv"
    group:
        "summaries"
    conda:
        environment
    threads: needs.threads("scores")
    resources:
        mem_mb=needs.mem_mb("scores"),
        runtime=needs.runtime("scores"),
    params:
        settings=lambda w: plan.settings("gather", datasets=plan.datasets, details={}),
    script:
        "../../scripts/gather.py"


rule assessments:
    """Stack the data sets' agreement and stability."""
    input:
        agreement=of_datasets("agreement.parquet"),
        stability=of_datasets("stability.parquet"),
    output:
        agreement=paths.result("agreement.parquet"),
        stability=paths.result("stability.parquet"),
    log:
        f"{LOGS}/assessments.log",
    benchmark:
        f"{TIMES}/assessments.tsv"
    group:
        "summaries"
    conda:
        environment
    threads: needs.threads("assessments")
    resources:
        mem_mb=needs.mem_mb("assessments"),
        runtime=needs.runtime("assessments"),
    params:
        settings=lambda w: plan.settings(
            "gather", datasets=plan.datasets, details={"alpha": settings["alpha"][0]}
        ),
    script:
        "../../scripts/gather.py"


rule studies:
    """Stack the studies' results."""
    input:
        critical_values=of_studies("critical_values.parquet"),
        distribution=of_studies("distribution.parquet"),
        index_extremes=of_studies("index_extremes.parquet"),
        index_statistics=of_studies("index_statistics.parquet"),
    output:
        critical_values=f"{PARTITIONS}/critical_values.parquet",
        distribution=f"{PARTITIONS}/distribution.parquet",
        index_extremes=f"{PARTITIONS}/index_extremes.parquet",
        index_statistics=f"{PARTITIONS}/index_statistics.parquet",
    log:
        f"{LOGS}/studies.log",
    benchmark:
        f"{TIMES}/studies.tsv"
    group:
        "summaries"
    conda:
        environment
    threads: needs.threads("studies")
    resources:
        mem_mb=needs.mem_mb("studies"),
        runtime=needs.runtime("studies"),
    params:
        settings=lambda w: plan.settings(
            "gather", studies=list(plan.studies), details={"fitted": plan.fitted_studies()}
        ),
    script:
        "../../scripts/gather.py"


rule published:
    """Put the published figures beside ours."""
    input:
        scores=rules.scores.output.scores,
    output:
        published=paths.result("published.parquet"),
    log:
        f"{LOGS}/published.log",
    benchmark:
        f"{TIMES}/published.tsv"
    group:
        "summaries"
    conda:
        environment
    threads: needs.threads("published")
    resources:
        mem_mb=needs.mem_mb("published"),
        runtime=needs.runtime("published"),
    params:
        settings=lambda w: plan.settings("published", **plan.published()),
    script:
        "../../scripts/published.py"


rule partition_figures:
    """Draw the studies' figures."""
    input:
        rules.studies.output,
    output:
        figures=report(
            directory(f"{PARTITIONS}/figures"),
            patterns=["{figure}.svg"],
            category="Partitions",
            labels={"figure": "{figure}"},
        ),
    log:
        f"{LOGS}/partition_figures.log",
    benchmark:
        f"{TIMES}/partition_figures.tsv"
    group:
        "summaries"
    conda:
        environment
    threads: needs.threads("partition_figures")
    resources:
        mem_mb=needs.mem_mb("partition_figures"),
        runtime=needs.runtime("partition_figures"),
    params:
        settings=lambda w: plan.settings("partition_figures"),
    script:
        "../../scripts/partition_figures.py"


rule report:
    """Write the report."""
    input:
        paths.report_inputs(),
    output:
        report=report(paths.result("report.html"), category="Report"),
    log:
        f"{LOGS}/report.log",
    benchmark:
        f"{TIMES}/report.tsv"
    group:
        "summaries"
    conda:
        environment
    threads: needs.threads("report")
    resources:
        mem_mb=needs.mem_mb("report"),
        runtime=needs.runtime("report"),
    params:
        settings=lambda w: plan.settings("report", datasets=plan.datasets, methods=plan.methods),
    script:
        "../../scripts/report.py"


rule record:
    """Record the settings, inputs and versions behind the results."""
    input:
        rules.report.output.report,
    output:
        record=paths.result("run.json"),
    log:
        f"{LOGS}/record.log",
    benchmark:
        f"{TIMES}/record.tsv"
    localrule: True
    conda:
        environment
    threads: needs.threads("record")
    resources:
        mem_mb=needs.mem_mb("record"),
        runtime=needs.runtime("record"),
    params:
        settings=lambda w: plan.settings("record", record=plan.record()),
    script:
        "../../scripts/record.py"
