"""The git commands that show what is in files. To restrictions, they are searches of the tracked files."""

import re
from collections.abc import Sequence
from typing import Literal

from planbound.actions.action import Narrowing, Need, OutputForm, Search, TrackedFiles
from planbound.actions.builder import OutputRoute
from planbound.actions.places import Places, is_in_project
from planbound.actions.programs.code.git import add_pathspecs, fetch
from planbound.actions.searches import is_file_name
from planbound.actions.shell.arguments import Argument, Home, Open, Pattern, start_of, text_of
from planbound.actions.shell.invocation import Invocation
from planbound.actions.shell.options import Options
from planbound.actions.shell.search_commands import output_of

_PATCH_OPTIONS = (
    *("--patch", "--unified", "--patch-with-stat", "--patch-with-raw", "--binary", "--function-context", "-c", "--cc"),
    *("--word-diff", "--color-words", "--remerge-diff", "--diff-merges", "--check", "-S", "-G", "-L"),
    *("--word-diff-regex", "--ignore-matching-lines", "--dd"),
)
_SUMMARY_OPTIONS = (
    *("--stat", "--numstat", "--shortstat", "--name-only", "--name-status", "--summary", "--no-patch", "--raw"),
    *("--compact-summary", "--dirstat", "--quiet", "-q"),
)
# With one of these, contents may come without the header that names their file, or decide what else is shown.
_HIDING = ("--output", "--src-prefix", "--dst-prefix", "--line-prefix", "--quiet", "-S", "-G", "--graph", "-z")
# These show other revisions than the operands name.
_OTHER_REVISIONS = (
    *("--all", "--branches", "--tags", "--remotes", "--glob", "--reflog", "--walk-reflogs", "--not", "--merge"),
    *("--merge-base", "--boundary", "--do-walk"),
)
_PAST_PATHSPECS = ("--follow", "--full-diff", "-L", "--pickaxe-all")
# With any other option, a count may stand for other commits than the newest.
_DISPLAY = frozenset(
    (*_SUMMARY_OPTIONS, "--patch", "--unified", "--max-count", "--oneline", "--format", "--pretty", "--date"),
)
_FILE_AT_REVISION = re.compile(r"(?>:[0-3]:|(?>(?:[^:{]|\{[^}]*+\})*):)(?![/!^(])(.*)", re.DOTALL)
_ADVICE = tuple(f"the pathspec `':(top,glob,exclude)**/{{}}{end}'` after `--`" for end in ("", "/**"))

Extent = Literal["trees", "commits", "history"]


def diff(call: Invocation, options: Options) -> None:
    # Given two paths of which one is outside the work tree, or run outside one, git compares the files themselves.
    are_files = any(re.match(r"[/~]|\.\.(?:/|$)", start_of(operand)) for operand in options.operands)
    if options.has("--no-index") or (are_files and len(options.operands) == 2):
        for operand in options.operands:
            call.tree("read", operand)
            if call.is_folder(operand) is None and not is_file_name(start_of(operand)) and operand != "/dev/null":
                call.builder.observe(call.need("read", operand, tree=True))
    else:
        _add_patch(call, options, "trees")


def show(call: Invocation, options: Options) -> None:
    walks = options.has("--max-count", "--do-walk") or any(name[1:].isdigit() for name, _ in options.given)
    _add_patch(call, options, "history" if walks else "commits")


def log(call: Invocation, options: Options) -> None:
    for span in options.values("-L"):
        call.file("read", span.rpartition(":")[2] if isinstance(span, str) else Open())
    if _may_show_patch(options) and not (options.has("-L") and not options.operands):
        _add_patch(call, options, "history")


def compare_trees(call: Invocation, options: Options) -> None:
    """`diff-tree` and `diff-index`, which print no contents unless they are asked to."""
    if _may_show_patch(options):
        _add_patch(call, options, "trees", any_revision=True)


def diff_files(call: Invocation, options: Options) -> None:
    if _may_show_patch(options):
        _add_patch(call, options._replace(separator=0), "trees")


def stashes(call: Invocation, options: Options) -> None:
    compare_trees(call, options._replace(operands=[]))


def range_diff(call: Invocation, options: Options) -> None:
    _add_search(call, TrackedFiles("history", None), [], None, False)


def any_contents(call: Invocation, options: Options) -> None:
    _add_search(call, TrackedFiles("history", None, in_index=True), [], None, False)


def other(call: Invocation, options: Options) -> None:
    """An alias, or a subcommand that the entry lacks, may show any tracked file, and any file that it is given."""
    if options.operands:
        any_contents(call, options)
    for operand in options.operands[1:]:
        if not isinstance(operand, Open) and not start_of(operand).startswith("-"):
            call.observe("read", operand)


