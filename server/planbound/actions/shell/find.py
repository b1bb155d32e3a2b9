"""What `find` lists, changes and runs."""

import re

from planbound.actions.action import Need
from planbound.actions.searches import widened_name
from planbound.actions.shell.arguments import Argument, Open, Pattern, start_of, text_of
from planbound.actions.shell.invocation import Invocation, with_suffix
from planbound.actions.shell.options import Options

_FLAG = re.compile(
    r"[()!,]|-(?:a|and|o|or|not|print0?|ls|prune|quit|empty|true|false|depth|xdev|mount|follow|readable|writable"
    r"|executable|nouser|nogroup|daystart|noleaf|(?:no)?warn|(?:no)?ignore_readdir_race)"
)
_TEST = re.compile(
    r"-(?:i?(?:name|path|wholename|regex|lname)|regextype|x?type|(?:max|min)depth|size|perm|user|group|uid|gid|links"
    r"|inum|[ac]?newer|newer[acm][acmt]|samefile|[acm](?:time|min)|used|fstype|context|printf)"
)
_NOT_LITERAL = "an argument of `find` is not literal, and may be an action"


def find(call: Invocation, options: Options) -> None:
    words = options.operands
    start = next((at for at, word in enumerate(words) if word not in ("-H", "-L", "-P", "-E", "-x", "-s")), len(words))
    end = next((at for at in range(start, len(words)) if _starts_expression(words[at])), len(words))
    roots = words[start:end] or ["."]
    for root in roots:
        call.listing(root)
    follows_links = "-L" in words[:start] or "-follow" in words[end:]
    name: str | None = None
    is_plain_conjunction = not any(word in ("-o", "-or", "!", "-not", ",") for word in words)
    rest = iter(words[end:])
    for word in rest:
        if isinstance(word, str) and _TEST.fullmatch(word):
            value = next(rest, "")
            name = text_of(value) if word == "-name" and is_plain_conjunction else name
            if isinstance(value, Open) and value.splits:
                call.builder.doubt(_NOT_LITERAL)
        elif word == "-delete":
            call.abilities.add("destroy")
            for root in roots:
                enters_root = follows_links or "-H" in words[:start]
                _delete_matches(call, with_suffix(root, "/") if enters_root else root, name, follows_links)
        elif word in ("-fprint", "-fprint0", "-fls", "-fprintf"):
            call.file("write", next(rest, ""))
            if word == "-fprintf":
                next(rest, "")
        elif word in ("-exec", "-execdir", "-ok", "-okdir"):
            call.needs_exec = True
            command: list[Argument] = []
            # A plus ends the command only right after `{}`.
            while (part := next(rest, ";")) != ";" and not (part == "+" and command[-1:] == [Open()]):
                command.append(Open() if "{}" in start_of(part) else part)
            if word.endswith("dir"):
                call.state = call.state._replace(folder=None)
            call.wrapped.append(command)
        elif isinstance(word, Open):
            call.builder.doubt(_NOT_LITERAL)
        elif not _FLAG.fullmatch(start_of(word)):
            call.needs_exec = True


def _starts_expression(word: Argument) -> bool:
    return start_of(word).startswith("-") or word in ("(", "!")


def _delete_matches(call: Invocation, root: Argument, name: str | None, follows_links: bool) -> None:
    path = call.path("delete", root)
    if name and "/" not in name and name.strip(".") and not isinstance(root, Pattern) and isinstance(path, str):
        glob = widened_name(name)
        found = call.places.need("delete", path, call.state.folder, tree=True, name=glob, uncertain=True)
    else:
        found = call.need("delete", root, tree=True, uncertain=True)
    if isinstance(found, Need):
        found = found._replace(narrowing=found.narrowing._replace(follows_links=follows_links))
    call.builder.add(found)
