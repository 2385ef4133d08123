"""What a partner loads while it waits, so that it is ready to make the files for a reader."""

from rulecut.present.page.markup import TEMPLATES
from rulecut.tree.sql import DIALECTS, rule_sql


def dialects() -> None:
    for dialect in (None, *DIALECTS):
        rule_sql([[]], dialect=dialect)


def templates() -> None:
    for name in ("view", "parts", "comparison", "candidates"):
        TEMPLATES.get_template(f"{name}.html")
