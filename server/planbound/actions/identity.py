"""When two calls are the same call. Receipt logs store this digest, so it cannot change."""

import json
import sys
from collections.abc import Mapping
from functools import cache
from importlib import import_module
from types import ModuleType

_SHORT_TEXT = 1024
_EXACT = frozenset((str, int, bool, type(None)))
_encode = json.JSONEncoder(sort_keys=True, check_circular=False, default=repr).encode


def identity_of(tool: str, arguments: object, salt: str = "") -> str:
    """Equal for the same tool with the same JSON, where `1.0` is `1`. A salt keeps a stored one from being guessed."""
    try:
        text = _encode([salt, tool, _plain(arguments)])
    except (RecursionError, ValueError):  # Too deep, or a number with more digits than Python will write.
        text = _encode([salt, tool])
    return str(_hashes(len(text) < _SHORT_TEXT).sha256(text.encode()).hexdigest())[:32]


@cache
def _hashes(is_short: bool) -> ModuleType:
    """Loading OpenSSL takes a twentieth of a call of the hook, and only pays on a long text."""
    own = "_sha2" if sys.version_info >= (3, 12) else "_sha256"
    try:
        return import_module(own if is_short else "hashlib")
    except ImportError:  # A Python may be built without its own.
        return import_module("hashlib")


def _plain(value: object) -> object:
    if type(value) in _EXACT:
        return value
    if isinstance(value, Mapping):
        return {str(key): _plain(member) for key, member in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(member) for member in value]
    return int(value) if isinstance(value, float) and value.is_integer() else value
