# The stable outputs, and what a person opens.


use rule job as figures with:
    """Draw a data set's figures."""
    input:
        lambda w: paths.shown(w.dataset),
    output:
        figures=report(
            directory(paths.dataset("figures")),
            patterns=["{figure}.svg"],
            caption="../report/figures.rst",
            category="{dataset}",
            labels={"figure": "{figure}"},
        ),
    log:
        paths.log("figures/{dataset}"),
    priority: 1  # The report waits for these, and not for the exports.
    params:
        **scripted("figures", lambda w: {"methods": plan.methods}),


use rule job as export with:
    """Write a data set's labels and rules as CSV and Excel."""
    input:
        lambda w: paths.shown(w.dataset),
    output:
        export=directory(paths.dataset("export")),
    log:
        paths.log("export/{dataset}"),
    params:
        **scripted("export", lambda w: {"methods": plan.methods}),


use rule job as scores with:
    """Stack the data sets' scores."""
    input:
        scores=of_datasets("scores"),
    output:
        scores=paths.top("scores"),
    log:
        paths.log("scores"),
    params:
        **stacking("scores", plan.datasets),


use rule job as assessments with:
    """Stack the data sets' agreement and stability."""
    input:
        agreement=of_datasets("agreement"),
        stability=of_datasets("stability"),
    output:
        agreement=paths.top("agreement"),
        stability=paths.top("stability"),
    log:
        paths.log("assessments"),
    params:
        **stacking("assessments", plan.datasets, alpha=plan.config["alpha"][0]),


use rule job as studies with:
    """Stack the studies' results."""
    input:
        **{kind: of_studies(kind) for kind in STUDY_TABLES},
    output:
        **{kind: paths.top(kind) for kind in STUDY_TABLES},
    log:
        paths.log("studies"),
    params:
        **stacking("studies", plan.studies, fitted=plan.fitted_studies()),


use rule job as published with:
    """Put the published figures beside ours."""
    input:
        scores=paths.top("scores"),
    output:
        published=paths.top("published"),
    log:
        paths.log("published"),
    params:
        **scripted("published", lambda w: plan.published()),


use rule job as variants with:
    """Stack the scores of every variant of every table, and compare them on one page."""
    input:
        scores=lambda w: no_input(w) + paths.variant_scores(),
    output:
        variants=paths.top("variants"),
        comparison=report(
            paths.top("comparison"), caption="../report/variants.rst", category="Report"
        ),
    log:
        paths.log("variants"),
    params:
        **scripted("variants", lambda w: plan.compared()),


use rule job as partition_figures with:
    """Draw the studies' figures."""
    input:
        [paths.top(kind) for kind in STUDY_TABLES],
    output:
        figures=report(
            directory(paths.top("partition_figures")),
            patterns=["{figure}.svg"],
            caption="../report/partition_figures.rst",
            category="Partitions",
            labels={"figure": "{figure}"},
        ),
    log:
        paths.log("partition_figures"),
    params:
        **scripted("partition_figures"),


use rule job as report with:
    """Write the report."""
    input:
        paths.report_inputs(),
    output:
        report=report(paths.top("report"), caption="../report/report.rst", category="Report"),
    log:
        paths.log("report"),
    params:
        **scripted("report", lambda w: {"datasets": list(plan.datasets), "methods": plan.methods}),


use rule lone_job as record with:
    """Record the settings, inputs and versions behind the results."""
    input:
        paths.top("report"),
    output:
        record=paths.top("record"),
    log:
        paths.log("record"),
    localrule: True
    params:
        **scripted("record", lambda w: {"record": plan.record()}),
