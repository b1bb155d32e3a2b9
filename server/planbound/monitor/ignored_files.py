"""The files under a folder that every version of ripgrep passes over."""

import os
import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from functools import cached_property
from typing import NamedTuple

from planbound.actions.action import RipgrepRules
from planbound.algebra import globs
from planbound.algebra.globs import Glob
from planbound.base import limits
from planbound.monitor.ignore_lines import IgnoreLine, read_line, read_lines
from planbound.plans.source import is_under

# What decides which files are ignored.
DECIDING_NAMES = (".rgignore", ".ignore", ".gitignore", ".git")
# A path that the line changes, with all that is under it, or there the files with some name.
Change = tuple[str, Glob | None]

_RGIGNORE, _IGNORE, _GITIGNORE, _EXCLUDE, _GLOBAL = range(5)  # The lowest rank that has a matching line decides.
_ANY_FILE = (IgnoreLine(True, False, None),)
_HARMLESS_SETTING = re.compile(
    r"|#.*|-[inNSs]|--(?:smart-case|ignore-case|(?:no-)?(?:heading|line-number)|column|trim|pretty|no-messages"
    r"|max-columns-preview|(?:colors?|max-columns|max-filesize|sortr?|threads|hyperlink-format)(?:=.*)?|glob=!.*)"
    r"|[0-9]+|(?:path|line|column|match):\w+(?::\S+)?"
)


