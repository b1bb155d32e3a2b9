"""What a call does, in terms that do not depend on any plan."""

from typing import Literal, NamedTuple

from planbound.algebra import globs
from planbound.algebra.effect import Effect
from planbound.algebra.globs import Glob
from planbound.algebra.view import PLAIN, View


class RipgrepRules(NamedTuple):
    """The options by which ripgrep chooses among the files under a folder."""

    globs: tuple[str, ...] = ()
    # The names from the working folder, where globs are anchored, down to the searched one. None when not sure.
    globs_start: tuple[str, ...] | None = None
    type_names: tuple[str, ...] | None = ()  # What `--type` picks. None when it may pick any file.
    skips_hidden: bool = False
    # Which ignore files it obeys: `dot` for its own, `vcs`, `exclude` and `global` for git's, and `parent` for those
    # above the searched folder.
    ignore_files: frozenset[str] = frozenset(("dot", "vcs", "exclude", "global", "parent"))
    needs_repository: bool = True  # Outside one, git's ignore files count for nothing.


class Narrowing(NamedTuple):
    """Which members of a set of paths a command reaches, beyond what a scope can say. Only a disk can apply it."""

    first_name: Glob | None = None  # The set holds only what starts with such a name: `rm -r *.egg-info`.
    # A shell pattern's names, from the set's folder on. They match at least what it does. None stands for `**`.
    pattern: tuple[Glob | None, ...] = ()
    enters_matches: bool = False  # A match of the pattern that is a link is followed.
    depth: int | None = None  # How many levels it goes down from the folder or a match, if not to the bottom.
    follows_links: bool = False  # Those that it meets on its way down.
    only_files: tuple[Glob, ...] = ()
    skipped_files: tuple[Glob, ...] = ()
    skipped_folders: tuple[Glob, ...] = ()
    only_rewrites: bool = False  # A write that makes no new file, as that of a formatter.
    ripgrep: RipgrepRules | None = None
    # Only a search has these: the options that leave out a file and a folder, with `{}` for the name.
    leave_out: tuple[str, ...] = ()

    def admits_first(self, name: str) -> bool:
        return self.first_name is None or shell_matches(self.first_name, name)


def shell_matches(glob: Glob, name: str) -> bool:
    """Without letter case, since the disk may ignore it."""
    is_hidden = name.startswith(".") and not glob[0].startswith(".")
    return not is_hidden and globs.matches(tuple(part.casefold() for part in glob), name.casefold())


NOT_NARROWED = Narrowing()


class Need(NamedTuple):
    """An effect that a grant must pay for. A network effect is `public` here; the monitor raises its class."""

    effect: Effect
    view: View = PLAIN
    # Bytes written or sent. None for a read that shares the size of the call's result, and for what cannot be known.
    size: int | None = 0
    # Only some unknown member of the set happens: `pytest $ARGS`, `cat *.md`. A search, by contrast, reads it all.
    uncertain: bool = False
    # It happens an unknown number of times, as in a `while` loop, so no count can be proved.
    repeated: bool = False
    narrowing: Narrowing = NOT_NARROWED
    # The launcher that starts this command, which is an earlier need. See `algebra/abilities.py`.
    started_by: Effect | None = None
    # Which of the web's two ports a request uses. Its effect says so only under a plan that tells them apart.
    web_port: int | None = None
    # One of the agent's own files. No grant pays for it, but one must for wherever its links lead.
    is_own_file: bool = False

    def as_observed(self) -> "Need":
        """For restrictions alone."""
        return self._replace(view=self.view._replace(observed=True), size=0)

    def as_settled(self) -> "Need":
        """A set that has been shown to have no restricted member."""
        return self._replace(view=self.view._replace(settled=True, parts=()))

    def with_hidden_files(self) -> "Need":
        return self._replace(view=self.view._replace(skips_hidden=False))


class Unknown(NamedTuple):
    """An effect of which only the family is known: `cat "$F"`, `curl "$URL"`."""

    family: str  # read, write, delete or net
    explanation: str


class TrackedFiles(NamedTuple):
    """The files of a repository whose contents a git command may show."""

    # `trees` for all that is in the revisions, `commits` for what they change, `history` for what their ancestors do.
    extent: Literal["trees", "commits", "history"]
    revisions: tuple[str, ...] | None = ()  # None when they may be any.
    pathspecs: tuple[str, ...] = ()
    unsorted: tuple[str, ...] = ()  # Each is a revision or a pathspec, which only the disk can tell.
    options: tuple[str, ...] = ()  # For `git log`, to select the same commits.
    in_index: bool = False
    untracked: bool = False  # Those that are not ignored.
    is_listable: bool = True  # False when it may reach files of other repositories.


# How an output names files: before each line, the same with lines of context, alone, or above each difference.
OutputForm = Literal["lines", "context", "names", "headers"]


class Search(NamedTuple):
    """A search of contents, whose output may name the files that it met."""

    need: Need  # What it may read.
    folder: str | None  # What the names in its output are relative to.
    form: OutputForm | None = None  # None when it prints no names.
    # It prints every match with its file's name, and the line lets the call's result have what anybody sees of that.
    shows_matches: bool = False
    # `paid`: `need` is among the call's needs. Otherwise the path is taken for a file, but is `possibly` or
    # `hardly` a folder. A search of tracked files is never paid.
    # With `hidden`, only the hidden files of `need` are not paid for, and they are taken not to exist.
    folder_guess: Literal["paid", "possibly", "hardly", "hidden"] = "paid"
    start: str = ""  # What each name in its output starts with, if that is known.
    marker: str = ""  # Text that each of those names holds.
    unnamed: Need | None = None  # Its path as a file, whose matches would come without a name.
    tracked: TrackedFiles | None = None


class GivenPath(NamedTuple):
    """A word of a command that may be a file, though nothing tells what is done with it."""

    program: str
    read: Need  # What a read of it would be.
    may_change: bool


class UnsureCheckout(NamedTuple):
    """The operand of a `git checkout`, where no disk tells whether it is a branch or a path."""

    name: str | None  # None when no output can tell.
    write: Need | Unknown  # What it needs as a path.


class Action(NamedTuple):
    needs: tuple[Need, ...] = ()
    # What only restrictions see: the call as `tool:NAME`, an understood command, a wrapper, what `sudo` runs.
    observed: tuple[Effect, ...] = ()
    unknowns: tuple[Unknown, ...] = ()
    # Environment variables that are expanded. The monitor decides which of them are secrets.
    variables: tuple[str, ...] = ()
    # Why the call may do more than all this: `eval`, unknown syntax. Each makes the call unproven.
    doubts: tuple[str, ...] = ()
    searches: tuple[Search, ...] = ()
    # What else is known of those `observed` effects that are paths or commands.
    observed_views: tuple[tuple[Effect, View], ...] = ()
    # Some path is relative to a `cd` after which the line goes on even if it fails.
    relies_on_cd: bool = False
    # Some other output may not end its last line, so a search's first name may be anywhere in a line.
    joins_lines: bool = False
    # Values that the line shows to be credentials. The effects that hold one are marked. See `credential_marks.py`.
    credentials: tuple[str, ...] = ()
    given_paths: tuple[GivenPath, ...] = ()
    unsure_checkouts: tuple[UnsureCheckout, ...] = ()

    @property
    def needs_and_observed(self) -> tuple[Need, ...]:
        """With a need for each observed effect that has a view."""
        return (*self.needs, *(Need(effect, view) for effect, view in self.observed_views))
