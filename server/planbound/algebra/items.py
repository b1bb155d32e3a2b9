"""How one item of an effect expression is spelled: bare, or as a JSON string."""

import json
import re
from collections.abc import Sequence

from planbound.algebra.errors import ScopeError
from planbound.algebra.globs import Glob

_ITEM = re.compile(r'"(?>(?:[^"\\]++|\\.)*)"|[^",]*')
_ESCAPE_OR_STAR = re.compile(r"\\.|\*")
_as_json = json.JSONEncoder(ensure_ascii=False).encode


def spell(item: str) -> str:
    return item if item and _is_bare(item) else quote(item)


def spell_items(items: Sequence[str]) -> str:
    return ",".join(items if "" not in items and _is_bare("".join(items)) else map(spell, items))


def _is_bare(text: str) -> bool:
    return text.isprintable() and " " not in text and "," not in text and '"' not in text and "\\" not in text


def quote(item: str) -> str:
    quoted = _as_json(item)
    if quoted.isprintable():
        return quoted
    return "".join(char if char.isprintable() else json.dumps(char)[1:-1] for char in quoted)


def spell_glob(glob: Glob) -> str:
    """Spell a name whose parts are joined by wildcards; a star inside a part is literal."""
    if "*" not in "".join(glob):
        return spell("*".join(glob))
    return '"' + "*".join(quote(part)[1:-1].replace("*", "\\u002a") for part in glob) + '"'


def split_items(text: str) -> list[str]:
    """The comma-separated items of `text`, as they are spelled."""
    if '"' not in text:
        return text.split(",")
    items, position = [], 0
    while match := _ITEM.match(text, position):
        items.append(match[0])
        position = match.end() + 1
        if position > len(text):
            break
        if text[position - 1] != ",":
            raise ScopeError("InvalidEffect", 'a quoted item must be closed and stand alone, as in `exec:echo,"a b"`')
    return items


def read_item(spelled: str) -> str:
    if spelled.startswith('"'):
        try:
            return str(json.loads(spelled, strict=False))
        except ValueError:
            raise ScopeError("InvalidEffect", "a string has an unknown escape; write a backslash as `\\\\`") from None
    if spelled and ("\\" in spelled or spelled.split() != [spelled]):
        raise ScopeError("InvalidEffect", 'an item with white space or a backslash is a JSON string, like `"a b"`')
    return spelled


def read_glob(spelled: str) -> Glob:
    if not spelled.startswith('"'):
        return tuple(read_item(spelled).split("*"))
    stars = [match.start() for match in _ESCAPE_OR_STAR.finditer(spelled) if match[0] == "*"]
    edges = zip([0, *stars], [*stars, len(spelled) - 1], strict=True)
    return tuple(read_item(f'"{spelled[start + 1 : end]}"') for start, end in edges)
