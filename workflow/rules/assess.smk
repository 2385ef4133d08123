# Which clusters to trust, and what each is like.


use rule job as bootstrap with:
    """Refit a method's trees on one shard of the replicates."""
    input:
        space=paths.dataset("space"),
        trees=paths.dataset("trees", "{method}"),
        table=given("bootstrap", "table"),
        preparation=given("bootstrap", "preparation"),
    output:
        replicates=paths.dataset("replicates", "{method}", "{shard}"),
    log:
        paths.log("bootstrap/{dataset}/{method}-{shard}"),
    cache: CACHE
    priority: 2  # Long jobs go first, so that short ones can fill the gaps.
    params:
        **stage("bootstrap"),


use rule job as structure with:
    """Measure the evidence for groups, against references without any."""
    input:
        space=paths.dataset("space"),
        preparation=given("structure", "preparation"),
    output:
        evidence=paths.dataset("evidence"),
    log:
        paths.log("structure/{dataset}"),
    cache: CACHE
    priority: 2  # The profiles wait for this.
    params:
        **stage("structure"),


use rule job as choose with:
    """Gather the bootstrap's shards, and suggest K."""
    input:
        evidence=paths.dataset("evidence"),
        replicates=given("choose", "replicates"),
        trees=given("choose", "trees"),
        preparation=given("choose", "preparation"),
        space=given("choose", "space"),
        edits=given("choose", "edits"),
    output:
        stability=paths.dataset("stability"),
        questions=paths.dataset("questions"),
        choice=paths.dataset("choice"),
    log:
        paths.log("choose/{dataset}"),
    params:
        **stage("choose"),


use rule job as agreement with:
    """Compare the partitions with each other, with known classes and with chance."""
    input:
        classes=paths.dataset("table"),
        labels=given("agreement", "labels"),
    output:
        agreement=paths.dataset("agreement"),
        moves=paths.dataset("moves"),
    log:
        paths.log("agreement/{dataset}"),
    cache: CACHE
    priority: 2
    params:
        **stage("agreement"),


use rule job as profiles with:
    """Describe each cluster."""
    input:
        table=paths.dataset("table"),
        preparation=paths.dataset("preparation"),
        space=paths.dataset("space"),
        evidence=paths.dataset("evidence"),
        labels=given("profiles", "labels"),
        trees=given("profiles", "trees"),
    output:
        **{kind: paths.dataset(kind) for kind in PROFILES},
        verdicts=paths.dataset("verdicts"),
    log:
        paths.log("profiles/{dataset}"),
    cache: CACHE
    priority: 1
    params:
        **stage("profiles"),


use rule job as outcome with:
    """Measure the target in each segment, on the rows that the rules never saw."""
    input:
        table=paths.dataset("table"),
        preparation=paths.dataset("preparation"),
        labels=given("outcome", "labels"),
    output:
        outcome=paths.dataset("outcome"),
    log:
        paths.log("outcome/{dataset}"),
    params:
        **stage("outcome"),
