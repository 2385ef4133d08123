"""A text file's bytes, unzipped and in UTF-8."""

import codecs
import gzip
import math
import re
import zlib
from pathlib import Path

from charset_normalizer import from_bytes

from rulecut.core.errors import RulecutError
from rulecut.core.limits import MAX_LINE_BYTES, check_bytes
from rulecut.core.options import option

_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252", "latin_1"]


def read_text(path: Path, encoding: str | None, most: int | None = None) -> tuple[bytes, str]:
    """The file's text in UTF-8, and the encoding that it had. ``most`` bytes give a first part."""
    data = _unzipped(path, most)
    if len(data) == most:
        # A line's end is the boundary of a character too. In UTF-16 and UTF-32 its zeros follow.
        end = max(data.rfind(b"\n"), data.rfind(b"\r")) + 1
        data = data[: end + (-end % 4 if data[end : end + 1] == b"\0" else 0)]
    if encoding is None:
        # Tables hold too little prose to be judged by it. With these settings the answer is the
        # first encoding in which all the bytes are valid.
        match = from_bytes(
            data, 1, 1, math.inf, cp_isolation=_ENCODINGS, preemptive_behaviour=False
        ).best()
        assert match is not None  # Any bytes are valid in Latin-1.
        text, encoding = str(match), match.encoding.replace("_", "-")
        _refuse_binary(text)
        if not encoding.startswith("utf"):
            _refuse_damaged_utf8(data)
    else:
        text = _decoded(data, encoding)
        _refuse_binary(text)
    if encoding == "utf-8":
        return data.removeprefix(codecs.BOM_UTF8), encoding
    return text.removeprefix("\ufeff").encode(), encoding


def line_at(data: bytes, offset: int) -> int:
    """The line, from 1, in which a byte stands."""
    ends = data.count(b"\n", 0, offset)
    if b"\r" in data:
        ends += data.count(b"\r", 0, offset) - data.count(b"\r\n", 0, offset)
    return ends + 1


def _unzipped(path: Path, most: int | None) -> bytes:
    with path.open("rb") as file:
        zipped = file.peek(2).startswith(b"\x1f\x8b")
        if most is None:
            check_bytes(path.stat().st_size)
        try:
            stream = gzip.GzipFile(fileobj=file) if zipped else file
            size = 0
            # Measured first, so that a file that is refused takes no memory.
            while zipped and most is None and (block := stream.read(1 << 24)):
                check_bytes(size := size + len(block))
            stream.seek(0)
            data = stream.read(most or size or -1) if zipped or most else path.read_bytes()
        except (gzip.BadGzipFile, EOFError, zlib.error) as error:
            raise RulecutError(f"The gzip file is damaged or cut short ({error}).") from None
    for start in range(0, len(data) - MAX_LINE_BYTES, MAX_LINE_BYTES):
        if all(data.find(end, start, start + MAX_LINE_BYTES) < 0 for end in (b"\n", b"\r")):
            raise RulecutError(
                f"Line {line_at(data, start)} is longer than the limit of "
                f"{MAX_LINE_BYTES // 10**6} MB. A table has one row on each line."
            )
    return data


def _decoded(data: bytes, encoding: str) -> str:
    try:
        return data.decode(encoding)
    except UnicodeDecodeError as error:
        before = data[: error.start].decode(encoding, "replace").encode()
        raise RulecutError(
            f"Line {line_at(before, len(before))} has a byte that is not in {encoding} "
            f"(0x{data[error.start]:02X}). Correct it there, or name the file's encoding with "
            f"{option('encoding')}."
        ) from None


def _refuse_damaged_utf8(data: bytes) -> None:
    """One stray byte must not make every other accent of a file read as two letters."""
    valid = data.decode("utf-8", "ignore")
    accents = len(valid) - len(valid.encode("ascii", "ignore"))
    if data.startswith(codecs.BOM_UTF8) or accents >= len(data) - len(valid.encode()):
        _decoded(data, "utf-8")


def _refuse_binary(text: str) -> None:
    if re.search("[\x01-\x08]|\0.\0.\0.\0[^\0]", text[:4096]) and "\0" in text[:4096]:
        raise RulecutError(
            "The file is not a text table, a workbook or Parquet. If it is UTF-16 text, pass "
            f"{option('encoding', 'utf-16-le')}."
        )
