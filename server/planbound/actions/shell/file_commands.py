"""What the understood commands that read, copy and delete files do with their operands."""

import re

from planbound.actions.action import Need
from planbound.actions.builder import byte_size
from planbound.actions.searches import looks_like_file
from planbound.actions.shell.arguments import Argument, Open, Pattern, start_of
from planbound.actions.shell.folders import after_mkdir
from planbound.actions.shell.invocation import Invocation, has_usual_extension, inside, last_name
from planbound.actions.shell.options import Options
from planbound.actions.shell.state import always


def tail(call: Invocation, options: Options) -> None:
    for operand in options.operands:
        if not (isinstance(operand, str) and operand.startswith("+") and operand[1:].isdigit()):
            call.input_file(operand)


def ls(call: Invocation, options: Options) -> None:
    """GNU's `-w` and `-T` take a number, after which there may be no operand left."""
    if options.has("-w", "-T") and len(options.operands) in (1, 2) and all(map(_is_number, options.operands)):
        call.listing(".")


def list_tree(call: Invocation, options: Options) -> None:
    """In a cluster, `tree` gives each of `-L`, `-P`, `-I` and `-o` the next word, not the rest of the cluster."""
    for operand in options.operands if options.has("--gitignore") else ():
        call.observe("read", operand)  # It takes a file for a list of rules.
    for option, values, _ in options.items:
        if option and option.name in ("-L", "-P", "-I") and re.fullmatch("[A-Za-z]*o[A-Za-z]*", start_of(values[0])):
            call.needs_exec = call.needs_exec or option.name == "-L" or bool(options.operands)


def fd(call: Invocation, options: Options) -> None:
    if len(options.operands) < 2:
        call.listing(".")


def chmod(call: Invocation, options: Options) -> None:
    """In `chmod -R -x a`, the mode looks like an option, so the first operand is a path too."""
    if options.has("--recursive") and options.has("-r", "-w", "-x", "-X") and options.operands:
        call.tree("write", options.operands[0])


def date(call: Invocation, options: Options) -> None:
    for operand in options.operands:
        if start_of(operand).startswith("+") or options.has("-j"):
            continue
        if isinstance(operand, Open):
            call.builder.doubt("an argument of `date` is not literal, and may set the clock")
        else:
            call.needs_exec = True


def create(call: Invocation, options: Options) -> None:
    for operand in options.operands:
        call.file("write", operand, size=0)


def mkdir(call: Invocation, options: Options) -> None:
    call.outcome = always(after_mkdir(call, options.operands, options.has("--parents")))
    create(call, options)
    for operand in options.operands if options.has("--parents") else ():
        if ".." in start_of(operand).lstrip("./").split("/"):  # It makes the folders that it climbs out of, too.
            call.file("write", Open())


def link(call: Invocation, options: Options) -> None:
    """Under its new name, a file would be out of reach of the lines that restrict it."""
    operands = [*options.operands, "."] if len(options.operands) == 1 else options.operands
    for source, target, into in transfers(options._replace(operands=operands)):
        add_target(call, source, target, into, tree=False, uncertain=False)
        places = [source]
        if options.has("--symbolic") and not call.places.is_anchored(start_of(source)):
            places += [inside(target, source), inside(inside(target, ".."), source)]
        for place in places:
            call.observe("read", place)
            call.observe("write", place)


def temporary_file(call: Invocation, options: Options) -> None:
    """Without a template or a folder, it makes an empty file in the system's temporary folder, which needs no grant."""
    folders = [folder for folder in options.values("-p", "--tmpdir") if folder != ""]
    is_relative = bool(options.operands) and not options.has("-t", "-p", "--tmpdir")
    if (folders or is_relative) and not options.has("--dry-run"):
        template = options.operands[0] if options.operands else "tmp.XXX"
        path = inside(folders[-1], template) if folders else template
        is_plain = isinstance(path, str) and not re.search(r"[*?\[]|^~", path) and not options.has("--suffix")
        call.file("write", Pattern(re.sub("X{3,}", "*", start_of(path))) if is_plain else Open(), size=0)


def tee(call: Invocation, options: Options) -> None:
    for operand in options.operands:
        call.file("write", operand, size=byte_size(call.input))


