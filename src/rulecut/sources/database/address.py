"""A database's URL, taken apart so that nothing that is shown or stored holds its password."""

import re
from dataclasses import dataclass, field
from urllib.parse import quote, unquote

from rulecut.core.errors import RulecutError
from rulecut.sources.database import dialect_of

_SERVER = re.compile(
    # Options may hold an @ only after a database. Anywhere else, it ends a password.
    r"(?P<host>\[[^\]]*\]|[^:/?@]*)(?::(?P<port>\d{1,5}))?(?:/(?P<database>[^?@]*)|(?!.*@))"
    r"(?:\?(?P<options>\w+=[^&]*(?:&\w+=[^&]*)*))?",
    re.DOTALL,
)


@dataclass(frozen=True)
class Address:
    dialect: str
    shown: str
    """The URL without its password and options."""
    database: str
    """Its name on the server, or the path of its file."""
    host: str = ""
    port: int | None = None
    user: str = ""
    password: str = field(default="", repr=False)
    options: dict[str, str] = field(default_factory=dict, repr=False)

    def hidden(self, text: str) -> str:
        """A driver's message without the password, should it quote it."""
        secrets = [self.password, *(v for k, v in self.options.items() if "pass" in k.lower())]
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
        path = rest.partition("?")[0]
        return Address(dialect, f"{scheme}://{path}", path.removeprefix("/"))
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
    pairs = (pair.split("=", 1) for pair in (server["options"] or "").split("&") if pair)
    options = {key: unquote(value) for key, value in pairs}
    user, _, password = account.partition(":")
    place = server[0].partition("?")[0]
    return Address(
        dialect,
        f"{scheme}://{user}{'@' if user else ''}{place}",
        unquote(server["database"] or ""),
        unquote(server["host"].strip("[]")),
        int(server["port"]) if server["port"] else None,
        options.pop("user", unquote(user)),
        options.pop("password", unquote(password)),
        options,
    )
