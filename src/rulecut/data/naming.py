"""What a column's name says about whether it labels things."""

import re

from rulecut.data.columns import named_like_id

NUMBER_WORDS = {"number", "no", "nr", "num", "#", "key"}
_NUMBERED_THINGS = {
    *("account", "booking", "card", "case", "client", "contract", "customer", "employee"),
    *("invoice", "member", "order", "patient", "phone", "policy", "record", "reference"),
    *("sample", "serial", "student", "subject", "ticket", "transaction"),
}


def name_words(name: str) -> list[str]:
    return [word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+|#", name)]


def named_like_label(name: str) -> bool:
    """True for ``customerID``, and for ``Sample Number`` or ``invoice_no``."""
    words = name_words(name)
    numbered = len(words) > 1 and words[-1] in NUMBER_WORDS and words[-2] in _NUMBERED_THINGS
    return numbered or named_like_id(name) or words == ["rownames"]
