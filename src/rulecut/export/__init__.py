"""Labels and rules as files for other programs, in which users' text stays text."""

from rulecut.export.dataset import export_dataset
from rulecut.export.formats import write_frame

__all__ = ["export_dataset", "write_frame"]
