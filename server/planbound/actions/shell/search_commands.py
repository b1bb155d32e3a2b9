"""What `grep`, `rg`, their kin and `diff` read, and what their output tells of it."""

import re
from collections.abc import Sequence
from itertools import permutations

from planbound.actions.action import Narrowing, Need, OutputForm, RipgrepRules, Unknown
from planbound.actions.builder import OutputRoute
from planbound.actions.searches import (
    FILE_TYPES,
    SOURCE_TYPES,
    SearchWay,
    add_search,
    exact_names,
    names_of_filters,
    names_of_types,
)
from planbound.actions.shell.arguments import Argument, Open, Pattern, start_of, text_of
from planbound.actions.shell.given_paths import add_given_paths
from planbound.actions.shell.invocation import Invocation, has_usual_extension, inside, last_name
from planbound.actions.shell.options import Options

_WITHOUT_NAMES = ("--no-filename", "--quiet", "--json", "--stats-only")
# With one of these, the output tells of matches that it does not show, or a line may come without its file's name.
_HIDING = (
    *("--count", "--count-matches", "--files-without-match", "--stats", "--null", "--null-data", "--heading"),
    *("--pretty", "--replace", "--path-separator", "--field-context-separator", "--field-match-separator"),
    *("--initial-tab", "--hyperlink-format", "--debug", "--trace", "--group", "--ackmate", "--label"),
)
_CONTEXT = ("--after-context", "--before-context", "--context", "--passthru", "--show-function", "--function-context")
_GREP_ADVICE = ("`--exclude='{}'` to the end of its options", "`--exclude-dir='{}'`")
_IGNORE_FILES_DROPPED_BY = {
    **dict.fromkeys(("--no-ignore", "--unrestricted"), ("dot", "vcs", "exclude", "global", "parent")),
    "--no-ignore-vcs": ("vcs", "exclude", "global"),
    **{f"--no-ignore-{kind}": (kind,) for kind in ("dot", "exclude", "global", "parent")},
}


def grep(call: Invocation, options: Options) -> None:
    """Some agents give the name `grep` to ugrep, so this holds for both.

    ugrep searches the files directly in a folder with no `-r`, and takes `-2` for a depth.
    """
    _grep(call, options, follows_links=options.has("--dereference-recursive"))


def ugrep(call: Invocation, options: Options) -> None:
    _grep(call, options, follows_links=True, may_take_folder=True)  # Before version 4, `-r` followed links to files.


def _grep(call: Invocation, options: Options, *, follows_links: bool, may_take_folder: bool = False) -> None:
    paths = _paths_after_pattern(call, options)
    if options.has("--version", "--help"):
        return
    actions = [text_of(action) for action in options.values("--directories")]
    recurses = options.has("--recursive", "--dereference-recursive") or not {"read", "skip"}.issuperset(actions)
    if not paths and (recurses or (call.input is None and (may_take_folder or _has_number(options)))):
        paths, recurses = ["."], True
    recurses = recurses or _has_number(options) or options.has("--depth")
    narrowing = Narrowing(depth=None if recurses else 1, follows_links=follows_links, leave_out=_GREP_ADVICE)
    if not options.understood:
        _add_searches(call, options, paths, SearchWay(narrowing._replace(follows_links=recurses)))
        return
    rules = [(name, text_of(value)) for name, value in options.given if name in ("--include", "--exclude")]
    folders = [text_of(name) for name in options.values("--exclude-dir")]
    if not all(isinstance(value, str) for value in options.values("--exclude", "--exclude-dir")):
        rules, folders = [], []  # The shell puts a pattern's first match in its place.
    # To ugrep a leading `!` or `^` turns a pattern round, and one that ends in a slash is about folders.
    if any(text is None or text[:1] in "!^" for text in (*(text for _, text in rules), *folders)):
        rules, folders = [], []
    # When an exclusion comes first, GNU grep also searches the files that match no filter.
    included = [text or "*" for name, text in rules if name == "--include" and rules[0][0] == "--include"]
    skipped: list[str] = []
    for name, text in rules:  # The last filter that matches decides.
        skipped = [] if name == "--include" else [*skipped, text or ""]
    narrowing = narrowing._replace(
        skipped_files=exact_names(skipped), skipped_folders=exact_names((name or "").rstrip("/") for name in folders)
    )
    _add_searches(call, options, paths, SearchWay(narrowing, included))


