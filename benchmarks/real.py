"""The answers of `segment` on a folder of real tables, and how far they agree across seeds.

    python -m benchmarks.real FOLDER [--seeds 3]

An INDEX.csv in the folder, with the columns ``file`` and ``outcome``, names the tables and the
column that only describes each. Without one, every CSV file is taken as it is.
"""

import argparse
import warnings
from pathlib import Path

import pandas as pd
from sklearn.metrics import adjusted_rand_score

import rulecut


def tables(folder: Path) -> dict[Path, list[str]]:
    if not (index := folder / "INDEX.csv").exists():
        return {path: [] for path in sorted(folder.glob("*.csv"))}
    rows = pd.read_csv(index, keep_default_na=False).itertuples()
    return {folder / row.file: [row.outcome] if row.outcome else [] for row in rows}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.real", description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seeds", type=int, default=3)
    arguments, records = parser.parse_args(), []
    warnings.simplefilter("ignore", rulecut.RulecutNotice)
    for path, outcome in tables(arguments.folder).items():
        print(f"\n## {path.name}\n", flush=True)
        try:
            runs = [
                rulecut.segment(path, describe=outcome, random_state=seed)
                for seed in range(arguments.seeds)
            ]
        except rulecut.RulecutError as error:
            print(f"Refused: {error}")
            continue
        print(runs[0], flush=True)
        for number, other in runs[0].candidates()[1:].iterrows():
            print(f"\nCandidate {number}, {other['title']} (stability {other['stability']:.2f})")
            for rule, share in zip(other["rules"], other["shares"], strict=True):
                print(f"{share:5.0%}  {rule}")
        answers = [(run.k, run.verdict) for run in runs]
        records.append(
            {
                "table": path.name,
                "answers": ", ".join(f"{k} {verdict}" for k, verdict in answers),
                "agree": len(set(answers)) == 1,
                "least_rand": min(adjusted_rand_score(runs[0].labels, r.labels) for r in runs),
            }
        )
    agreeing = sum(record["agree"] for record in records)
    print(f"\n{pd.DataFrame(records).round(2).to_string(index=False)}\n")
    print(f"K and the verdict agree for all the seeds on {agreeing} of {len(records)} tables.")


if __name__ == "__main__":
    main()
