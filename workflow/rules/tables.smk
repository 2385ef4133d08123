# From a file to its encoded table.


use rule lone_job as download with:
    """Fetch a catalogued file, verified by its checksum."""
    input:
        no_input,
    output:
        source=paths.dataset("source"),
    log:
        paths.log("download/{dataset}"),
    localrule: True
    params:
        **scripted("download", lambda w: plan.download(w.dataset)),


use rule job as table with:
    """Read a table into typed columns."""
    input:
        unpack(table_source),
    output:
        table=paths.dataset("table"),
    log:
        paths.log("table/{dataset}"),
    cache: CACHE
    params:
        **scripted("table", lambda w: plan.table(w.dataset)),


use rule job as candidates with:
    """Find the segmentations that a prepared table offers."""
    input:
        table=given("candidates", "table"),
    output:
        candidates=paths.dataset("candidates"),
    log:
        paths.log("candidates/{dataset}"),
    cache: CACHE
    params:
        **stage("candidates"),


use rule job as encode with:
    """Prepare and embed a typed table, and find its principal axes."""
    input:
        table=given("encode", "table"),
        candidates=given("encode", "candidates"),
    output:
        preparation=paths.dataset("preparation"),
        space=paths.dataset("space"),
        axes=paths.dataset("axes"),
    log:
        paths.log("encode/{dataset}"),
    cache: CACHE
    params:
        **stage("encode"),
