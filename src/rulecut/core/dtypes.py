"""Types of column that pandas 2.2 and 3 name differently."""

import pandas as pd

with pd.option_context("future.infer_string", True):
    TEXT = pd.Series([""]).dtype
    """What pandas 3 calls "str". Under that name, pandas 2.2 would turn a gap into "None"."""