class IgnoreFiles:
    """Reads each ignore file, and ripgrep's own settings, once."""

    def __init__(self) -> None:
        self._lines: dict[str, tuple[IgnoreLine, ...]] = {}

    def lines(self, path: str) -> tuple[IgnoreLine, ...]:
        if path not in self._lines:
            data = _contents(path)
            self._lines[path] = _ANY_FILE if data is None else read_lines(data)
        return self._lines[path]

    @cached_property
    def settings(self) -> frozenset[str]:
        """The lines of `$RIPGREP_CONFIG_PATH` that may have it search more."""
        data = _contents(os.environ.get("RIPGREP_CONFIG_PATH", ""))
        lines = ["?"] if data is None else map(str.strip, os.fsdecode(data).split("\n"))
        return frozenset(line for line in lines if not _HARMLESS_SETTING.fullmatch(line))

    @cached_property
    def global_file(self) -> str:
        """ripgrep finds it by a pattern, and does not ask git."""
        folder = os.path.join(os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config"), "git")
        for settings in (os.path.expanduser("~/.gitconfig"), os.path.join(folder, "config")):
            text = os.fsdecode(_contents(settings) or b"")
            if found := re.search(r"^[ \t]*excludesfile[ \t]*=(.*)", text, re.MULTILINE | re.IGNORECASE):
                return os.path.expanduser(found[1].strip().strip('"'))
        return os.path.join(folder, "ignore")


class _Source(NamedTuple):
    rank: int
    lines: tuple[IgnoreLine, ...]
    # How many names lead from the searched folder to the file's own. None for a file above: ripgrep before version 15
    # matches its lines against a wrong path, so that only those which are a bare name can be relied on.
    depth: int | None


class _Folder(NamedTuple):
    """What holds for the entries of one folder."""

    sources: tuple[_Source, ...] = ()  # The nearest first.
    is_in_repository: bool = False
    may_change: bool = False  # The line may change what is ignored here before it searches.


class RipgrepChoice:
    """Which entries under `top` a search leaves out. Each is asked about after the folder that holds it."""

    def __init__(self, top: str, rules: RipgrepRules, files: IgnoreFiles, changes: tuple[Change, ...]) -> None:
        self._top, self._files, self._changes = top, files, changes
        if files.settings:
            kinds = rules.ignore_files if files.settings <= {"--hidden", "-."} else frozenset[str]()
            rules = rules._replace(skips_hidden=False, ignore_files=kinds)
        self._rules = rules
        self._globs = [line for text in reversed(rules.globs) if (line := read_line(text, is_glob=True))]
        self._has_including_glob = any(line.includes for line in self._globs)
        self._folders: dict[tuple[str, ...], _Folder] = {}
        self._ranked: dict[tuple[str, ...], list[_Source]] = {}

    def leaves_out(self, names: tuple[str, ...], is_folder: bool) -> bool:
        rules = self._rules
        whole = (*(rules.globs_start or ()), *names)
        for line in self._globs:
            if line.matches(whole, is_folder, is_anchored=rules.globs_start is not None):
                return not line.includes
        if self._has_including_glob and not is_folder:
            return True
        # Searching `.`, ripgrep 14.1 takes that dot off a hidden name before it tries the ignore files above.
        may_lose_dot = len(names) == 1 and names[0].startswith(".") and not rules.globs_start
        spellings = (names, (names[0][1:],)) if may_lose_dot else (names,)
        return all(self._is_left_out(names, above, is_folder) for above in spellings)

    def _is_left_out(self, names: tuple[str, ...], as_seen_above: tuple[str, ...], is_folder: bool) -> bool:
        rules, may_change = self._rules, self._folder(names[:-1]).may_change
        decided = None if may_change else self._deciding_line(names, as_seen_above, is_folder)
        if decided is not None and not decided.includes:
            return True
        if rules.type_names != () and not is_folder:  # A type picks hidden files too.
            return rules.type_names is not None and not any(fnmatchcase(names[-1], each) for each in rules.type_names)
        return rules.skips_hidden and names[-1].startswith(".") and decided is None and not may_change

    def _deciding_line(
        self, names: tuple[str, ...], as_seen_above: tuple[str, ...], is_folder: bool
    ) -> IgnoreLine | None:
        if (sources := self._ranked.get(names[:-1])) is None:
            sources = self._ranked[names[:-1]] = sorted(self._folder(names[:-1]).sources, key=lambda each: each.rank)
        for rank, lines, depth in sources:
            path = as_seen_above if depth is None and rank != _GLOBAL else names[depth or 0 :]
            for line in lines:
                if line.needle in path[-1] and line.matches(
                    path, is_folder, is_anchored=depth is not None, has_whole_path=False
                ):
                    return line
        return None

    def _folder(self, names: tuple[str, ...]) -> _Folder:
        if names not in self._folders:
            above = self._folder(names[:-1]) if names else self._above_top()
            self._folders[names] = self._entered(above, os.path.join(self._real_top, *names), len(names))
        return self._folders[names]

    @cached_property
    def _real_top(self) -> str:
        return os.path.realpath(self._top)

    def _above_top(self) -> _Folder:
        paths = [self._real_top]
        while (parent := os.path.dirname(paths[-1])) != paths[-1]:
            paths.append(parent)
        folder = _Folder(is_in_repository=not self._rules.needs_repository)
        if folder.is_in_repository:
            folder = folder._replace(
                sources=tuple(self._source("global", _GLOBAL, self._files.global_file, None, False))
            )
        for path in reversed(paths[1:]):
            folder = self._entered(folder, path, None)
        return folder

    def _entered(self, above: _Folder, path: str, depth: int | None) -> _Folder:
        rgignore, ignore, gitignore, git = deciding = [os.path.join(path, name) for name in DECIDING_NAMES]
        inherited, is_in_repository = above.sources, above.is_in_repository
        found = [*self._source("dot", _RGIGNORE, rgignore, depth), *self._source("dot", _IGNORE, ignore, depth)]
        is_repository = os.path.exists(git)
        if is_repository or os.path.exists(os.path.join(path, ".jj")):
            # git's files from further up stop counting, but not in every version and with every option.
            inherited = tuple(_unsure(each) if each.rank >= _GITIGNORE else each for each in inherited)
            is_in_repository = is_in_repository or is_repository
            found += self._source("exclude", _EXCLUDE, _exclude_file(git), depth, os.path.isdir(git))
            found += self._source("global", _GLOBAL, self._files.global_file, None, is_repository)
            deciding += (_exclude_file(git), self._files.global_file)
        found += self._source("vcs", _GITIGNORE, gitignore, depth, is_in_repository)
        may_change = above.may_change or any(_changes(change, file) for change in self._changes for file in deciding)
        return _Folder((*found, *inherited), is_in_repository, may_change)

    def _source(self, kind: str, rank: int, path: str, depth: int | None, is_sure: bool = True) -> Iterator[_Source]:
        if lines := self._files.lines(path):
            kinds = {kind, "parent"} if depth is None and kind != "global" else {kind}
            source = _Source(rank, lines, depth)
            yield source if is_sure and kinds <= self._rules.ignore_files else _unsure(source)


def _unsure(source: _Source) -> _Source:
    """It may not count, so it leaves nothing out. It may count, so it brings files back."""
    return source._replace(lines=tuple(line for line in source.lines if line.includes))


def _changes(change: Change, file: str) -> bool:
    path, name = change
    return is_under(file, path) and (name is None or globs.matches(name, os.path.basename(file)))


def _exclude_file(git: str) -> str:
    """In a linked work tree, `.git` is a file that names the folder."""
    if os.path.isfile(git):
        git = os.path.join(os.path.dirname(git), os.fsdecode(_contents(git) or b"").removeprefix("gitdir:").strip())
        git = os.path.join(git, os.fsdecode(_contents(os.path.join(git, "commondir")) or b"").strip())
    return os.path.join(git, "info", "exclude")


def _contents(path: str) -> bytes | None:
    """Empty for what is no file, and None for a file that cannot be read whole."""
    if not os.path.isfile(path):
        return b""
    try:
        with open(path, "rb") as file:
            data = file.read(limits.IGNORE_FILE_BYTES + 1)
    except OSError:
        return None
    return data if len(data) <= limits.IGNORE_FILE_BYTES else None
