"""Getting a catalogued file from the bundle, its publisher or a mirror, verified by checksum."""

import shutil
import zipfile
import zlib
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from urllib.parse import quote, unquote, urlsplit

from rulecut.core import files
from rulecut.core.errors import RulecutError
from rulecut.core.files import StrPath

TIMEOUT_SECONDS = (10.0, 60.0)  # To connect, and between two packets.
_UCI_ROOT = "/static/public/"


class _Absent(Exception):
    """The place answered, and does not offer the file. Asking again would not help."""


class _WrongBytes(ValueError):
    """Not the catalogued file. pooch retries a download that raises a ValueError."""


def fetch(
    target: StrPath,
    *,
    file: str,
    sha256: str,
    url: str | None,
    source: str,
    bundled: StrPath,
    retries: int = 3,
) -> None:
    """Write the file named ``file`` to ``target``, whole and verified, or not at all.

    ``sha256`` is the checksum of the plain file, and ``url`` the address of that file or of a zip
    archive that holds it. ``source`` says where to look:

    - ``"bundled"``: the folder ``bundled``, or ``url`` for a file that is not bundled.
    - ``"uci"``: ``url``, or the bundle for a file that has no address.
    - A mirror's folder or base URL, which holds plain files or archives by name, or archives
      under UCI's own paths. The bundle supplies a file with no address that the mirror lacks.

    Cut connections, server errors and wrong bytes are tried ``retries`` more times, by pooch
    (Uieda et al. 2020). Every failure is a RulecutError.

    Example::

        fetch("out/zoo.data", file="zoo.data", sha256=checksum, url=None,
              source="bundled", bundled="data")
    """
    if retries < 0:
        raise RulecutError(f"retries must be 0 or more, not {retries}.")
    failure = f"Could not get {file} with source: {source}."
    advice = "Set `source` to bundled, uci, or the folder or URL of a mirror that holds it."
    copy = Path(bundled) / file
    problems = []
    try:
        if source == "bundled" and url and not copy.is_file():
            failure += " It is not bundled, so it has to be downloaded."
            advice = "Connect to the network, or set `source` to a mirror that holds it."
            places: list[str | Path] = [url]
        elif source in ("bundled", "uci"):
            places = [url if source == "uci" and url else copy]
        else:
            places = _mirror_places(source, file, url) + ([] if url else [copy])
    except (OSError, ValueError) as error:
        raise RulecutError(f"{failure} {error} {advice}") from error

    with TemporaryDirectory() as scratch:
        plain = Path(scratch) / "plain"
        corrupt = False
        for place in places:
            if corrupt and place is copy:  # A bad copy on the mirror should not go unnoticed.
                break
            try:
                if isinstance(place, str):
                    _download(place, plain, file, sha256.lower(), retries)
                else:
                    _unpack(place, plain, file, sha256.lower())
            except (_Absent, _WrongBytes) as error:
                corrupt |= isinstance(error, _WrongBytes)
                problems.append(f"{place}: {error}.")
            except (OSError, ValueError) as error:  # The other places are on the same host.
                problems.append(f"{place}: {_cause(error)}.")
                break
            else:
                _deliver(plain, target)
                return
    raise RulecutError(" ".join([failure, *problems, advice]))


def _mirror_places(source: str, file: str, url: str | None) -> list[str | Path]:
    path = unquote(urlsplit(url or "").path)
    names = [file, PurePosixPath(path).name, path.partition(_UCI_ROOT)[2]]
    names = [name for name in dict.fromkeys(names) if name]
    if urlsplit(source).scheme in ("http", "https"):
        return [f"{source.rstrip('/')}/{quote(name, safe='/+')}" for name in names]
    folder = Path(source.removeprefix("file://")).expanduser()
    if not source or not folder.is_dir():
        raise RulecutError("That is neither a folder nor an http(s) URL.")
    return [folder / name for name in names]


def _download(url: str, plain: Path, file: str, sha256: str, retries: int) -> None:
    import pooch

    if urlsplit(url).scheme not in ("http", "https"):
        raise _Absent("not an http(s) URL")
    get = pooch.HTTPDownloader(timeout=TIMEOUT_SECONDS, chunk_size=1 << 16)
    received = plain.with_name("received")

    # The checksum is the plain file's, so unpacking is part of the step that pooch repeats.
    def get_and_unpack(address: str, output: str, _: object) -> None:
        try:
            get(address, received, None)
        except OSError as error:
            status = _status(error)
            if 400 <= status < 500 and status not in (408, 429):
                raise _Absent(f"HTTP {status}") from error
            raise
        _unpack(received, Path(output), file, sha256)

    registry = pooch.Pooch(
        plain.parent, "", {plain.name: sha256}, {plain.name: url}, retry_if_failed=retries
    )
    registry.fetch(plain.name, downloader=get_and_unpack)


def _unpack(origin: Path, plain: Path, file: str, sha256: str) -> None:
    """Copy ``origin`` to ``plain`` if it has the checksum, or else its member that has."""
    if not origin.is_file():
        raise _Absent("no such file")
    found = files.sha256(origin)
    if found == sha256:
        shutil.copyfile(origin, plain)
        return
    if zipfile.is_zipfile(origin):
        try:
            with zipfile.ZipFile(origin) as archive:
                members = [name for name in archive.namelist() if f"/{name}".endswith(f"/{file}")]
                for name in members:
                    with archive.open(name) as member, plain.open("wb") as output:
                        shutil.copyfileobj(member, output)
                    found = files.sha256(plain)
                    if found == sha256:
                        return
        except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
            raise _WrongBytes(f"the archive cannot be read ({error})") from error
        if not members:
            raise _WrongBytes(f"the archive holds no {file}")
    raise _WrongBytes(f"the checksum is {found}, not {sha256}")


def _deliver(plain: Path, target: StrPath) -> None:
    try:
        with files.replacing(target) as partial:
            shutil.copyfile(plain, partial)
    except OSError as error:
        raise RulecutError(f"Could not write {target}: {error.strerror}.") from error


def _status(error: Exception) -> int:
    return getattr(getattr(error, "response", None), "status_code", 0)


def _cause(error: BaseException) -> str:
    """The innermost reason, without the layers that the HTTP libraries wrap around it."""
    while inner := error.__cause__ or error.__context__:
        error = inner
    return f"the transfer failed ({getattr(error, 'strerror', None) or error})"
