"""Where the workflow's own files are."""

from pathlib import Path


def workflow_root() -> Path:
    """The folder of the Snakefile: inside an installed package, or else the checkout."""
    package = Path(__file__).parents[1]
    return package / "_workflow" if (package / "_workflow").is_dir() else package.parents[1]
