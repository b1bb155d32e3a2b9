"""Reading an effect expression: `kind:item,item,...`."""

import re

from planbound.algebra.abilities import ABILITIES, Abilities, read_abilities
from planbound.algebra.commands import AbilityScope, CommandScope, Words
from planbound.algebra.condition_syntax import Reading, read_conditions, split_outside_strings
from planbound.algebra.effect import Effect
from planbound.algebra.errors import ScopeError
from planbound.algebra.globs import ANYTHING, Glob
from planbound.algebra.items import read_glob, read_item, split_items
from planbound.algebra.names import NameScope
from planbound.algebra.network import DATA_CLASSES, DataClass, NetworkScope, split_port
from planbound.algebra.paths import PATH_FAMILIES, Anchor, PathScope
from planbound.algebra.tool_scopes import with_conditions
from planbound.base.text import listing, near_miss, printable, shorten

KINDS = (
    *("read", "read-tree", "write", "write-tree", "delete", "delete-tree"),
    *("exec", "exec-prefix", "command", "net", "net-tree", "secret", "tool"),
)

_ANY_DEPTH: Glob = ("", "", "")
_DRIVE = re.compile(r'("?)([A-Za-z]):(?=[/\\"]|$)')
_PATTERN_FORMS = "a path takes one `*` in its last segment, and `**/` before it: `src/*.py`, `docs/**/*.md` or `src/**`"


def parse_effect(text: str) -> Effect:
    """The effect that `text` spells. Raises `ScopeError`."""
    return read_effect(*split_expression(text))


def parse_granted(text: str) -> Effect:
    """The same for a grant, which cannot be one call with its lists and objects."""
    return read_effect(*split_expression(text), reading="grant")


def split_expression(text: str) -> tuple[str, list[str]]:
    """The kind, in lower case, and the items as they are spelled."""
    written, colon, rest = text.strip().partition(":")
    kind = written.lower()
    if kind == "tool" and colon:
        name, *conditions = split_outside_strings(rest, ",")
        return kind, [*split_items(name), *conditions]
    if kind in KINDS and colon:
        return kind, split_items(rest)
    if not colon:
        raise ScopeError("InvalidEffect", "an effect is a kind, a colon and a scope, as in `read-tree:src`")
    meant = near_miss(kind, KINDS)
    advice = f"did you mean `{meant}`?" if meant else f"expected {listing(KINDS)}"
    message = f"unknown effect kind `{printable(shorten(written, 40))}`; {advice}"
    raise ScopeError("InvalidEffect", message, meant and f"{meant}:{rest}")


def read_effect(kind: str, items: list[str], *, many_stars: bool = False, reading: Reading = "effect") -> Effect:
    family = kind.partition("-")[0]
    if family == "exec":
        return CommandScope(_read_words(items), prefix=kind == "exec-prefix")
    if family == "command":
        return AbilityScope(*read_command_items(items))
    if family == "net":
        if len(items) == 1:
            message = "a network effect needs methods after the host, as in `net:example.com,GET`"
            raise ScopeError("InvalidEffect", message, f"{kind}:{items[0]},GET")
        address, methods, data_class = read_network_items(items)
        host, port = split_port(address)
        return NetworkScope(host, methods, data_class or DataClass.PUBLIC, tree=kind == "net-tree", port=port)
    if family == "tool" and len(items) > 1:
        return with_conditions(_read_name(family, items[0], many_stars), read_conditions(items, reading))
    if len(items) > 1:
        raise ScopeError("InvalidEffect", f"`{kind}` takes one item; a name with a comma goes in double quotes")
    if family in PATH_FAMILIES:
        return _read_path(kind, family, items[0], many_stars)
    return _read_name(family, items[0], many_stars)


def _read_name(family: str, spelled: str, many_stars: bool) -> NameScope:
    name = read_glob(spelled)
    if len(name) > 1 and not many_stars:
        if family == "secret":
            raise ScopeError("InvalidPattern", "a grant names one secret; only `deny` and `ask` take stars there")
        if name[1:] != ("",):
            raise ScopeError("InvalidPattern", "a tool takes one `*`, at the end: `tool:mcp__github__*`")
    return NameScope(family, name)


