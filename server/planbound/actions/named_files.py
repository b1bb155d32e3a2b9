"""The files that the output of a search surely names. `possible_names` has those that it may."""

import re
from collections.abc import Iterator

from planbound.actions.action import Action, Need
from planbound.actions.places import Places
from planbound.algebra.paths import PathScope
from planbound.base import limits

_NAMED_LINE = re.compile(r"((?>(?:[A-Za-z]:[/\\])?)[^:]++):(?>([0-9]++(?::|$))?)")
_BINARY_MATCH = re.compile(r"Binary file (.+) matches$|grep: (.+): binary file matches$")
_NUMBERED_LINE = re.compile(r"[0-9]++[:-]")
_CONTEXT_LINE = re.compile(r"-[0-9]++-")
_NOT_A_FILE = re.compile(
    r"(?:grep|rg|error|Error|Output|Exit code|Wall time|--|[0-9]+)$|Found [0-9]|No (?:files|match)"
)


def files_named_in(output: str, action: Action, places: Places, folder: str | None = None) -> tuple[Need, ...]:
    """The reads that the output of a search shows. A name counts only if that search could have printed it."""
    searches = [each for each in action.searches if each.form not in (None, "headers") and each.marker in output]
    if not searches:
        return ()
    # Beside another command that prints, such as `ls`, a bare name may be anybody's.
    searched = {search.need.effect for search in action.searches}
    alone = not action.unknowns and all(
        need.effect in searched or need.effect.family == "write" for need in action.needs
    )
    lines = output[: limits.SEARCH_OUTPUT_CHARACTERS].splitlines()
    found: dict[str, Need] = {}
    for name in _names_in(lines, alone, alone and any(search.form == "names" for search in searches)):
        for search in searches:
            need = places.need("read", name, search.folder or folder, size=0) if search.marker in name else None
            if isinstance(need, Need) and could_read(search.need, need):
                found[need.effect.text] = need
                break
        if len(found) >= limits.EFFECTS_PER_CALL:
            break
    return tuple(found.values())


def _names_in(lines: list[str], alone: bool, lists_names: bool) -> Iterator[str]:
    names: dict[str, None] = {}
    for index, line in enumerate(lines):
        if not line or line[0].isspace() or _NUMBERED_LINE.match(line):
            continue
        if named := _NAMED_LINE.match(line):
            is_plausible = named[2] or (" " not in named[1] and (alone or "/" in named[1]))
            if is_plausible and not _CONTEXT_LINE.search(named[1]):
                names[named[1]] = None
        elif lists_names or _is_heading(lines, index):
            names[line] = None
        if line.endswith(" matches") and (binary := _BINARY_MATCH.match(line[: limits.PATH_CHARACTERS])):
            names[binary[1] or binary[2]] = None
    for name in names:
        if len(name) <= limits.PATH_CHARACTERS and not _NOT_A_FILE.match(name):
            # Without line numbers, context is printed as `name-text`, and that text may hold a colon.
            dashes = (dash.start() for dash in re.finditer("-", name))
            if lists_names or not any(name[:dash] in names for dash in dashes):
                yield name


def _is_heading(lines: list[str], index: int) -> bool:
    stands_first = index == 0 or lines[index - 1] in ("", "Output:")
    return stands_first and index + 1 < len(lines) and _NUMBERED_LINE.match(lines[index + 1]) is not None


def could_read(search: Need, file: Need) -> bool:
    scope = search.effect
    for spelling in (file.effect, *file.view.aliases):
        if isinstance(scope, PathScope) and isinstance(spelling, PathScope) and scope.contains(spelling):
            return len(spelling.segments) > len(scope.segments)
    return False
