"""This module keeps secrets out of what is written and printed, since servers and tracebacks quote them."""

import os
import re
from collections.abc import Iterable

REDACTED = "[redacted]"
"""This stands in the place of a secret."""

_SECRET_VARIABLE = re.compile("KEY|TOKEN|SECRET|PASSWORD|CREDENTIAL", re.IGNORECASE)
_SECRET_FIELD = re.compile(
    r"(?<!cache_)key|token(?!s|iz)|secret|passw|passphrase|credential|auth(?!or(?!iz))"
    r"|cookie|session|signature|jwt|bearer",
    re.IGNORECASE,
)
_SECRET_SHAPE = re.compile(
    r"^(bearer|basic) \S+$|\bsk-\S"
    r"|[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}"  # a UUID
    r"|(?<![a-z\d])(?=[a-z]*\d)(?=\d*[a-z])[a-z\d]{16}",  # no word mixes so many letters and digits
    re.IGNORECASE,
)
_SHORTEST_SECRET = 6
"""A shorter value is a setting, such as `1` or `false`, and redacting it would spoil ordinary text."""
_URL = re.compile(r"https?://[^\s'\"<>]+")

_kept_secrets: set[str] = set()


def keep_secret(secrets: Iterable[str]) -> None:
    """Have `redacted` hide these too, for as long as this process lives."""
    _kept_secrets.update(secrets)


def redacted(text: str) -> str:
    """Return the text without any secret that is kept or in the environment, nor any URL's credentials."""
    values = {value.strip() for name, value in os.environ.items() if _SECRET_VARIABLE.search(name)}
    secrets = [value for value in values | _kept_secrets if len(value) >= _SHORTEST_SECRET]
    for secret in sorted(secrets, key=len, reverse=True):  # longest first, since one may hold another
        text = text.replace(secret, REDACTED)
    return _URL.sub(lambda match: bare_url(match[0]), text)


def has_secret_name(name: str) -> bool:
    """Return whether a header or a field of that name is likely to hold a secret."""
    return bool(_SECRET_FIELD.search(name))


def looks_secret(value: str) -> bool:
    """Return whether a value has the shape of a key, or holds a secret that is known."""
    return bool(_SECRET_SHAPE.search(value)) or redacted(value) != value


def bare_url(url: str) -> str:
    """Return the URL without its user, password and query. It need not be well formed."""
    without_query = url.partition("?")[0]
    scheme, _, rest = without_query.partition("://")
    authority, slash, path = rest.partition("/")
    host = authority.rpartition("@")[2]
    return f"{scheme}://{host}{slash}{path}"
