# One job for each data set and method, and one scorer for them all.


for method in selectable():

    # A rule that is named in a loop cannot inherit from `job`.
    rule:
        name:
            method
        input:
            space=given(method, "space"),
            ids=given(method, "ids"),
            start=given(method, "start"),
            candidates=given(method, "candidates"),
            preparation=given(method, "preparation"),
        output:
            **paths.fitted(method),
        log:
            paths.log(f"{method}/{{dataset}}"),
        cache: CACHE
        priority: 4 if METHODS[method].rules else 3  # Most other jobs wait for these.
        group:
            estimates.group
        conda:
            environment
        threads: estimates.threads
        resources:
            mem_mb=estimates.mem_mb,
            runtime=estimates.runtime,
        params:
            **stage(method),
        script:
            "../../scripts/start.py"


use rule job as explain with:
    """Find rules that give the labels which the table already has."""
    input:
        space=given("explain", "space"),
        table=given("explain", "table"),
    output:
        **paths.fitted("explain"),
    log:
        paths.log("explain/{dataset}"),
    cache: CACHE
    params:
        **stage("explain"),


use rule job as aim with:
    """Take one of the candidates that were aimed at a target."""
    input:
        space=given("aim", "space"),
        table=given("aim", "table"),
        candidates=given("aim", "candidates"),
    output:
        **paths.fitted("aimed"),
    log:
        paths.log("aim/{dataset}"),
    params:
        **stage("aim"),


use rule job as edit with:
    """Apply the user's edits. It is never shared, since it goes on from the folder's last run."""
    input:
        space=paths.dataset("space"),
        table=paths.dataset("table"),
        trees=given("edit", "trees"),
    output:
        **paths.fitted("edited"),
    log:
        paths.log("edit/{dataset}"),
    params:
        **scripted("edit", declared("edit")),


use rule job as score with:
    """Score every method's labels."""
    input:
        space=given("score", "space"),
        ids=given("score", "ids"),
        axes=given("score", "axes"),
        labels=given("score", "labels"),
        trees=given("score", "trees"),
    output:
        scores=paths.dataset("scores"),
    log:
        paths.log("score/{dataset}"),
    params:
        **stage("score"),
