"""Every job starts here, and runs the `main` of the script that its rule names."""

import sys

from rulecut.workflow.workers import start

if __name__ == "__main__":
    sys.exit(start(globals()["snakemake"]))
