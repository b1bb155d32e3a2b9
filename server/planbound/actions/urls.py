"""The effect of a request to a URL."""

import re

from planbound.actions.action import Need, Unknown
from planbound.algebra.errors import ScopeError
from planbound.algebra.network import NetworkScope

_URL = re.compile(r"(?>(?:([A-Za-z][A-Za-z0-9+.-]*+):/++)?)([^/?#]*+)")
_HOST_AND_PORT = re.compile(r"(\[[^\]]*+\]|[^:]*+)(?>(?::[0-9]*+)?)")


def request_need(url: str, method: str, size: int | None = 0) -> Need | Unknown:
    # The explanations leave the URL out, since it may hold a password.
    host = host_of(url)
    if host is None:
        return Unknown("net", "the host of a URL cannot be told")
    try:
        return Need(NetworkScope(host, (method,)), size=size)
    except ScopeError as error:
        return Unknown("net", f"a request cannot be a scope: {error}")


def host_of(url: str) -> str | None:
    """The host of a URL, whose scheme may be left out. None where clients disagree about it."""
    authority = _split(url)[1]
    if "\\" in authority or authority.count("@") > 1:
        return None
    match = _HOST_AND_PORT.fullmatch(authority.rpartition("@")[2])
    return match[1] if match and match[1] else None


def scheme_of(url: str) -> str:
    return _split(url)[0].lower()


def _split(url: str) -> tuple[str, str]:
    match = _URL.match(url.strip())
    return (match[1] or "", match[2]) if match else ("", "")
