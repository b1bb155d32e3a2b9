"""The files and hosts of the programs that copy, cut up or patch files."""

import re

from planbound.actions.action import Unknown
from planbound.actions.programs.code.services import on_port
from planbound.actions.shell.arguments import Argument, Home, Open, Pattern, start_of
from planbound.actions.shell.file_commands import add_target, copy, create, replace_target, transfers
from planbound.actions.shell.invocation import Invocation, inside, last_name, with_suffix
from planbound.actions.shell.options import Options

_DD_SETTING = r"(?:[cio]?bs|conv|count|[io]flag|o?seek|i?skip|status)="
# A colon before any slash makes an operand remote.
_REMOTE = r"(?s)(?:(scp|rsync)://([^/]++)/?|((?:[^/:\[]*+\[[^/\]]*+\])|[^/:]++)(::?))(.*)"


def dd(call: Invocation, options: Options) -> None:
    for word in options.operands:
        key, equals, path = start_of(word).partition("=")
        if isinstance(word, Open) and (word.splits or not equals):
            call.needs_exec = True
            call.file("read", Open())
            call.file("write", Open())
        elif key in ("if", "of"):
            is_known = isinstance(word, str) and not re.match("~[^/]", path)
            file = Home(path) if path.startswith("~") else path  # bash expands a tilde here, as in an assignment.
            call.file("read" if key == "if" else "write", file if is_known else Open())
        elif not re.match(_DD_SETTING, start_of(word)):
            call.needs_exec = True


def split(call: Invocation, options: Options) -> None:
    prefix = options.operands[1] if len(options.operands) > 1 else "x"
    if options.operands and not isinstance(options.operands[0], str):
        prefix = Open()  # The first word may be two.
    call.file("write", _pieces(prefix, (options.values("--additional-suffix") or [""])[-1]))


def csplit(call: Invocation, options: Options) -> None:
    pieces = _pieces((options.values("--prefix") or ["xx"])[-1], Open() if options.has("--suffix-format") else "")
    call.file("write", pieces)
    if not options.has("--keep-files"):
        call.observe("delete", pieces)  # After an error it removes them.


def _pieces(prefix: Argument, suffix: Argument) -> Argument:
    if not isinstance(prefix, str) or not isinstance(suffix, str) or re.search(r"[*?\[]", prefix + suffix):
        return Open()
    is_name = prefix.startswith("~") and not isinstance(prefix, Home)
    return with_suffix(Pattern("./" * is_name + prefix + "*"), suffix)


def install(call: Invocation, options: Options) -> None:
    if options.has("--directory"):
        create(call, options)
        return
    copy(call, options)
    for source, target, into in transfers(options):
        replace_target(call, source, target, into)


def patch(call: Invocation, options: Options) -> None:
    """Even when it is given a file, a patch can copy that to a name of its own choice."""
    if not options.operands:
        call.builder.add(Unknown("read", "the files that a patch reads are not in the line"))
    if not options.has("--dry-run"):
        for file in () if options.has("--output") else options.operands[:1]:
            call.output_file(file)
        call.builder.add(Unknown("write", "the files that a patch changes are not in the line"))


def scp(call: Invocation, options: Options) -> None:
    may_lead_anywhere = options.has("-o", "-F", "-J", "-S")
    ports: list[Argument] = [Open()] if may_lead_anywhere else options.values("-P")
    _transfer(call, options, ports, tree=options.has("-r"), follows_links=True)


def rsync(call: Invocation, options: Options) -> None:
    tree = options.has("--recursive", "--archive") or not options.understood
    ports: list[Argument] = [Open() for shell in options.values("--rsh") if shell != "ssh"]
    _transfer(call, options, ports, tree=tree, follows_links=options.has("--copy-links") or not options.understood)


def _transfer(call: Invocation, options: Options, ports: list[Argument], *, tree: bool, follows_links: bool) -> None:
    remote = {word: _add_host(call, word, options, ports) for word in options.operands}
    if len(options.operands) == 1 and remote[options.operands[0]] is None:
        call.listing(options.operands[0])
    changes = not options.has("--dry-run")
    for source, target, into in transfers(options):
        if remote[source] is None:
            _add_source(call, source, tree, follows_links)
        if changes and options.has("--remove-source-files"):
            if remote[source] is None:
                call.file("delete", source, tree=tree, uncertain=tree)
            else:
                call.abilities.add("publish")
        if changes and remote[target] is not None:
            call.abilities.add("publish")
        elif changes:
            path = remote[source]
            _add_copy(call, source if path is None else path, target, into, tree, is_plain=options.understood)


def _add_source(call: Invocation, source: Argument, tree: bool, follows_links: bool) -> None:
    if not tree:
        call.file("read", source)
        return
    found = call.need("read", source, tree=True)
    if not isinstance(found, Unknown):
        found = found._replace(narrowing=found.narrowing._replace(follows_links=follows_links))
    call.builder.add(found)


def _add_copy(
    call: Invocation, source: Argument, target: Argument, into: bool | None, tree: bool, *, is_plain: bool
) -> None:
    if isinstance(source, Open) or not is_plain:
        call.file("write", target, tree=True, uncertain=True)
    else:
        add_target(call, source, target, into, tree=tree, uncertain=False)
        if into is not True and not tree:  # The target may be a folder all the same.
            call.observe("write", inside(target, last_name(source)))
        replace_target(call, source, target, into)
    if "destroy" in call.abilities:
        is_inside = into and is_plain and isinstance(source, str) and not source.endswith("/")
        call.file("delete", inside(target, last_name(source)) if is_inside else target, tree=True, uncertain=True)


def _add_host(call: Invocation, word: Argument, options: Options, ports: list[Argument]) -> Argument | None:
    """Returns the path on that host, which is open if its shell may expand it. None for a local file."""
    text = start_of(word)
    match = None if call.places.is_anchored(text) else re.fullmatch(_REMOTE, text)
    if match is None:
        if isinstance(word, Open) and (word.splits or "/" not in text):
            call.builder.add(Unknown("net", "a word that is not literal may name a host"))
        return None
    is_daemon = match[1] == "rsync" or match[4] == "::"
    ports = options.values("--port") if is_daemon and not ports else ports
    call.request(on_port(match[2] or match[3], ports, 873 if is_daemon else 22), "CONNECT", None)
    if not isinstance(word, str) or not re.fullmatch(r"[\w./~+@-]++", match[5]):
        call.needs_exec |= re.search(r"[`$;|&<>()\n]", match[5]) is not None  # The other machine's shell may run it.
        return Open()
    return Open() if is_daemon and "/" not in match[5] else match[5]
