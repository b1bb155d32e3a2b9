"""Kinds of tool that several agents and model APIs have, each under a name of its own."""

from collections.abc import Iterable, Mapping

from planbound.actions.action import Unknown
from planbound.actions.builder import byte_size
from planbound.actions.path_text import path_of_uri
from planbound.actions.tools import OddArgument, Tool, ToolCall
from planbound.actions.urls import request_need, scheme_of
from planbound.algebra.commands import CommandScope
from planbound.algebra.effect import Effect

_PATH_KEYS = ("file_path", "notebook_path", "path")


def writer(key: str) -> Tool:
    """A tool that writes one file, whose new text is this argument."""

    def write(call: ToolCall) -> None:
        call.file("write", call.text(*_PATH_KEYS), byte_size(call.fields.get(key)))

    return Tool(write, _PATH_KEYS, is_file_tool=True)


def fetch(call: ToolCall, url: str) -> None:
    if url[:7].lower() == "file://":
        call.file("read", path_of_uri(url))
    elif scheme_of(url) == "file":
        call.builder.add(Unknown("read", "the path of a `file:` URL cannot be told"))
    else:
        call.builder.add(request_need(url, "GET"))


def run_shell(call: ToolCall) -> None:
    from planbound.actions.shell.effects import add_command  # Calls of file tools do not pay for the import.

    if isinstance(action := call.fields.get("action"), Mapping):
        call = call._replace(fields=action)
    call = call.in_its_folder()
    commands = call.fields.get("commands")
    if not isinstance(commands, list) or not commands:
        commands = [call.fields.get("command", call.fields.get("cmd"))]
    environment = call.fields.get("env")
    variables = [str(name) for name in environment] if isinstance(environment, Mapping) else []
    for command in commands:
        if not isinstance(command, str | list) or not (isinstance(command, str) or _is_vector(command)):
            raise OddArgument("command")
        add_command(call.builder, command, call.places, call.folder, variables)
    if call.fields.get("run_in_background") or call.fields.get("max_output_length"):
        call.builder.lose_output()


def has_cd(observed: Iterable[Effect]) -> bool:
    """Whether a shell line changes its folder, however it spells the command."""
    return any(isinstance(each, CommandScope) and each.argv[0] in ("cd", "pushd", "popd") for each in observed)


def _is_vector(command: list[object]) -> bool:
    return bool(command) and all(isinstance(word, str) for word in command)


READER = Tool(lambda call: call.file("read", call.text(*_PATH_KEYS)), _PATH_KEYS, is_file_tool=True)
SHELL = Tool(run_shell, ("command", "cmd", "commands", "action"))
FETCHER = Tool(lambda call: fetch(call, call.text("url")), ("url",))
