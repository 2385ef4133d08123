"""`rulecut rules`."""

import argparse
import json
from typing import Any

from rulecut.cli.chosen import Chosen, chosen_tree
from rulecut.cli.terminal import say
from rulecut.core.notices import notify
from rulecut.tree.sql import rule_sql
from rulecut.tree.sql.caveats import caveats


def command(args: argparse.Namespace) -> None:
    chosen = chosen_tree(args)
    tree = chosen.tree.on(args.as_of)
    options: dict[str, Any] = {
        "columns": args.columns,
        "fold_names": args.fold_names,
    }
    table = args.table
    if args.format == "text" and not (args.dialect or table):
        say(f"{chosen.title}, {tree.explained_inertia:.1f}% of the inertia explained")
        if scope := tree.of_customers().scope:
            say(f"These rules are about the rows where {scope}.")
        for heading, rule in zip(tree.headings, tree.rules(complete=args.complete), strict=True):
            print(f"{heading}: {rule}")
        return
    if args.format == "json":
        print(_json(chosen, args, options))
    elif table or tree.rollup:
        id = args.id or chosen.details.get("id")
        print(tree.to_query(table or "log", args.dialect, id=id, names=args.names, **options))
    else:
        print(tree.to_sql(args.dialect, names=args.names, **options))
    for caveat in caveats(tree.needs, args.dialect, **options):
        notify(caveat)


def _json(chosen: Chosen, args: argparse.Namespace, options: dict[str, Any]) -> str:
    tree = chosen.tree.of_customers()
    rules = tree.rules(sizes=False, complete=args.complete)
    answer = {
        "method": chosen.method,
        "k": tree.n_clusters,
        "explained_inertia": tree.explained_inertia,
        **({"where": str(tree.scope)} if tree.scope else {}),
        "clusters": [
            {
                "cluster": tree.given[cluster] if tree.given else cluster,
                **({"name": tree.names[cluster]} if tree.names else {}),
                "rows": tree.sizes[cluster],
                "rule": rules[cluster],
                "sql": rule_sql(clauses, dialect=args.dialect, scope=tree.scope, **options),
            }
            for cluster, clauses in enumerate(tree.clauses())
        ],
    }
    return json.dumps(answer, indent=2, ensure_ascii=False)
