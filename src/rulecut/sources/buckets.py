"""Files and folders that a URL names, on S3 or here."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import quote, unquote

import pyarrow as pa
from pyarrow import fs

from rulecut.core.errors import RulecutError
from rulecut.core.files import StrPath
from rulecut.core.passwords import is_secret
from rulecut.sources import url_scheme

_URL = re.compile(
    r"(?P<scheme>[\w+.-]+)://(?:(?P<user>[^/:@]*):(?P<secret>.*)@)?(?P<bucket>[^/?:]*)"
    r"(?P<key>/.*?)?(?:\?(?P<options>\w+=.*))?",
    re.DOTALL,
)


def located(location: StrPath) -> tuple[fs.FileSystem, fs.FileInfo]:
    """A key is taken as it is typed and, if there is no such key, with its %20 and so on undone."""
    name = without_secrets(location)
    with reading(name):
        if url_scheme(location) == "s3":
            url = _parts(str(location))
            system, typed = _file_system(url, name), url["bucket"] + (url["key"] or "").rstrip("/")
            paths = [typed, unquote(typed)]
        else:
            system = fs.LocalFileSystem()
            path = Path(location).expanduser()
            if url_scheme(location):
                path = Path(system.from_uri(quote(str(location), ":/%"))[1])
            paths = [path.resolve().as_posix()]
        for info in map(system.get_file_info, dict.fromkeys(paths)):
            if info.type != fs.FileType.NotFound:
                return system, info
    raise RulecutError(f"{name}: There is no such file or folder.")


def without_secrets(location: StrPath) -> str:
    if not url_scheme(location):
        return str(location)
    url = _parts(str(location))
    kept = [pair for pair in (url["options"] or "").split("&") if not is_secret(pair.split("=")[0])]
    options = "?" + "&".join(kept) if any(kept) else ""
    return f"{url['scheme']}://{url['bucket']}{url['key'] or ''}{options}"


@contextmanager
def reading(name: str) -> Iterator[None]:
    try:
        yield
    except (pa.ArrowException, OSError) as error:
        raise RulecutError(f"{name} cannot be read: {str(error).splitlines()[0]}") from None


def _parts(url: str) -> re.Match[str]:
    if not (found := _URL.fullmatch(url)):
        raise RulecutError("An address must have the form s3://bucket/folder.")
    return found


def _file_system(url: re.Match[str], name: str) -> fs.FileSystem:
    account = f"{quote(url['user'], '%')}:{quote(url['secret'], '%')}@" if url["user"] else ""
    options = f"?{url['options']}" if url["options"] else ""
    try:
        return fs.FileSystem.from_uri(f"s3://{account}{url['bucket']}{options}")[0]
    except pa.ArrowInvalid:  # Its message would repeat the address, with any secret in it.
        raise RulecutError(f"{name} is not an address such as s3://bucket/folder.") from None