def remove(call: Invocation, options: Options) -> None:
    tree = options.has("--recursive")
    for operand in options.operands:
        call.file("delete", operand, tree=tree, uncertain=tree and _is_file(operand))


def copy(call: Invocation, options: Options) -> None:
    tree = options.has("--recursive", "--archive")
    for source, target, into in transfers(options):
        first = len(call.builder.needs)
        call.file("read", source, tree=tree, uncertain=tree and _is_file(source))
        if options.understood and not options.has("--dereference"):
            call.builder.needs[first:] = map(_staying_at_links, call.builder.needs[first:])
        add_target(call, source, target, into, tree=tree, uncertain=tree and _is_file(source))


def _staying_at_links(need: Need) -> Need:
    return need._replace(narrowing=need.narrowing._replace(follows_links=False))


def move(call: Invocation, options: Options) -> None:
    for source, target, into in transfers(options):
        is_folder = start_of(source).endswith("/") or call.is_folder(source)
        if is_folder is None and not _is_file(source) and not isinstance(source, str):
            call.file("delete", source, tree=True, uncertain=True)
            add_target(call, source, target, into, tree=True, uncertain=True)
        else:
            call.file("delete", source, tree=bool(is_folder))
            add_target(call, source, target, into, tree=bool(is_folder), uncertain=False)
            if is_folder is None and not has_usual_extension(start_of(source)):
                # It may be a folder, and take restricted files along.
                call.builder.observe(call.need("delete", source, tree=True))
                call.builder.observe(
                    call.need("write", inside(target, last_name(source)) if into else target, tree=True)
                )
        replace_target(call, source, target, into)
        # Under its new name, a file would be out of reach of a line that denies reading it.
        call.builder.observe(call.need("read", source, tree=bool(call.is_folder(source))))


def transfers(options: Options) -> list[tuple[Argument, Argument, bool | None]]:
    """Each source with its target, and whether it goes into that target. None where only the disk can tell."""
    if folders := options.values("--target-directory"):
        return [(source, folders[-1], True) for source in options.operands]
    if len(options.operands) < 2:
        return [(source, source, False) for source in options.operands if not isinstance(source, str)]
    *sources, target = options.operands
    into: bool | None = None
    if isinstance(target, Pattern) and not target.text.endswith("/"):  # All but its last match are sources.
        return [(source, target, None) for source in sources] + [(source, target, True) for source in options.operands]
    if options.has("--no-target-directory"):
        into = False
    elif (
        len(sources) > 1
        or start_of(target).endswith("/")
        or last_name(target) == "."
        or (isinstance(sources[0], Pattern) and not _is_file(target))
    ):
        into = True
    elif has_usual_extension(start_of(target)) and _is_file(sources[0]):
        into = False
    return [(source, target, into) for source in sources]


def add_target(
    call: Invocation, source: Argument, target: Argument, into: bool | None, *, tree: bool, uncertain: bool
) -> None:
    if isinstance(target, str) and call.is_stream(target):
        return
    # BSD's `cp -r a/ b/` copies the contents of `a`, so all of the target may change.
    copies_contents = tree and start_of(source).endswith("/")
    may_be_folder = tree or not (call.is_folder(source) is False or has_usual_extension(start_of(source)))
    if into and may_be_folder and start_of(target).endswith("/") and not call.is_folder(target):
        call.builder.observe(call.need("write", target, tree=True))  # If it is not there, it is the folder's new name.
    if into and (copies_contents or isinstance(source, Open)):
        call.file("write", target, tree=True, uncertain=True)
    elif into:
        call.file("write", inside(target, last_name(source)), tree=tree, uncertain=uncertain)
    else:
        call.file("write", target, tree=tree, uncertain=uncertain)
        if not tree and (into is None or call.is_folder(target)):
            call.builder.observe(call.need("write", inside(target, last_name(source))))


def replace_target(call: Invocation, source: Argument, target: Argument, into: bool | None) -> None:
    call.replace(inside(target, last_name(source)) if into or call.is_folder(target) else target)


def _is_file(argument: Argument) -> bool:
    return not isinstance(argument, Open) and looks_like_file(start_of(argument))


def _is_number(argument: Argument) -> bool:
    return isinstance(argument, str) and argument.isdigit()
