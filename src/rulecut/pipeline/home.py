"""Where the workflow's own files are, and what `rulecut run` tells it through the environment."""

from pathlib import Path

LOCK_VARIABLE = "RULECUT_LOCKED"
"""Names the results folder that `rulecut run` has claimed."""
HANDOVER_VARIABLE = "RULECUT_TYPED_TABLES"
"""Names the folder in which it leaves the tables that it typed while checking them."""
CACHE_VARIABLE = "SNAKEMAKE_OUTPUT_CACHE"


def workflow_root() -> Path:
    """The folder of the Snakefile: inside an installed package, or else the checkout.

    Returns
    -------
    pathlib.Path

    Examples
    --------
    >>> (workflow_root() / "Snakefile").is_file()
    True
    """
    package = Path(__file__).parents[1]
    return package / "_workflow" if (package / "_workflow").is_dir() else package.parents[1]