def ripgrep(call: Invocation, options: Options) -> None:
    if options.has("--version", "--help", "--type-list", "--pcre2-version", "--generate"):
        return
    if options.has("--files"):
        for path in options.operands or ["."]:
            call.listing(path)
        return
    paths = _paths_after_pattern(call, options)
    if not paths and (call.input is None or any(map(_is_input, options.values("--file")))):
        paths = ["."]
    narrowing = Narrowing(
        follows_links=options.has("--follow"), leave_out=("`-g '!{}'` to the end of its options",) * 2
    )
    if not options.understood:
        _add_searches(call, options, paths, SearchWay(narrowing._replace(follows_links=True)))
        return
    globs = [text_of(glob) or ("" if start_of(glob).startswith("!") else "*") for glob in options.values("--glob")]
    if options.has("--glob-case-insensitive", "--iglob"):
        written = (*globs, *map(start_of, options.values("--iglob")))
        globs = globs if all(glob.startswith("!") for glob in written) else ["*"]
    filters = [glob for glob in globs if glob and not glob.startswith("!")]
    types = [text_of(kind) or "" for kind in options.values("--type")]
    skips_hidden = not options.has("--hidden") and len(options.values("--unrestricted")) < 2
    dropped = {kind for name, _ in options.given for kind in _IGNORE_FILES_DROPPED_BY.get(name, ())}
    rules = RipgrepRules(
        tuple(filter(None, globs)),
        None,
        names_of_types(types),
        skips_hidden,
        RipgrepRules().ignore_files - dropped,
        needs_repository=not options.has("--no-require-git"),
    )
    if options.has("--ignore-file", "--ignore-file-case-insensitive"):  # Their `!` lines may bring any file back.
        rules = rules._replace(skips_hidden=False, ignore_files=frozenset())
    # A type does pick `.env.py`. For source code that is rare, so it is left to the output or the disk to show.
    skips_hidden = rules.skips_hidden and not filters and SOURCE_TYPES.issuperset(types)
    filters = filters or [name for kind in types for name in FILE_TYPES.get(kind, ("*",))]
    _add_searches(call, options, paths, SearchWay(narrowing._replace(ripgrep=rules), filters, skips_hidden))


def silver_searcher(call: Invocation, options: Options) -> None:
    if options.has("--version", "--help", "--list-file-types"):
        return
    if options.has("-g"):
        for path in options.operands or ["."]:
            call.listing(path)
            call.observe("read", path)  # It opens a file that is named outright.
        return
    # In `ag -A 2 x` and `ag -A x`, only the next word tells whether it is the option's.
    before = {
        item.position + 1 for item in options.items if item.option and item.option.name in _CONTEXT and not item.values
    }
    operands = ((item.position, item.values[0]) for item in options.items if not item.option)
    options = options._replace(
        operands=[word for at, word in operands if not (at in before and start_of(word).isdigit())]
    )
    paths = _paths_after_pattern(call, options) or (["."] if call.input is None else [])
    skipped = () if options.has("--unrestricted") else exact_names(map(_name_in, options.values("--ignore")))
    if options.understood and not options.has("--hidden", "--unrestricted"):
        skipped += ((".", ""),)
    narrowing = Narrowing(
        follows_links=options.has("--follow") or not options.understood,
        skipped_files=skipped,
        skipped_folders=skipped,
        leave_out=("`--ignore '{}'`",) * 2,
    )
    _add_searches(call, options, paths, SearchWay(narrowing, skips_hidden=(".", "") in skipped))


def diff(call: Invocation, options: Options) -> None:
    """Given two folders it compares the files in them, and with `-r` all that is under them."""
    skipped = exact_names(map(_name_in, options.values("--exclude"))) if options.understood else ()
    narrowing = Narrowing(
        depth=None if options.has("--recursive") or not options.understood else 1,
        follows_links=not options.has("--no-dereference"),
        skipped_files=skipped,
        skipped_folders=skipped,
        leave_out=("`-x '{}'`",) * 2,
    )
    is_whole = call.builder.route is OutputRoute.WHOLE and options.understood and not options.has("--label")
    way = SearchWay(narrowing, form="headers", shows_matches=is_whole)
    for path in options.operands:
        _add_search(call, path, way, is_only_path=True)
    if len(options.operands) == 2 and not call.places.sees_disk:
        # A file is compared with its namesake in a folder, and no header names that.
        for file, folder in permutations(options.operands):
            if isinstance(folder, str) and not has_usual_extension(folder) and last_name(file) != ".":
                add_given_paths(call, "diff", [inside(folder, last_name(file))], may_change=False)


