from report.conftest import hostile, tiny

__all__ = ["hostile", "tiny"]
