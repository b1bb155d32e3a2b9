"""Searches of contents: what they may read, and which files their output names."""

import re
from collections.abc import Iterable, Iterator, Sequence

from planbound.actions.action import NOT_NARROWED, Action, Narrowing, Need, Search
from planbound.actions.builder import Builder
from planbound.actions.places import Places
from planbound.algebra.globs import ANYTHING, Glob
from planbound.algebra.paths import PathScope
from planbound.base import limits

# Those of ripgrep's file types whose names are few. Any other type narrows nothing.
FILE_TYPES = {
    "go": ("*.go",),
    "py": ("*.py", "*.pyi"),
    "python": ("*.py", "*.pyi"),
    "rust": ("*.rs",),
    "js": ("*.js", "*.jsx", "*.vue", "*.cjs", "*.mjs"),
    "ts": ("*.ts", "*.tsx", "*.cts", "*.mts"),
    "typescript": ("*.ts", "*.tsx", "*.cts", "*.mts"),
    "yaml": ("*.yaml", "*.yml"),
}
# Types of source code and prose. Those of settings (`sh`, `json`, `yaml`) take in dot-files that hold credentials.
SOURCE_TYPES = frozenset(
    (
        *FILE_TYPES.keys() - {"yaml"},
        "c",
        "cpp",
        "cs",
        "csharp",
        "css",
        "html",
        "java",
        "kotlin",
        "markdown",
        "md",
        "swift",
    )
)

_EXTENSION = re.compile(r"[^/\\]\.([A-Za-z][A-Za-z0-9]*+)$")
_FOLDER_EXTENSIONS = frozenset(("d", "git", "app", "com", "org", "net", "io", "dev", "xcodeproj", "framework", "tests"))
_WILDCARD = re.compile(r"[*?\[\]{}\\]")
_CHOICE = re.compile(r"([^{}]*+)\{([^{}]*+)\}([^{}]*+)")
_NAMED_LINE = re.compile(r"((?>(?:[A-Za-z]:[/\\])?)[^:]++):(?>([0-9]++(?::|$))?)")
_BINARY_MATCH = re.compile(r"Binary file (.+) matches$|grep: (.+): binary file matches$")
_NUMBERED_LINE = re.compile(r"[0-9]++[:-]")
_CONTEXT_LINE = re.compile(r"-[0-9]++-")
_NOT_A_FILE = re.compile(
    r"(?:grep|rg|error|Error|Output|Exit code|Wall time|--|[0-9]+)$|Found [0-9]|No (?:files|match)"
)


def add_search(
    builder: Builder,
    places: Places,
    path: str,
    folder: str | None,
    filters: Sequence[str] = (),
    *,
    skips_hidden: bool = False,
    narrowing: Narrowing = NOT_NARROWED,
    output: str | None = "lines",
) -> None:
    """Add a search of the files under `path` that match a filter. It prints `lines`, `names`, or no names."""
    last = path.replace("\\", "/").rstrip("/").rpartition("/")[2]
    is_file = looks_like_file(path)
    if is_file:
        builder.add(places.need("read", path, folder))
    elif last.startswith(".") and last.strip("."):
        builder.observe(places.need("read", path, folder))  # `.env` has no extension, yet is a file.
    for name in (None,) if is_file else _names_of(filters):
        need = places.need("read", path, folder, tree=True, name=name, skips_hidden=skips_hidden)
        if isinstance(need, Need):
            need = need._replace(narrowing=narrowing)
        if not is_file:
            builder.add(need)
        if output and isinstance(need, Need):
            if filters:  # A filter can pick a hidden file, and then the output tells.
                need = need._replace(view=need.view._replace(skips_hidden=False))
            marker = last + "/" if last.strip(".~") and not places.windows else ""
            builder.searches.append(Search(need, folder, marker, output == "names"))


def ripgrep_narrowing(patterns: Sequence[str], *, obeys_ignore_files: bool = True) -> Narrowing:
    """Of ripgrep's globs the last that matches decides, and one that includes overrides the ignore files."""
    last_included = max((at for at, glob in enumerate(patterns) if not glob.startswith("!")), default=-1)
    excluded = [glob[1:].removeprefix("**/") for glob in patterns[last_included + 1 :]]
    folders = [
        glob[4:-3] if glob.startswith("!**/") and glob.endswith("/**") else name.removesuffix("/")
        for glob, name in zip(patterns[last_included + 1 :], excluded, strict=True)
    ]
    return Narrowing(None, exact_names(excluded), exact_names(folders), obeys_ignore_files and last_included < 0)


def exact_names(patterns: Iterable[str]) -> tuple[Glob, ...]:
    """Those patterns that are a name with no wildcard but stars."""
    return tuple(tuple(name.split("*")) for name in patterns if re.fullmatch(r"[^?\[\]{}\\/\s]+", name))


def looks_like_file(path: str) -> bool:
    extension = _EXTENSION.search(path[-32:])
    return extension is not None and extension[1].lower() not in _FOLDER_EXTENSIONS


def widened_name(pattern: str) -> Glob:
    """A name with at most one star that matches all that `pattern` does."""
    parts = _WILDCARD.split(pattern)
    return (pattern,) if len(parts) == 1 else (parts[0], parts[-1])


def _names_of(filters: Sequence[str]) -> list[Glob | None]:
    names: dict[Glob | None, None] = {}
    for pattern in filters:
        choice = _CHOICE.fullmatch(pattern)
        if len(pattern) > limits.PATH_CHARACTERS or (choice is None and "{" in pattern):
            return [None]
        for single in [choice[1] + option + choice[3] for option in choice[2].split(",")] if choice else [pattern]:
            name = widened_name(single.rpartition("/")[2])
            if name == ANYTHING or name in (("",), (".",), ("..",)):
                return [None]
            names[name] = None
    return list(names) or [None]


def files_named_in(output: str, action: Action, places: Places, folder: str | None = None) -> tuple[Need, ...]:
    """The reads that the output of a search shows. A name counts only if that search could have printed it."""
    searches = [search for search in action.searches if search.marker in output]
    if not searches:
        return ()
    # Beside another command that prints, such as `ls`, a bare name may be anybody's.
    searched = {search.need.effect for search in action.searches}
    alone = not action.unknowns and all(
        need.effect in searched or need.effect.family == "write" for need in action.needs
    )
    lines = output[: limits.SEARCH_OUTPUT_CHARACTERS].splitlines()
    found: dict[str, Need] = {}
    for name in _names_in(lines, alone, alone and any(search.lists_names for search in searches)):
        for search in searches:
            need = places.need("read", name, search.folder or folder, size=0) if search.marker in name else None
            if isinstance(need, Need) and _could_read(search.need, need):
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


def _could_read(search: Need, file: Need) -> bool:
    scope = search.effect
    for spelling in (file.effect, *file.view.aliases):
        if isinstance(scope, PathScope) and isinstance(spelling, PathScope) and scope.contains(spelling):
            below = spelling.segments[len(scope.segments) :]
            return bool(below) and not (search.view.skips_hidden and any(name.startswith(".") for name in below))
    return False