def read_command_items(items: list[str]) -> tuple[Abilities, Words]:
    first, *rest = items
    names = read_item(first).split("+")
    try:
        abilities = read_abilities(names)
    except ScopeError as error:
        meant = [near_miss(name, ABILITIES) or name for name in map(str.lower, names)]
        if set(meant) <= set(ABILITIES):
            raise ScopeError(error.code, error.message, ",".join(("command:" + "+".join(meant), *rest))) from None
        if len(names) == 1 and first:
            message = f"`command` takes abilities and then the program, as in `command:read,git`: {error.message}"
            raise ScopeError(error.code, message) from None
        raise
    if len(rest) > 1 and rest[0] in ABILITIES:
        meant = [f"command:{first}+{rest[0]}", *rest[1:]]
        raise ScopeError("InvalidEffect", "join abilities with `+`, as in `command:write+fetch,git`", ",".join(meant))
    words = _read_words(rest)
    if words and not words[0].strip():
        raise ScopeError("EmptyProgram", "the program is missing after the comma, as in `command:write,git`")
    return abilities, words


def _read_words(items: list[str]) -> Words:
    if "" in items[1:]:
        raise ScopeError("InvalidEffect", 'an argument is missing after a comma; write an empty one as `""`')
    return tuple(map(read_item, items))


def read_network_items(items: list[str]) -> tuple[str, list[str], DataClass | None]:
    if len(items) > 3:
        raise ScopeError("InvalidEffect", "a network effect is `HOST,METHODS,CLASS`; join methods with `+`")
    methods = read_item(items[1]).split("+") if len(items) > 1 and items[1] else []
    if any(method.lower() in DATA_CLASSES for method in methods):
        raise ScopeError("InvalidMethod", "the data class comes after the methods, as in `HOST,POST,confidential`")
    return read_item(items[0]), methods, read_data_class(read_item(items[2])) if len(items) == 3 else None


def read_data_class(word: str) -> DataClass:
    if word.lower() not in DATA_CLASSES:
        message = f"unknown data class `{printable(shorten(word, 40))}`; expected {listing(list(DATA_CLASSES))}"
        raise ScopeError("InvalidEffect", message)
    return DATA_CLASSES[word.lower()]


def _read_path(kind: str, family: str, spelled: str, many_stars: bool) -> PathScope:
    anchor, segments = _split_path(kind, spelled)
    name: Glob | None = None
    deep = kind.endswith("-tree")
    if segments[-2:] == [_ANY_DEPTH, ANYTHING]:
        segments.pop()
    if segments[-1:] == [_ANY_DEPTH]:
        segments.pop()
        deep = True
    elif not deep and segments and (len(segments[-1]) > 1 or segments[-2:-1] == [_ANY_DEPTH]):
        name = segments.pop()
        if segments[-1:] == [_ANY_DEPTH]:
            segments.pop()
            deep = True
        if (len(name) > 2 and not many_stars) or "" in name[1:-1]:
            raise ScopeError("InvalidPattern", _PATTERN_FORMS)
    if any(len(segment) > 1 for segment in segments):
        lead = f"`{kind}` takes a folder, not a pattern; with `{family}:`, " if kind != family else ""
        raise ScopeError("InvalidPattern", lead + _PATTERN_FORMS)
    return PathScope(family, anchor, (segment[0] for segment in segments), name=name, deep=deep)


def _split_path(kind: str, spelled: str) -> tuple[Anchor, list[Glob]]:
    slashed = re.sub(r"\\+", "/", spelled) if "\\" in spelled else spelled
    if drive := _DRIVE.match(spelled):
        meant = f"{kind}:{drive[1]}//{drive[2].lower()}{slashed[drive.end() :]}"
        raise ScopeError("AbsolutePath", f"write a drive as `//{drive[2].lower()}/`", meant)
    glob = (spelled,) if "\\" in spelled and not spelled.startswith('"') else read_glob(spelled)
    path = "*".join(glob)
    if "\\" in path:
        message = "a path cannot hold a backslash; separate folders with `/`"
        raise ScopeError("AmbiguousSeparator", message, f"{kind}:{slashed}")
    if not path:
        raise ScopeError("EmptyPath", "the path is empty; the whole project is `.`", f"{kind}:.")
    if path.startswith("/") and not path.startswith("//"):
        message = "a single leading `/` is ambiguous: write `//` for the machine's root, or drop it for the project"
        raise ScopeError("AbsolutePath", message, f"{kind}:{spelled.replace('/', '//', 1)}")
    if re.match(r"~[^/]+/", path):
        raise ScopeError("AbsolutePath", "`~name/` is ambiguous: write `//home/name/`, or `./~name/` for the project")
    segments: list[list[str]] = [[]]
    for part in glob:
        first, *others = part.split("/")
        segments[-1].append(first)
        segments += [[other] for other in others]
    anchor: Anchor = "//" if path.startswith("//") else "~" if segments[0] == ["~"] else "."
    named = segments[1:] if anchor == "~" else segments
    return anchor, [tuple(segment) for segment in named if segment not in ([""], ["."])]
