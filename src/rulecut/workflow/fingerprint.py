"""What a job's results depend on beside its inputs: the code that it imports, and its packages."""

import ast
import hashlib
import json
import platform
import re
from collections.abc import Iterator
from functools import cache
from importlib import metadata
from importlib.util import find_spec
from pathlib import Path

from rulecut.core.files import sha256

_SOURCES = Path(__file__).parents[2]
_PACKAGE = _SOURCES / "rulecut"
_FOR_TYPES = re.compile(r"^if TYPE_CHECKING:.*\n(?:(?: .*)?\n)*", re.MULTILINE)
_IMPORT = re.compile(r"^ *((?:from|import) rulecut\b[^(#\n]*(?:\([^)]*\))?)", re.MULTILINE)
"""Parsing these statements alone, and not whole modules, saves half a second at every start."""


@cache
def fingerprint(script: Path, *modules: str) -> str:
    """A digest of a script, of all the library that it can reach, and of the package versions.

    ``modules`` are those that the script loads by their names, where no import shows it.
    """
    specs = (find_spec(module) for module in modules)
    roots = [script, *(Path(spec.origin) for spec in specs if spec and spec.origin)]
    library = {path for root in roots for path in reached(root)}
    digests = {path.relative_to(_SOURCES).as_posix(): _digest(path) for path in library}
    text = json.dumps([[*map(_digest, roots)], digests, versions()], sort_keys=True)
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def reached(script: Path) -> set[Path]:
    """The library's modules that a script imports, at any depth, and their packages' assets."""
    found: set[Path] = set()
    waiting = [script]
    while waiting:
        new = _imported(waiting.pop()) - found
        found |= new
        waiting += new
    folders = {path.parent for path in found} - {_PACKAGE}
    return found | {asset for folder in folders for asset in _assets(folder)}


@cache
def versions() -> dict[str, str]:
    """Of Python, rulecut and the packages that it requires."""
    required = [line for line in metadata.requires("rulecut") or [] if "extra ==" not in line]
    names = ["rulecut", *(re.split(r"[^\w.-]", line)[0] for line in required)]
    return {"python": platform.python_version()} | {name: metadata.version(name) for name in names}


@cache
def _digest(path: Path) -> str:
    return sha256(path)


@cache
def _assets(folder: Path) -> list[Path]:
    """The files other than modules in a package and its folders, but not in its subpackages."""
    found = []
    for path in folder.glob("[!._]*"):
        if path.is_file() and path.suffix != ".py":
            found.append(path)
        elif path.is_dir() and not (path / "__init__.py").exists():
            found += _assets(path)
    return found


@cache
def _imported(path: Path) -> set[Path]:
    """The files that a module's imports run. Ruff keeps every import in the library absolute."""
    files = set()
    for name in _names(path.read_text("utf-8")):
        parts = name.split(".")
        for depth in range(len(parts)):
            stem = _SOURCES.joinpath(*parts[: depth + 1])
            files |= {stem.with_suffix(".py"), stem / "__init__.py"}
    return {file for file in files if file.is_file()}


def _names(source: str) -> Iterator[str]:
    statements = _IMPORT.findall(_FOR_TYPES.sub("", source))
    for node in ast.parse("\n".join(statements)).body:
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)