def output_of(call: Invocation, options: Options) -> tuple[OutputForm | None, bool]:
    """How the output of a command like grep names files, and whether the call's result shows every match so."""
    if options.has(*_WITHOUT_NAMES):
        return None, False
    reaches_result = call.builder.route in (OutputRoute.FILTERED, OutputRoute.WHOLE)
    shows_matches = reaches_result and options.understood and not options.has(*_HIDING)
    if options.has("--files-with-matches", "--files-without-match"):
        return "names", shows_matches
    return "context" if options.has(*_CONTEXT) or _has_number(options) else "lines", shows_matches


def _add_searches(call: Invocation, options: Options, paths: Sequence[Argument], way: SearchWay) -> None:
    form, shows_matches = output_of(call, options)
    # An ignore file can bring back a hidden file, so only an output that would tell of it lets ripgrep pass.
    skips_hidden = way.skips_hidden and (shows_matches or not way.narrowing.ripgrep)
    way = way._replace(form=form, shows_matches=shows_matches, skips_hidden=skips_hidden, repeats_path=True)
    if options.operands and isinstance(options.operands[0], Pattern) and not options.has("--regexp", "--file"):
        _add_pattern(call, options.operands[0], way, True)  # Every match but the first is a path to search.
    for path in paths:
        is_only_path = len(paths) == 1 and form != "names" and not options.has("--with-filename")
        _add_search(call, path, way, is_only_path=is_only_path)


def _add_search(call: Invocation, path: Argument, way: SearchWay, *, is_only_path: bool) -> None:
    if isinstance(path, Pattern):
        _add_pattern(call, path, way, is_only_path)
        return
    text = call.path("read", path) if isinstance(path, str) and path and not _is_input(path) else None
    if not isinstance(text, str) or call.is_stream(text):
        call.input_file(path)
        return
    if rules := way.narrowing.ripgrep:
        names = tuple(text.removeprefix("./").removesuffix("/").split("/")) if text not in (".", "./") else ()
        if {"", ".", "..", "~"}.isdisjoint(names):
            way = way._replace(narrowing=way.narrowing._replace(ripgrep=rules._replace(globs_start=names)))
    add_search(call.builder, call.places, text, call.state.folder, way)


def _add_pattern(call: Invocation, path: Pattern, way: SearchWay, is_only_path: bool) -> None:
    """Its matches are files, or folders to search."""
    folder_guess = way.guess_folder(path.text, is_pattern=True)
    files, folders = call.need("read", path), call.need("read", path, tree=True, skips_hidden=way.skips_hidden)
    if not isinstance(files, Need) or not isinstance(folders, Need):
        call.builder.add(files)
        return
    matching = folders.narrowing
    narrowing = way.narrowing._replace(
        first_name=matching.first_name,
        pattern=matching.pattern,
        enters_matches=True,
        only_files=tuple(filter(None, names_of_filters(way.filters))),
    )
    folders = folders._replace(narrowing=narrowing)
    unnamed = files if is_only_path else None
    if folder_guess == "paid":
        call.builder.add(folders)
    else:
        files = files._replace(narrowing=files.narrowing._replace(leave_out=narrowing.leave_out))
        call.builder.add(files)
        call.builder.searches.append(way.search(files, call.state.folder)._replace(unnamed=unnamed))
    if folder_guess != "hardly" or way.narrowing.depth != 1 or call.places.sees_disk:
        search = way.search(folders, call.state.folder)
        call.builder.searches.append(
            search._replace(folder_guess=folder_guess, unnamed=unnamed if folder_guess == "paid" else None)
        )


def _paths_after_pattern(call: Invocation, options: Options) -> Sequence[Argument]:
    for file in options.values("--file", "--exclude-from", "--ignore-file", "--path-to-ignore"):
        call.input_file(file)
    if options.has("--regexp", "--file") or not options.operands:
        return options.operands
    pattern = options.operands[0]
    if isinstance(pattern, Open) and (pattern.splits or not pattern.start):
        call.builder.add(Unknown("read", "a search's pattern is not literal, and may be an option or a path"))
    return options.operands[1:]


def _has_number(options: Options) -> bool:
    return any(re.fullmatch("-[0-9]+", name) for name, _ in options.given)


def _is_input(file: Argument) -> bool:
    return file in ("-", "/dev/stdin") or isinstance(file, Open)


def _name_in(argument: Argument) -> str:
    return argument if isinstance(argument, str) else ""
