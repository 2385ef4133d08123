"""Passwords in addresses, well formed or mistyped, which nothing may print, log or save."""

import re

_PATTERNS = [
    # After a scheme, a password may hold spaces, and the @ that ends it may have been forgotten.
    r"((?::[/\\]+|//)[^\s/\\:\[]*:)(?!\s|(?:\d{1,5}(?!\w)|[/\\])[^\s@]*(?!\S))(?:.*(?=@)|\S+)",
    r"((?<!\S)[^\s:\[]*:)(?![/\\])\S+(?=@)",
    r"((?:\b\w*(?:pas+w\w*|pwd)|[?&;][\w-]*(?:pass|secret\w*|token|signature|sig)) ?= ?)"
    r"(?:'[^']*'|\{[^}]*\}|(?:(?![&;][\w-]+=)\S)+)",
]


def redacted(text: object) -> str:
    """Any text, with stars for whatever may be a password. In doubt, it hides too much.

    Examples
    --------
    >>> redacted("No file postgres:/me:s3cret@db/shop, or db/shop?password=s3cret")
    'No file postgres:/me:***@db/shop, or db/shop?password=***'
    """
    text = str(text)
    for pattern in _PATTERNS:
        text = re.sub(pattern, r"\1***", text, flags=re.IGNORECASE)
    return text


def is_secret(option: str) -> bool:
    """Whether an option of a URL, by its name, holds a password and not the path of a file."""
    return bool(re.search(r"(?i)pas+w|pwd|secret|token|(access|scram).*key", option))


def holds_password(text: object) -> bool:
    return redacted(text) != str(text)
