"""The notices of editing and explaining."""

from rulecut.core.notices import notice
from rulecut.core.options import option


@notice(urgent=True)
def rules_kept() -> str:
    return (
        "You have edited or named these segments, so their rules were kept and measured on these "
        "rows. To find new rules, drop your edits with `rulecut edit` and --reset."
    )


@notice(urgent=True)
def split_below_size(segment: object) -> str:
    return f"Segment {segment} could be split only by going below the smallest size."


@notice(urgent=True)
def rules_limited(limit: int) -> str:
    return f"No more than {limit} rules were tried. Raise that with {option('max_rules')}."


@notice()
def explained_on_sample(sample: int, rows: int) -> str:
    return (
        "The rules were chosen, and their held-out fidelity measured, on a sample of about "
        f"{sample:,} of the {rows:,} rows. Their fidelity counts all the rows."
    )
