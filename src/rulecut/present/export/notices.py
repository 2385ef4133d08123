"""What writing a file has to say."""

from rulecut.core.notices import notice


@notice()
def apostrophes(file: str, cells: int) -> str:
    return (
        f"{file}, {cells:,} of its cells: Text that a spreadsheet would run as a formula has an "
        "apostrophe in front. Excel and Parquet files hold it as it is."
    )
