"""Keeps API keys out of what is written and printed. Servers and tracebacks quote them."""

import os
import re

_SECRET_NAME = re.compile("KEY|TOKEN|SECRET|PASSWORD|CREDENTIAL", re.IGNORECASE)
_URL = re.compile(r"https?://[^\s'\"<>]+")


def redacted(text: str) -> str:
    values = {value.strip() for name, value in os.environ.items() if _SECRET_NAME.search(name)}
    for value in sorted((value for value in values if len(value) >= 6), key=len, reverse=True):
        text = text.replace(value, "[redacted]")
    return _URL.sub(lambda match: bare_url(match[0]), text)


def bare_url(url: str) -> str:
    """Without a user, a password or a query."""
    scheme, _, rest = url.partition("?")[0].partition("://")
    host, slash, path = rest.partition("/")
    return f"{scheme}://{host.rpartition('@')[2]}{slash}{path}"
