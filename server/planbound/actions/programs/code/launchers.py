"""What the launchers of toolchains start, where the words alone would mislead."""

import re

from planbound.actions.shell.arguments import start_of
from planbound.actions.shell.invocation import Invocation
from planbound.actions.shell.options import Options

# Where a project lacks one of these, the package that is fetched comes from the tool's own makers.
_NODE_TOOLS = {
    **{name: name for name in ("eslint", "jest", "prettier", "tsc", "tsx", "vite", "vitest")},
    "@biomejs/biome": "biome",
}
# Any other name may be a command of the package manager itself, or a program on the PATH.
_USUAL_SCRIPT = re.compile(
    r"(?:bench|build|check|clean|codegen|compile|coverage|dev|e2e|fix|fmt|format|generate|lint|preview|serve|start"
    r"|storybook|tests?|type-?check|types|validate|verify|watch)(?:[_-][\w-]++)?"
    r"|[\w-]++:[\w:-]++|[\w./-]+\.[cm]?[jt]sx?"
)


def node_package(call: Invocation, options: Options) -> None:
    """`npx NAME` fetches the package NAME unless the project has it, even if that is the name of a usual program."""
    name = call.started[0] if call.started else None
    if not isinstance(name, str):
        call.needs_exec = True
        return
    is_installed = "/" not in name and call.is_folder(f"node_modules/.bin/{name}") is False
    never_fetches = options.has("--no-install", "--no") and not options.has("--yes")
    if not (name in _NODE_TOOLS or is_installed or never_fetches):
        call.needs_exec = True
    fetched(call, options)


def npm_exec(call: Invocation, options: Options) -> None:
    if options.separator is None and any(start_of(word)[:1] in ("-", "") for word in call.started):
        call.needs_exec = True
    if call.started[1:2] == ["--"]:
        del call.started[1]
    node_package(call, options)


def fetched(call: Invocation, options: Options) -> None:
    """Restrictions on `twine` must see `twine@5` and `twine==5`."""
    if call.started and isinstance(call.started[0], str):
        name = re.split(r"(?<=.)(?:@|[=<>~]=)", call.started[0], maxsplit=1)[0]
        call.started[0] = _NODE_TOOLS.get(name, name)


def script_or_program(call: Invocation, options: Options) -> None:
    """`pnpm NAME` and its kin run the script NAME, or else the program."""
    if not options.operands:
        return
    name = options.operands[0]
    if name in (*_NODE_TOOLS, "biome"):
        call.started = list(options.operands)
    elif not (isinstance(name, str) and _USUAL_SCRIPT.fullmatch(name)):
        call.needs_exec = True
        if isinstance(name, str):
            call.wrapped.append(options.operands)


def bun_run(call: Invocation, options: Options) -> None:
    """A file is no script of `package.json`, so a grant for those does not run it."""
    if options.operands and re.search(r"\.[cm]?[jt]sx?$", start_of(options.operands[0])):
        call.started = ["bun", *options.operands]
    else:
        script_or_program(call, options)


def yarn_workspace(call: Invocation, options: Options) -> None:
    call.started = ["yarn", *options.operands[1:]]


def uv_run(call: Invocation, options: Options) -> None:
    if not call.started:
        return
    name = start_of(call.started[0])
    if "://" in name:
        call.needs_exec = True
    if options.has("--module"):
        call.started = ["python", "-m", *call.started]
    elif options.has("--script") or name == "-" or name.lower().endswith((".py", ".pyw", ".pyc")):
        call.started = ["python", *call.started]


def mise_exec(call: Invocation, options: Options) -> None:
    """The tools that are named before `--` are fetched."""
    if options.separator != 0:
        call.needs_exec = True
