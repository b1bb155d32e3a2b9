"""Searches of contents: what they may read."""

import re
from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

from planbound.actions.action import Narrowing, Need, OutputForm, Search
from planbound.actions.builder import Builder
from planbound.actions.places import Places
from planbound.algebra.globs import ANYTHING, Glob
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
_MARKDOWN = ("*.markdown", "*.md", "*.mdown", "*.mdwn", "*.mdx", "*.mkd", "*.mkdn")
# With those that narrow only what is looked at on a disk.
TYPE_NAMES = {
    **FILE_TYPES,
    **dict.fromkeys(("md", "markdown"), _MARKDOWN),
    **dict.fromkeys(("cs", "csharp"), ("*.cs",)),
    "c": ("*.[chH]", "*.[chH].in", "*.cats"),
    "cpp": (*(f"*.{end}{more}" for end in ("[ChH]", "[ch]pp", "[ch]xx", "cc", "hh") for more in ("", ".in")), "*.inl"),
    "css": ("*.css", "*.scss"),
    "html": ("*.ejs", "*.htm", "*.html"),
    "java": ("*.java", "*.jsp", "*.jspx", "*.properties"),
    "json": ("*.json", "*.sarif", "composer.lock"),
    "kotlin": ("*.kt", "*.kts"),
    "sql": ("*.psql", "*.sql"),
    "swift": ("*.swift",),
    "toml": ("*.toml", "Cargo.lock"),
}
# Types of source code and prose. Those of settings take in dot-files that hold credentials.
SOURCE_TYPES = frozenset(TYPE_NAMES.keys() - {"yaml", "json", "sql", "toml"})

_EXTENSION = re.compile(r"[^/\\]\.([A-Za-z][A-Za-z0-9]*+)$")
_FOLDER_EXTENSIONS = frozenset(("d", "git", "app", "com", "org", "net", "io", "dev", "xcodeproj", "framework", "tests"))
# Without a disk, only such a name is taken for a file: `conf.bak`, `My.Api` and `chart.js` may well be folders.
_FILE_NAME = re.compile(
    r"(?:.\.(?:c|cc|cfg|cjs|conf|cpp|cs|css|csv|diff|example|go|gradle|h|hpp|html|ini|ipynb|java|json|jsonl|jsx|kt"
    r"|lock|log|lua|md|mdx|mjs|mod|out|patch|php|plan|properties|proto|py|pyi|rb|rs|rst|scss|sh|sql|sum|svelte|svg"
    r"|swift|tf|toml|ts|tsv|tsx|txt|vue|xml|yaml|yml)"
    r"|(?:^|[/\\])(?:Makefile|Dockerfile|Gemfile|LICENSE|README|CODEOWNERS|\.[a-z]+(?:ignore|rc|attributes)))$"
)
_WILDCARD = re.compile(r"[*?\[\]{}\\]")
_CHOICE = re.compile(r"([^{}]*+)\{([^{}]*+)\}([^{}]*+)")


class SearchWay(NamedTuple):
    """How a command searches each path that it is given."""

    narrowing: Narrowing
    filters: Sequence[str] = ()  # Under a folder, it searches only the files that match one.
    skips_hidden: bool = False  # Unless an ignore file brings one back.
    form: OutputForm | None = None
    shows_matches: bool = False
    repeats_path: bool = False  # Each name in its output starts with the path, as it was given.

    def guess_folder(self, path: str, *, is_pattern: bool = False) -> Literal["paid", "possibly", "hardly"]:
        """Whether `path` is to be taken for a folder, where nothing but its name is known."""
        is_shallow = self.narrowing.depth == 1
        if is_file_name(path) or (path.endswith(".js") and (is_shallow or is_pattern)):
            return "hardly"
        names_folder = path.rpartition("/")[2] in ("", ".", "..", "~")
        return "possibly" if (is_shallow or looks_like_file(path)) and not names_folder else "paid"

    def search(self, need: Need, folder: str | None) -> Search:
        return Search(need, folder, self.form, self.shows_matches)


def add_search(builder: Builder, places: Places, path: str, folder: str | None, way: SearchWay) -> None:
    """Add a search of the file `path`, or of the files under that folder."""
    is_folder, is_shallow = places.is_folder(path, folder), way.narrowing.depth == 1
    folder_guess = "paid" if is_folder else way.guess_folder(path)
    file = places.need("read", path, folder)
    if is_folder is False or (is_shallow and (folder_guess == "hardly" or (places.sees_disk and not is_folder))):
        builder.add(file)
        if not places.sees_disk and isinstance(under := places.need("read", path, folder, name=ANYTHING), Need):
            builder.searches.append(way.search(under, folder)._replace(folder_guess="hardly", marker=path + "/"))
        return
    last = path.replace("\\", "/").rstrip("/").rpartition("/")[2]
    names = [ANYTHING] if is_shallow else names_of_filters(way.filters)
    if folder_guess != "paid":
        builder.add(file)
    elif not is_folder and last.strip(".") and (last.startswith(".") or names != [None]):
        builder.observe(file)  # If it is a file after all, no filter keeps it from being searched.
    marker = last + "/" if last.strip(".~") and not places.windows else ""
    start = path.removeprefix("./").rstrip("/") if way.repeats_path and marker and path[0] != "~" else ""
    for name in names:
        need = places.need("read", path, folder, tree=not is_shallow, name=name, skips_hidden=way.skips_hidden)
        if isinstance(need, Need):
            need = need._replace(narrowing=way.narrowing)
            unnamed = file if isinstance(file, Need) and folder_guess == "paid" else None
            search = way.search(need, folder)
            builder.searches.append(
                search._replace(folder_guess=folder_guess, start=start, marker=marker, unnamed=unnamed)
            )
        if folder_guess == "paid":
            builder.add(need)


def is_file_name(path: str) -> bool:
    return _FILE_NAME.search(path[-32:]) is not None


def names_of_types(types: Sequence[str]) -> tuple[str, ...] | None:
    return tuple(name for kind in types for name in TYPE_NAMES[kind]) if TYPE_NAMES.keys() >= set(types) else None


def exact_names(patterns: Iterable[str]) -> tuple[Glob, ...]:
    """Those patterns that are a name with no wildcard but stars."""
    return tuple(tuple(name.split("*")) for name in patterns if re.fullmatch(r"[^?\[\]{}\\/\s]+", name))


def pattern_name(name: str) -> Glob | None:
    """What matches at least what one name of a shell pattern does. None for `**`, which may be several names."""
    if "**" in name:
        return None
    return widened_name(name) if "[" in name else tuple(re.split(r"[*?]", name))


def looks_like_file(path: str) -> bool:
    extension = _EXTENSION.search(path[-32:])
    return extension is not None and extension[1].lower() not in _FOLDER_EXTENSIONS


def widened_name(pattern: str) -> Glob:
    """A name with at most one star that matches all that `pattern` does."""
    parts = _WILDCARD.split(pattern)
    return (pattern,) if len(parts) == 1 else (parts[0], parts[-1])


def names_of_filters(filters: Sequence[str]) -> list[Glob | None]:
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
