"""The hosts that `gh` is pointed at, its filters, and what `gh api` sends."""

import re

from planbound.actions.programs.code.jq import follow_filter
from planbound.actions.shell.arguments import Argument, Open, Pattern, start_of, text_of
from planbound.actions.shell.invocation import Invocation
from planbound.actions.shell.options import Options
from planbound.actions.urls import host_of

# Where `gh` goes anyway, so that a link to a pull request needs no more than its number does.
_USUAL_HOSTS = ("github.com", "api.github.com", "gist.github.com")
_URL = re.compile(r"(?:https?|ssh|git)://|git@")


def shared(call: Invocation, options: Options) -> None:
    for text in options.values("--jq"):
        follow_filter(call, text)
    repositories = options.values("--repo")
    call.needs_exec = call.needs_exec or any(isinstance(repository, Open) for repository in repositories)
    hosts = options.values("--hostname") + [word for word in repositories if start_of(word).count("/") > 1]
    _add_hosts(call, hosts + [word for word in options.operands if _URL.match(start_of(word))])


def repository(call: Invocation, options: Options) -> None:
    """Its first operand is `[HOST/]OWNER/NAME`."""
    _add_hosts(call, [w for w in options.operands[:1] if start_of(w).count("/") > 1 and not _URL.match(start_of(w))])


def api(call: Invocation, options: Options) -> None:
    queries: list[str | None] = []
    for option, value in options.given:
        if option in ("--field", "--raw-field"):
            key, equals, rest = start_of(value).partition("=")
            from_file = option == "--field" and _add_file_of_field(call, value)
            if key == "query" or not equals:
                queries.append(None if from_file or text_of(value) is None else rest)
    has_body = options.has("--field", "--raw-field", "--input")
    method = text_of((options.values("--method") or ["POST" if has_body else "GET"])[-1])
    overrides = any("override" in start_of(header).lower() for header in options.values("--header"))
    if method is None or overrides:
        call.needs_exec = True
    elif options.operands == ["graphql"] and method.upper() in ("GET", "POST"):
        if None in queries or options.has("--input"):
            call.needs_exec = True
        elif any(re.search(r"\bmutation\b", query or "") for query in queries):
            call.abilities.add("publish")
    elif method.upper() not in ("GET", "HEAD"):
        call.abilities.update(("publish", "destroy") if method.upper() == "DELETE" else ("publish",))


def fields(call: Invocation, options: Options) -> None:
    for value in options.values("--field"):
        _add_file_of_field(call, value)


def assets(call: Invocation, options: Options) -> None:
    """After the tag come files, each with an optional `#label`."""
    for operand in options.operands[1:]:
        file = operand.partition("#")[0] if isinstance(operand, str) and "#" in operand else operand
        call.input_file(_as_pattern(file))


def files(call: Invocation, options: Options) -> None:
    for operand in options.operands:
        call.input_file(_as_pattern(operand))


def download(call: Invocation, options: Options) -> None:
    if not options.has("--output"):
        call.file("write", (options.values("--dir") or ["."])[-1], tree=True, uncertain=True)


def _add_file_of_field(call: Invocation, field: Argument) -> bool:
    value = start_of(field).partition("=")[2]
    if isinstance(field, Open) and value[:1] in ("", "@"):
        call.observe("read", field)  # Only restrictions: `-F number="$N"` is far more usual than a file.
        return True
    if value.startswith("@"):
        call.input_file(value[1:])
    return value.startswith("@")


def _add_hosts(call: Invocation, urls: list[Argument]) -> None:
    for url in urls:
        url = url.replace(":", "/", 1) if isinstance(url, str) and url.startswith("git@") else url
        if (host_of(start_of(url)) or "").lower() not in _USUAL_HOSTS or (isinstance(url, Open) and url.splits):
            call.request(url, "GET")


def _as_pattern(file: Argument) -> Argument:
    """`gh` matches wildcards itself."""
    return Pattern(file) if isinstance(file, str) and re.search(r"[*?\[]", file) else file
