"""Types of column that pandas 2.2 and 3 name differently."""

import numpy as np
import pandas as pd

TEXT = (
    pd.StringDtype("pyarrow_numpy")
    if pd.__version__.startswith("2.2.")
    else pd.StringDtype("pyarrow", na_value=np.nan)
)
"""What pandas 3 calls "str". Under that name, pandas 2 would turn a gap into "None"."""
