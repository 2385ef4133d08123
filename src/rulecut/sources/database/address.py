"""A database's URL, taken apart so that nothing that is shown or stored holds its password."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import quote, unquote, urlencode

from rulecut.core.errors import RulecutError
from rulecut.core.passwords import is_secret
from rulecut.sources.database import dialect_of

_HOST = r"(\[[^\]]*\]|[^:/?@,]*)(?::(\d{1,5}))?"
_SERVER = re.compile(
    # Options may hold an @ only after a database. Anywhere else, it ends a password.
    rf"(?P<hosts>{_HOST}(?:,{_HOST})*)(?:/(?P<database>[^?@]*)|(?!.*@))"
    r"(?:\?(?P<options>[\w-]+=[^&]*(?:&[\w-]+=[^&]*)*))?",
    re.DOTALL,
)
_FILE_OPTION = re.compile(r"ssl[_-]?(ca|capath|cert|key|rootcert|crl|crldir)|passfile")


@dataclass(frozen=True)
class Address:
    dialect: str
    shown: str
    """The URL without its password and options."""
    database: str
    """Its name on the server, or the path of its file."""
    hosts: tuple[tuple[str, str], ...] = ()
    """Each server's name and port, in the order in which they are tried. Either may be empty."""
    user: str = ""
    password: str = field(default="", repr=False)
    options: dict[str, str] = field(default_factory=dict, repr=False)

    @property
    def saved(self) -> str:
        """The URL without passwords. From any folder, it opens the same rows as safely."""
        place, kept = self.shown, {k: v for k, v in self.options.items() if not is_secret(k)}
        if not self.hosts:
            place = f"{place.partition(':')[0]}:///{_absolute(self.database)}"
        for key, value in kept.items():
            if _FILE_OPTION.fullmatch(key) and value not in ("", "system"):
                kept[key] = _absolute(value)
        return f"{place}?{urlencode(kept, safe='/', quote_via=quote)}" if kept else place

    def hidden(self, text: str) -> str:
        """A driver's message without the password, should it quote it."""
        secrets = [self.password, *(v for k, v in self.options.items() if is_secret(k))]
        for secret in filter(None, secrets):
            text = text.replace(secret, "***").replace(quote(secret, safe=""), "***")
        return text


def parse(url: str) -> Address:
    """A password may hold any sign, escaped or not: it ends at the last @ before the server."""
    dialect = dialect_of(url)
    if dialect is None:
        raise RulecutError(
            "A database's URL begins with sqlite://, duckdb://, postgresql:// or mysql://."
        )
    scheme, rest = url.split("://", 1)
    if dialect in ("sqlite", "duckdb"):
        if re.match(r"[^/]*:.*@", rest):
            raise RulecutError(f"A file has no user or password: write {scheme}:///PATH.")
        path, _, query = rest.partition("?")
        file = path.removeprefix("/")
        return Address(dialect, f"{scheme}://{path}", file, options=_options(query))
    account, server = "", _SERVER.fullmatch(rest)
    for at in [] if server else re.finditer("@", rest):
        if server := _SERVER.fullmatch(rest, at.end()):
            account = rest[: at.start()]
            break
    if server is None:
        raise RulecutError(
            f"The URL must have the form {scheme}://USER:PASSWORD@HOST:PORT/DATABASE, in which "
            "only the database is required."
        )
    options = _options(server["options"] or "")
    user, _, password = account.partition(":")
    user = quote(options.pop("user"), safe="") if "user" in options else user
    hosts = re.findall(f"{_HOST},", server["hosts"] + ",")
    return Address(
        dialect,
        f"{scheme}://{user}{'@' if user else ''}{server[0].partition('?')[0]}",
        unquote(server["database"] or ""),
        tuple((unquote(host.strip("[]")), port) for host, port in hosts),
        unquote(user),
        options.pop("password", unquote(password)),
        options,
    )


def _options(text: str) -> dict[str, str]:
    pairs = (pair.partition("=") for pair in text.split("&") if pair)
    return {key: unquote(value) for key, _, value in pairs}


def _absolute(path: str) -> str:
    return str(Path(path).expanduser().absolute())