def format_patch(call: Invocation, options: Options) -> None:
    """One revision alone stands for the commits after it, so the operands do not tell which are shown."""
    is_printed = options.has("--stdout") and options.understood
    is_whole = is_printed and call.builder.route >= OutputRoute.WHOLE
    _add_search(call, TrackedFiles("history", None), [], "headers" if is_printed else None, is_whole)
    for folder in options.values("--output-directory"):
        call.file("write", folder, tree=True, uncertain=True)
    if not options.has("--stdout", "--output-directory", "--output"):
        call.file("write", Pattern("*" if options.has("--numbered-files") or options.unlisted else "*.patch"))


def archive(call: Invocation, options: Options) -> None:
    """It packs one tree, or the paths after it."""
    is_plain = options.understood and all(isinstance(each, str) and ":" not in each for each in options.operands)
    if is_plain and options.operands:
        _add_selected(call, options._replace(separator=1), TrackedFiles("trees"), None, False)
    else:
        any_contents(call, options)
    for remote in options.values("--remote"):
        fetch(call, options._replace(operands=[remote]))


def reflog(call: Invocation, options: Options) -> None:
    if _may_show_patch(options):
        range_diff(call, options)


def status(call: Invocation, options: Options) -> None:
    if options.has("--verbose"):
        _add_search(call, TrackedFiles("trees", in_index=True), [], "headers", call.builder.route >= OutputRoute.WHOLE)


def hunks(call: Invocation, options: Options) -> None:
    """`--patch` shows each change to ask about it, and `commit --dry-run --verbose` shows them all."""
    may_name_revision = options.has("--source") or options.operands[: options.separator]
    if options.has("--show-current-patch") or (options.has("--patch") and may_name_revision):
        any_contents(call, options)
    elif options.has("--patch") or (options.has("--verbose") and options.has("--dry-run", "--long")):
        _add_search(call, TrackedFiles("trees", in_index=True), [], None, False)


def cat_file(call: Invocation, options: Options) -> None:
    if options.has("--batch", "--batch-command") or options.unlisted:  # Standard input names the objects.
        any_contents(call, options)
    if options.has("-e", "-t", "-s"):
        return
    others = _add_operands(call, options._replace(operands=options.operands[-1:], separator=None), shows_contents=True)
    # A hash may be that of any file's contents.
    if not all(re.fullmatch(r"HEAD[~^0-9]*+(?:\^\{\w*+\})?", text_of(each) or "") for each in others):
        any_contents(call, options)


def blame(call: Invocation, options: Options) -> None:
    for operand in options.operands[-1:]:
        call.file("read", operand)
    for operand in options.operands[:-1] if options.separator is None else ():
        call.observe("read", operand)  # `git blame FILE REVISION` works too.


def grep(call: Invocation, options: Options) -> None:
    skipped = 0 if options.has("-e", "-f") else 1
    separator = None if options.separator is None else max(options.separator - skipped, 0)
    options = options._replace(operands=options.operands[skipped:], separator=separator)
    if options.has("--no-index", "--no-exclude-standard"):
        add_pathspecs(call, "read", options.operands or ["."])
        return
    form, shows_matches = output_of(call, options)
    tracked = TrackedFiles("trees", in_index=True, untracked=options.has("--untracked"))
    if not options.operands:
        options = options._replace(operands=["."], separator=0)
    _add_selected(call, options, tracked, None if options.has("-h") else form, shows_matches and not options.has("-h"))


def _may_show_patch(options: Options) -> bool:
    return options.has(*_PATCH_OPTIONS) or bool(options.unlisted) or options.may_hide_more


def _add_patch(call: Invocation, options: Options, extent: Extent, *, any_revision: bool = False) -> None:
    if not _may_show_patch(options) and options.has(*_SUMMARY_OPTIONS):
        _add_operands(call, options, shows_contents=False)
        return
    counts = [f"-n{text_of(value)}" if name == "--max-count" else name for name, value in options.given]
    counts = [count for count in counts if re.fullmatch("-n?[0-9]+", count)]
    is_plain = all(name in _DISPLAY or name[1:].isdigit() for name, _ in options.given)
    revisions = None if any_revision or options.has(*_OTHER_REVISIONS) else ()
    tracked = TrackedFiles(extent, revisions, options=tuple(counts) if is_plain else (), in_index=extent == "trees")
    is_whole = call.builder.route >= OutputRoute.WHOLE and options.understood and not options.has(*_HIDING)
    _add_selected(call, options, tracked, "lines" if options.has("--check") else "headers", is_whole)


