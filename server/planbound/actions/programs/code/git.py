"""The files that git's pathspecs change, and the hosts of its remotes."""

import re
from collections.abc import Sequence

from planbound.actions.action import Unknown, UnsureCheckout
from planbound.actions.output import BRANCH_REPORT
from planbound.actions.path_text import is_excluding_pathspec
from planbound.actions.searches import is_file_name, looks_like_file
from planbound.actions.shell.arguments import Argument, Open, Pattern, start_of
from planbound.actions.shell.file_commands import move
from planbound.actions.shell.invocation import Invocation, split_pattern
from planbound.actions.shell.options import Options

_REVISION = re.compile(r"-|@|(?:[A-Z]++_)?HEAD|[0-9a-f]{7,64}|.*(?:[~^][0-9]*+|@\{[^{}]*+\})")
_WILDCARD = re.compile(r"[*?\[\\]")


def add_pathspecs(call: Invocation, family: str, pathspecs: Sequence[Argument], *, enters_folders: bool = True) -> None:
    including = [spec for spec in pathspecs if not is_excluding_pathspec(start_of(spec))]
    for spec in including or (["."] if pathspecs else []):
        if start_of(spec).startswith(":"):  # `:/` and `:(icase)` may be anywhere in the work tree.
            call.builder.add(call.places.need(family, ".", tree=True, uncertain=True))
        elif isinstance(spec, str) and _WILDCARD.search(spec):  # git's own star also matches slashes.
            base, rest = split_pattern(spec.replace("\\", "*"))
            call.file(family, Open() if ".." in rest else base, tree=True, uncertain=True)
        elif enters_folders:
            call.tree(family, spec)
        else:
            call.file(family, spec)


def add(call: Invocation, options: Options) -> None:
    """What is forced into the index can be shown from there, though it is ignored."""
    if options.has("--force") and not options.has("--dry-run"):
        add_pathspecs(call, "read", options.operands or [":/"])


def stash(call: Invocation, options: Options) -> None:
    if options.has("--all"):
        add_pathspecs(call, "read", options.operands or [":/"])


def stash_everything(call: Invocation, options: Options) -> None:
    stash(call, options._replace(operands=[]))


def remove(call: Invocation, options: Options) -> None:
    if not options.has("--cached", "--dry-run"):
        add_pathspecs(call, "delete", options.operands, enters_folders=options.has("-r"))


def clean(call: Invocation, options: Options) -> None:
    if not options.has("--dry-run"):
        add_pathspecs(call, "delete", options.operands)


def rename(call: Invocation, options: Options) -> None:
    if not options.has("--dry-run"):
        move(call, options)


def restore(call: Invocation, options: Options) -> None:
    if options.has("--worktree") or not options.has("--staged"):
        add_pathspecs(call, "write", options.operands)


def checkout(call: Invocation, options: Options) -> None:
    """An operand may be a branch, or a file whose changes are thrown away."""
    operands = options.operands
    if options.separator is not None:
        paths = operands[options.separator :]
    elif options.has("-b", "-B", "--orphan", "--detach", "--track") or not operands:
        paths = []
    else:
        first, text = operands[0], start_of(operands[0])
        is_path = isinstance(first, Pattern) or text.startswith((".", "/", ":")) or text.endswith("/")
        is_path = is_path or _WILDCARD.search(text) is not None
        is_path = is_path or options.has("--ours", "--theirs") or call.is_folder(first) is not None
        if not is_path and not _REVISION.fullmatch(text):
            _may_be_path(call, first)
        paths = operands if is_path else operands[1:]
    if paths:
        call.abilities.add("destroy")
        add_pathspecs(call, "write", paths)


def _may_be_path(call: Invocation, name: Argument) -> None:
    text = start_of(name)
    if call.places.sees_disk:
        call.needs_exec |= isinstance(name, Open) and call.is_folder(text.rpartition("/")[0] or ".") is not None
    elif looks_like_file(text) or is_file_name(text):
        call.needs_exec = True
        call.observe("write", name)
    else:
        is_echoed = any(re.search(BRANCH_REPORT, script) for script in call.builder.command_log.scripts)
        told_as = name if isinstance(name, str) and not is_echoed else None
        call.builder.unsure_checkouts.append(UnsureCheckout(told_as, call.need("write", name, tree=True)))


def apply(call: Invocation, options: Options) -> None:
    if options.has("--apply") or not options.has("--check", "--stat", "--numstat", "--summary", "--cached"):
        call.builder.add(Unknown("write", "the files that a patch changes are not in the line"))


def fetch(call: Invocation, options: Options) -> None:
    for remote in options.operands if options.has("--multiple") else options.operands[:1]:
        _add_remote(call, remote)


def push(call: Invocation, options: Options) -> None:
    for remote in options.operands[:1] or options.values("--repo"):
        _add_remote(call, remote, sends=not options.has("--dry-run"))


def store_remote(call: Invocation, options: Options) -> None:
    for remote in options.operands[1:2]:
        _add_remote(call, remote, is_location=True)


def clone(call: Invocation, options: Options) -> None:
    for source in options.operands[:1]:
        _add_remote(call, source, is_location=True)
        clone_target(call, options)


def clone_target(call: Invocation, options: Options) -> None:
    for source in options.operands[:1]:
        name = re.split("[/:]", start_of(source).rstrip("/").removesuffix("/.git"))[-1].removesuffix(".git")
        name += ".git" * options.has("--bare", "--mirror")
        guessed = name if isinstance(source, str) and name.strip(".") else Open()
        call.file("write", options.operands[1] if len(options.operands) > 1 else guessed, tree=True)


def _add_remote(call: Invocation, remote: Argument, *, sends: bool = False, is_location: bool = False) -> None:
    text = start_of(remote)
    first = text.partition("/")[0]
    if "::" in first:
        call.needs_exec = True  # `ext::COMMAND`, or another helper program.
    elif text.startswith("file://") or (
        ":" not in text.partition("/")[0] and (is_location or re.search("^[.~]|/", text))
    ):
        path = text.removeprefix("file://") if isinstance(remote, str) and text.startswith("file://") else remote
        call.file("write" if sends else "read", path, tree=is_location or path != ".")
    elif ":" in text:
        url = text if "://" in text else "ssh://" + text.replace(":", "/", 1)
        call.request(remote._replace(start=url) if isinstance(remote, Open) else url, "POST" if sends else "GET")


def config(call: Invocation, options: Options) -> None:
    looks = options.has("--get", "--get-all", "--get-regexp", "--get-urlmatch", "--list")
    changes = options.has("--unset", "--unset-all", "--remove-section") or (len(options.operands) > 1 and not looks)
    for file in options.values("--file") if changes else ():
        call.output_file(file)
