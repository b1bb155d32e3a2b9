"""Hiding credentials in whatever is shown or logged. All of it comes through `mask_credentials` or `masked_arguments`.

Text is taken apart into effects, commands and words. A word is masked when the catalogue, the word before it or its
own shape says so, or when the call that it came from does: see `MarkedText`.
"""

import json
import re
from collections.abc import Iterable, Sequence
from functools import cache
from importlib import import_module
from typing import Protocol, cast

from planbound.base import limits
from planbound.base.credential_names import (
    announces_credential,
    is_given_credential,
    is_setting,
    is_value,
    looks_like_credential,
)
from planbound.base.credential_shapes import MASK as MASK
from planbound.base.credential_shapes import mask_shapes, may_hold_credential

CONTEXT = 8192  # How far past a cut a credential that begins before it may show what it is.
_DEEPEST = 6  # Scripts in words in scripts.
_ORACLE = ("sqlplus", "sqlldr", "expdp", "impdp")  # Their first operand holds one.
_USER_FLAGS = frozenset(("-u", "--user", "--proxy-user"))

_ITEM = (
    r'(?:"(?>(?:[^"\\]++|\\.)*)"|(?>(?:[^\s",`]++|`(?![.,;:)]?+(?:\s|$)))*))'  # A closing backtick is not part of it.
)
_LISTED_ITEM = rf"(?:^|,)({_ITEM})"
_EFFECT = (
    rf'\b((?i:exec(?:-prefix)?:|command:|(?:(?:read|write|delete)(?:-tree)?|tool|secret):(?=")))'
    rf"({_ITEM}(?>(?:,{_ITEM})*))(?:([ \t]++(?i:with)[ \t]++)({_ITEM}))?"
)
_CONDITION_VALUE = r'"(?>(?:[^"\\]++|\\.)*)"|[^"+\[\]]++'
_CONDITION = r',([\w.-]++)=((?>(?:"(?>(?:[^"\\]++|\\.)*)"|[^\s",`]++|`(?![.,;:)]?+(?:\s|$)))+))'
_TOOL_CALL = rf'\btool:(?>(?:"(?>(?:[^"\\]++|\\.)*)"|[^\s",`]{{1,256}}+))((?>(?:{_CONDITION})+))'
# In a word of its own, a URL's password may hold anything.
_URL_PASSWORD = r"(?s)([^\s:]*+(?>(?::\w++)?)://[^\s/:@]*+:)(?![0-9]++(?:[/?\s]|$)|\$)[^\n]{1,256}(?=@[\w\[])"

_compiled = cache(re.compile)


class MarkedText(str):
    """Exact text that holds a credential which only its call shows to be one, as after `PASSWORD=x; m $PASSWORD`.

    It equals the plain text, so decisions are the same. Text that is built from it is plain again.
    """

    masked: str


def marked(text: str, masked: str) -> str:
    if masked == text:
        return text
    found = MarkedText(text)
    found.masked = masked
    return found


def masked_span(text: str, masked: str) -> tuple[int, int]:
    """The part of `text` from its first credential to the end of its last."""
    start = _shared_start(text, masked.partition(MASK)[0])
    return start, len(text) - _shared_start(text[start:][::-1], masked.rpartition(MASK)[2][::-1])


def _shared_start(left: str, right: str) -> int:
    differing = (at for at, (one, other) in enumerate(zip(left, right, strict=False)) if one != other)
    return next(differing, min(len(left), len(right)))


class _Commands(Protocol):
    def mask_options(self, argv: Sequence[str]) -> dict[int, str]: ...
    def may_take_credentials(self, text: str) -> bool: ...


class _Lines(Protocol):
    def mask_line(self, line: str, depth: int) -> str: ...


# The catalogue and the shell's scanner lie in a higher layer, yet a message from any layer may quote a command. They
# are loaded by name, so that masking does not depend on what happens to be imported, and other text never pays.
@cache
def _commands() -> _Commands:
    return cast(_Commands, import_module("planbound.actions.programs.credentials"))


@cache
def _lines() -> _Lines:
    return cast(_Lines, import_module("planbound.actions.shell.masked_line"))


def mask_credentials(text: str, depth: int = 0) -> str:
    """Mask a shell line, a message, a line of a plan or an effect as it is spelled. A masked effect still parses."""
    if isinstance(text, MarkedText):
        text = text.masked
    if len(text) > limits.MASKED_CHARACTERS:
        return _mask_start(text[: limits.MASKED_CHARACTERS], depth)
    if "tool:" not in text or "=" not in text:
        return _mask_text(text, depth)
    pieces, position = [], 0
    for call in _compiled(_TOOL_CALL).finditer(text):
        conditions = _compiled(_CONDITION).sub(lambda each: _mask_condition(each, depth), call[1])
        pieces += [_mask_text(text[position : call.start(1)], depth), conditions]
        position = call.end()
    return "".join((*pieces, _mask_text(text[position:], depth)))


def masked_arguments(argv: Sequence[str], depth: int = 0) -> tuple[str, ...]:
    """One word for each of `argv`."""
    words, room = [], limits.MASKED_CHARACTERS
    for word in argv:
        if (room := room - len(word) - 1) < -1:
            break
        words.append(word.masked if isinstance(word, MarkedText) else word)
    for position, word in _commands().mask_options(words).items() if len(words) > 1 else ():
        words[position] = word
    if depth <= _DEEPEST and (may_hold_credential(text := "\0".join(words)) or _has_space(text) or ":" in text):
        words = list(_mask_words(words, depth))
    return (*words, *[MASK] * (len(argv) - len(words)))