def _add_selected(
    call: Invocation, options: Options, tracked: TrackedFiles, form: OutputForm | None, shows_matches: bool
) -> None:
    """Add the search of the revisions and paths that the operands select."""
    before = _add_operands(call, options, shows_contents=True)
    after = [] if options.separator is None else options.operands[options.separator :]
    if options.operands and not before and not after and tracked.extent == "commits":
        return  # `git show HEAD:a` shows that file alone.
    words = tuple(filter(None, map(_git_word, before)))
    if len(words) < len(before) or not options.understood or options.may_hide_more:
        tracked, shows_matches = tracked._replace(revisions=None, options=()), False
    elif options.separator is None:
        tracked = tracked._replace(unsorted=words)
    elif tracked.revisions is not None:
        tracked = tracked._replace(revisions=words)
    pathspecs = tuple(filter(None, map(_git_word, after)))
    if options.separator is None and all(is_file_name(word) for word in words[:1]):
        after = before  # After a path, git takes no revision.
    elif options.separator is None and words:
        first = next((at for at, word in enumerate(words) if is_file_name(word)), len(words))
        after = before[first:] if all(re.match(r"HEAD\b|.*[^.]\.\.\.?\w", word) for word in words[:first]) else []
    if options.has(*_PAST_PATHSPECS):
        tracked, after = tracked._replace(revisions=None, unsorted=(), options=()), []
    elif options.separator is not None and len(pathspecs) == len(after):
        tracked = tracked._replace(pathspecs=pathspecs)
    elif options.separator is not None:
        tracked = tracked._replace(options=())
    enters_others = options.has(
        "--recurse-submodules", "--git-dir", "--work-tree", "--bare"
    ) or "diff" in options.values("--submodule")
    _add_search(call, tracked._replace(is_listable=not enters_others), after, form, shows_matches)


def _add_search(
    call: Invocation, tracked: TrackedFiles, paths: Sequence[Argument], form: OutputForm | None, shows_matches: bool
) -> None:
    """Without a disk, the repository is taken to be the project, or the working folder if that is outside."""
    folder = call.path("read", ".")
    # By text even where there is a disk, since git itself will be asked.
    here = isinstance(folder, str) and Places.need(call.places, "read", folder, call.state.folder, tree=True)
    if not isinstance(here, Need):
        call.builder.observe_any_path("read")
        return
    whole = Places.need(call.places, "read", ".", tree=True)
    top = whole if isinstance(whole, Need) and whole.effect.contains(here.effect) else here
    are_files = all(isinstance(path, str) and not re.search(r"^:|[*?\[]", path) for path in paths)
    are_files = bool(paths) and are_files and all(is_file_name(start_of(path)) for path in paths)
    need = top._replace(narrowing=Narrowing(leave_out=_ADVICE), size=0)
    folder_guess: Literal["hardly", "possibly"] = "hardly" if are_files else "possibly"
    call.builder.searches.append(Search(need, call.state.folder, form, shows_matches, folder_guess, tracked=tracked))


def _git_word(argument: Argument) -> str | None:
    """As git gets it. Its own stars match at least what the shell's do, but for `**/`."""
    if isinstance(argument, Home) or (isinstance(argument, Pattern) and re.search(r"^~|\*\*|\[", argument.text)):
        return None
    text = text_of(argument)
    return text + "*" if text and isinstance(argument, Pattern) else text


def _add_operands(call: Invocation, options: Options, shows_contents: bool) -> list[Argument]:
    """Returns those before `--` that are not a file at a revision."""
    others = []
    for index, operand in enumerate(options.operands):
        is_path = options.separator is not None and index >= options.separator
        if not is_path and (file := _FILE_AT_REVISION.match(start_of(operand))):
            _add_file_at_revision(call, file[1] if isinstance(operand, str) else Open())
            continue
        others += [] if is_path else [operand]
        if shows_contents and (is_path or isinstance(operand, str)) and not start_of(operand).startswith(":"):
            call.observe("read", operand)  # It may be a revision, which no grant should have to name.
    return others


def _add_file_at_revision(call: Invocation, path: Argument) -> None:
    """In `HEAD:src/a.py` the path starts at the top of the work tree, unless it starts with a dot and a slash."""
    if not isinstance(path, str) or path.startswith(("./", "../")):
        call.file("read", path)
        return
    # The top may be any folder from here up. A grant is asked for the likeliest.
    folder = call.state.folder and call.places.folder_at(".", call.state.folder)
    for depth in range(min((folder or "").count("/"), 16) or 1):
        call.observe("read", "./" + "../" * depth + path)
    starts_at_top = is_in_project(call.need("read", "."))
    call.builder.add(call.places.need("read", f"./{path}") if starts_at_top else call.need("read", f"./{path}"))
