"""When two calls are the same call. Receipt logs store this digest, so it cannot change."""

import json
from collections.abc import Mapping

_EXACT = frozenset((str, int, bool, type(None)))
_encode = json.JSONEncoder(sort_keys=True, check_circular=False, default=repr).encode


def identity_of(tool: str, arguments: object, salt: str = "") -> str:
    """Equal for the same tool with the same JSON, where `1.0` is `1`. A salt keeps a stored one from being guessed."""
    from hashlib import sha256  # Most calls of the hook do not need it.

    try:
        text = _encode([salt, tool, _plain(arguments)])
    except RecursionError:
        text = _encode([salt, tool])
    return sha256(text.encode()).hexdigest()[:32]


def _plain(value: object) -> object:
    if type(value) in _EXACT:
        return value
    if isinstance(value, Mapping):
        return {str(key): _plain(member) for key, member in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(member) for member in value]
    return int(value) if isinstance(value, float) and value.is_integer() else value
