"""The effect of a request to a URL."""

import re
from collections.abc import Iterable

from planbound.actions.action import Need, Unknown
from planbound.algebra.errors import ScopeError
from planbound.algebra.network import WEB_PORTS, DataClass, NetworkScope, Port, split_port

_URL = re.compile(r"(?>(?:([A-Za-z][A-Za-z0-9+.-]*+):/++)?)([^/?#]*+)")
_HOST_AND_PORT = re.compile(r"(\[[^\]]*+\]|[^:]*+)(?>(?::([0-9]*+|\*))?)")
_USUAL_PORTS = {
    **dict.fromkeys(("http", "ws"), 80),
    **dict.fromkeys(("https", "wss"), 443),
    **dict.fromkeys(("ssh", "sftp", "scp", "git+ssh"), 22),
    "ftp": 21,
    "ftps": 990,
    "git": 9418,
    "rsync": 873,
}


def request_need(url: str, method: str, size: int | None = 0) -> Need | Unknown:
    # The explanations leave the URL out, since it may hold a password.
    if host_of(url) is None:
        return Unknown("net", "the host of a URL cannot be told")
    try:
        return need_for(url, (method,))._replace(size=size)
    except ScopeError as error:
        return Unknown("net", f"a request cannot be a scope: {error}")


def need_for(url: str, methods: Iterable[str], data_class: DataClass = DataClass.PUBLIC, *, tree: bool = False) -> Need:
    """Raises `ScopeError`."""
    port = _port_of(url)
    web_port = next((each for each in WEB_PORTS if each == port), None)
    scope = NetworkScope(host_of(url) or "", methods, data_class, tree=tree, port=None if web_port else port)
    return Need(scope, web_port=web_port)


def host_of(url: str) -> str | None:
    """The host of a URL, whose scheme may be left out. None where clients disagree about it."""
    match = _host_and_port(url)
    return match[1] if match and match[1] else None


def _port_of(url: str) -> Port:
    match, scheme = _host_and_port(url), scheme_of(url)
    if match and match[2]:
        return split_port(f":{match[2]}")[1]
    return _USUAL_PORTS.get(scheme, "*") if scheme else None


def _host_and_port(url: str) -> re.Match[str] | None:
    authority = _split(url)[1]
    if "\\" in authority or authority.count("@") > 1:
        return None
    return _HOST_AND_PORT.fullmatch(authority.rpartition("@")[2])


def scheme_of(url: str) -> str:
    return _split(url)[0].lower()


def _split(url: str) -> tuple[str, str]:
    match = _URL.match(url.strip())
    return (match[1] or "", match[2]) if match else ("", "")
