# What every rule shares. The others inherit it with `use rule job as NAME with:`.


rule lone_job:
    """Not a target, but a pattern: a job that is never submitted along with others."""
    log:
        paths.log("job"),
    conda:
        environment
    threads: estimates.threads
    resources:
        mem_mb=estimates.mem_mb,
        runtime=estimates.runtime,
    script:
        "../../scripts/start.py"


use rule lone_job as job with:
    """Not a target, but the pattern of most rules."""
    group:
        estimates.group