def _mask_words(words: Sequence[str], depth: int) -> Iterable[str]:
    previous = earlier = ""
    for word in words:
        name, equals, value = word.partition("=")
        user, colon, password = word.partition(":")
        if announces_credential(previous, word) or is_setting(earlier, previous, word):
            yield MASK
        elif previous in _USER_FLAGS and colon and is_value(password) and not password.isdigit():
            yield f"{user}:{MASK}"
        elif earlier == "printf" and "%s" in previous and is_value(word) and mask_shapes(previous) != previous:
            yield MASK
        elif colon and _is_header(previous, user) and is_value(password.lstrip()):
            yield word.removesuffix(password.lstrip()) + MASK
        elif equals and previous not in ("-c", "-lc") and is_value(value) and _names_value(name, value):
            yield f"{name}={MASK}"
        elif "://" in word and "@" in word and (url := _compiled(_URL_PASSWORD).match(word)):
            yield mask_shapes(url[1] + MASK + word[url.end() :])
        else:
            yield mask_credentials(word, depth + 1)
        earlier, previous = previous, word


def _is_header(flag: str, name: str) -> bool:
    return (flag in ("-H", "--header") or name.startswith("X-")) and looks_like_credential(name)


def _names_value(name: str, value: str) -> bool:
    return is_given_credential(name.removesuffix("+"), value) or announces_credential(name, value)


def _mask_start(start: str, depth: int) -> str:
    """What lies past the limit is not looked at, and so not shown."""
    if start.startswith(("exec:", "exec-prefix:")):
        kind, _, items = start.partition(":")
        whole = _compiled(r'(?>(?:(?:"(?>(?:[^"\\]++|\\.)*)"|[^\s",]*+),)*)').match(items)
        return _mask_text(f"{kind}:{whole[0] if whole else ''}{MASK}", depth)
    return mask_credentials(start, depth)[:-CONTEXT] + MASK


def _mask_condition(condition: re.Match[str], depth: int) -> str:
    """Value by value, so that one credential does not take the arguments after it along."""
    name, value = condition.groups()
    if any(map(looks_like_credential, name.split("."))) and value not in ("none", "true", "false", "*", "{}", "[]"):
        return f",{name}={MASK}"
    return f",{name}={_compiled(_CONDITION_VALUE).sub(lambda each: _mask_value(each[0], depth), value)}"


def _mask_value(spelled: str, depth: int) -> str:
    try:
        value = _read(spelled)
    except ValueError:
        return _mask_plain(spelled, depth)
    masked = masked_arguments((value,), depth)[0]
    if masked == value or not spelled.startswith('"'):
        return spelled if masked == value else masked
    return json.dumps(masked, ensure_ascii=not masked.isprintable()).replace("*", "\\u002a")


def _mask_text(text: str, depth: int) -> str:
    if ":" not in text or not any(map(text.lower().__contains__, ("exec:", "exec-prefix:", "command:", ':"'))):
        return _mask_plain(text, depth)
    if ":" in (plain := text.partition(":")[2]) or not _is_bare_command(text, plain):
        pieces, position = [], 0
        for effect in _compiled(_EFFECT).finditer(text):
            pieces += [_mask_plain(text[position : effect.start()], depth), effect[1], _mask_effect(effect, depth)]
            position = effect.end()
        return "".join((*pieces, _mask_plain(text[position:], depth)))
    return text.removesuffix(plain) + ",".join(masked_arguments(plain.split(","), depth))


def _is_bare_command(text: str, items: str) -> bool:
    """The usual case, for which the hook need not compile a pattern."""
    return text.startswith(("exec:", "exec-prefix:")) and not _has_space(items) and set(items).isdisjoint('"`')


def _mask_effect(effect: re.Match[str], depth: int) -> str:
    """Its items, and the argument that a restriction names after `with`."""
    _, spelled, joint, argument = effect.groups()
    items = [match[1] for match in _compiled(_LISTED_ITEM).finditer(spelled)] + [argument] * bool(joint)
    try:
        argv = list(map(_read, items))
    except ValueError:
        argv = [item.strip('"') for item in items]
    masked = [
        item if new == old else json.dumps(new, ensure_ascii=not new.isprintable()) if item[:1] == '"' else new
        for item, old, new in zip(items, argv, masked_arguments(argv, depth), strict=True)
    ]
    return ",".join(masked[:-1]) + joint + masked[-1] if joint else ",".join(masked)


def _read(item: str) -> str:
    return str(json.loads(item, strict=False)) if item.startswith('"') else item


def _mask_plain(text: str, depth: int) -> str:
    is_telling = may_hold_credential(text)
    if _has_space(text) and (is_telling or _may_be_command(text)):
        text = _lines().mask_line(text, depth) if depth < _DEEPEST else MASK
    return mask_shapes(text) if is_telling else text


def _has_space(text: str) -> bool:
    return " " in text or "\t" in text or "\n" in text


def _may_be_command(text: str) -> bool:
    """Whether it feeds text to a program, or names one that takes credentials with an option or a telling word."""
    if "<<<" in text or ("|" in text and ("echo " in text or "printf " in text)):
        return True
    starts = (" -", "\t-", "\n-", "'-", '"-', "\\-", "login", "config", "add_user", "alias", "unseal", "/p:", *_ORACLE)
    return any(map(text.__contains__, starts)) and ("sudo" in text or _commands().may_take_credentials(text))
