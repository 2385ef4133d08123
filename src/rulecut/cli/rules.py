"""`rulecut rules`."""

import argparse
import json

from rulecut.cli.chosen import Chosen, chosen_tree
from rulecut.cli.terminal import say
from rulecut.core.notices import notify
from rulecut.tree.sql import rule_sql
from rulecut.tree.sql.caveats import caveats


def command(args: argparse.Namespace) -> None:
    chosen = chosen_tree(args)
    tree = chosen.tree
    if args.format == "text" and not args.dialect:
        say(f"{chosen.title}, {tree.explained_inertia:.1f}% of the inertia explained")
        for heading, rule in zip(tree.headings, tree.rules(complete=args.complete), strict=True):
            print(f"{heading}: {rule}")
        return
    if args.format == "json":
        print(_json(chosen, args))
    else:
        print(tree.to_sql(args.dialect, names=args.names, fold_names=args.fold_names))
    for caveat in caveats(tree.columns, args.dialect, fold_names=args.fold_names):
        notify(caveat)


def _json(chosen: Chosen, args: argparse.Namespace) -> str:
    tree = chosen.tree
    rules = tree.rules(sizes=False, complete=args.complete)
    answer = {
        "method": chosen.method,
        "k": tree.n_clusters,
        "explained_inertia": tree.explained_inertia,
        "clusters": [
            {
                "cluster": cluster,
                **({"name": tree.names[cluster]} if tree.names else {}),
                "rows": tree.sizes[cluster],
                "rule": rules[cluster],
                "sql": rule_sql(clauses, dialect=args.dialect, fold_names=args.fold_names),
            }
            for cluster, clauses in enumerate(tree.clauses())
        ],
    }
    return json.dumps(answer, indent=2, ensure_ascii=False)
