"""Commands of the shell itself, which change what later commands mean."""

import re
from collections.abc import Callable, Sequence
from itertools import pairwise

from planbound.actions.places import is_in_project
from planbound.actions.shell.arguments import Argument, Open, start_of, text_of
from planbound.actions.shell.evaluation import INTEGER_VARIABLES, check_arithmetic, check_name, is_inert
from planbound.actions.shell.folders import change_folder
from planbound.actions.shell.invocation import Invocation
from planbound.actions.shell.options import Options
from planbound.actions.shell.scanner import NAME_IN_ARITHMETIC
from planbound.actions.shell.state import Outcome, State, always
from planbound.base.text import printable, shorten

Builtin = Callable[[Invocation, Sequence[Argument]], Outcome]

# Most lines set no variable, and need not pay for compiling this.
_CHANGES_WHAT_RUNS = (
    r"PATH|LD_\w+|DYLD_\w+|BASH_(?:ENV|CMDS|ALIASES|FUNC_.+)|BASHOPTS|SHELLOPTS|ZDOTDIR|CDPATH|GLOBIGNORE|PS4"
    r"|PROMPT_COMMAND|NODE_OPTIONS|PYTHON(?:PATH|HOME|STARTUP)|PERL5(?:OPT|LIB)|RUBY(?:OPT|LIB)|JAVA_TOOL_OPTIONS"
    r"|(?:GIT_)?(?:PAGER|EDITOR)|GIT_(?:SSH|SSH_COMMAND|ASKPASS|EXEC_PATH|EXTERNAL_DIFF|SEQUENCE_EDITOR|CONFIG\w*)"
    r"|POSIXLY_CORRECT|RIPGREP_CONFIG_PATH|GREP_OPTIONS|CURL_HOME|WGETRC|(?i:(?:https?|all)_proxy)"
    r"|HOME|XDG_CONFIG_HOME|GIT_(?:DIR|WORK_TREE|PROXY_COMMAND|TEMPLATE_DIR)|SSH_ASKPASS|LESSOPEN|MAKEFLAGS|MAKEFILES"
    r"|NODE_PATH|PYTEST_PLUGINS|RUSTC(?:_WRAPPER)?|_JAVA_OPTIONS|(?i:npm_config_(?:script_shell|node_options|userconfig))"
)
_HARMLESS_OPTIONS = {
    "NODE_OPTIONS": r"(?>(?:--(?:max[-_]old[-_]space[-_]size=[0-9]++|experimental-vm-modules|openssl-legacy-provider"
    r"|enable-source-maps|no-(?:warnings|deprecation)|trace-(?:warnings|deprecation))[ ]*+)*)",
    "MAKEFLAGS": r"(?>(?:-j[ ]?+[0-9]*+)?)",
}
IN_FUNCTION = "in a function"  # A key of the state's values.
_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")


def check_variable(call: Invocation, name: str, value: Argument | None) -> None:
    """Doubt the call if setting this variable changes which code runs, or where a request goes."""
    if not is_inert(value):
        call.builder.text_variables.add(name)
        if name in INTEGER_VARIABLES:
            check_arithmetic(call.builder, value)
    if not re.fullmatch(_CHANGES_WHAT_RUNS, name):
        return
    if isinstance(value, str):
        if name.endswith(("PAGER", "EDITOR")) and value in ("", "cat", "true", ":"):
            return
        if name in _HARMLESS_OPTIONS and re.fullmatch(_HARMLESS_OPTIONS[name], value):
            return
        if name == "PYTHONPATH" and all(_leads_into_project(call, path or ".") for path in value.split(":")):
            return  # The project's own code, which a granted program runs anyway.
    call.builder.doubt(f"setting `{printable(shorten(name, 40))}` changes what a command runs")


def _leads_into_project(call: Invocation, path: str) -> bool:
    if call.state.folder is None and not call.places.is_anchored(path):
        return False
    return is_in_project(call.places.need("read", path, call.state.folder))


def assign(call: Invocation, state: State, name: str, value: Argument | None) -> State:
    check_variable(call, name, value)
    call.builder.command_log.assigned(name, value)
    return state.setting(name, value if isinstance(value, str) else None)


def _push_folder(call: Invocation, arguments: Sequence[Argument]) -> Outcome:
    return change_folder(call, arguments or [Open()])


def _pop_folder(call: Invocation, arguments: Sequence[Argument]) -> Outcome:
    return change_folder(call, [Open()])


def _declare(call: Invocation, arguments: Sequence[Argument]) -> Outcome:
    state = call.state
    flags = "".join(argument for argument in arguments if isinstance(argument, str) and argument.startswith("-"))
    operands = [argument for argument in arguments if not start_of(argument).startswith("-")]
    if not operands:
        call.reveal()
    if flags.strip("-xgaAp"):
        call.builder.doubt("a variable is declared with an attribute that changes what assignments do")
    for operand in operands:
        name, equals, value = start_of(operand).partition("=")
        call.builder.local_variables.add(name.removesuffix("+"))
        if not _NAME.fullmatch(name.removesuffix("+")) or not (equals or isinstance(operand, str)):
            call.builder.doubt("the name of a variable that is set is not literal")
        elif equals and (value.startswith("(") or (set(flags) & set("aA") and isinstance(operand, Open))):
            call.builder.doubt("the shell expands a declared list once more")
        elif equals:
            known = isinstance(operand, str) and "~" not in value and not name.endswith("+")
            state = assign(call, state, name.removesuffix("+"), value if known else None)
        elif "p" in flags:
            call.builder.variables[name] = None
        else:
            state = state.forgetting(name)
    return always(state)


def _local(call: Invocation, arguments: Sequence[Argument]) -> Outcome:
    """Outside a function it fails, and the variable keeps the value that it had."""
    declared = _declare(call, arguments).success or call.state
    names = [start_of(argument).partition("=")[0] for argument in arguments]
    return always(declared if call.state.values.get(IN_FUNCTION) else declared.forgetting(*names))


def _read_only(call: Invocation, arguments: Sequence[Argument]) -> Outcome:
    call.builder.doubt("`readonly` changes what later assignments do")
    return _declare(call, arguments)


def _read(call: Invocation, arguments: Sequence[Argument]) -> Outcome:
    state = call.state
    for argument in arguments:
        if isinstance(argument, Open) and not argument.start:
            call.builder.doubt("the name of a variable that is set is not literal")
        elif name := _NAME.match(re.sub("^-[a-z]*?a", "", start_of(argument))):
            if name.string.startswith("[", name.end()):
                check_name(call.builder, argument)
            state = assign(call, state, name[0], None)
    return always(state)


def printf(call: Invocation, options: Options) -> None:
    arguments = options.operands
    if arguments and start_of(arguments[0]).startswith("-v"):
        call.outcome = _read(call, arguments[1:2] if arguments[0] == "-v" else [start_of(arguments[0])[2:] or Open()])


def test(call: Invocation, options: Options) -> None:
    """`-v` evaluates the subscript in a name, and text that is split may hold both."""
    for option, name in pairwise(options.operands):
        if option == "-v" or (isinstance(option, Open) and not option.is_inert and "[" in start_of(name)):
            check_name(call.builder, name)
    for word in options.operands:
        if isinstance(word, Open) and word.splits and not word.is_inert:
            call.builder.doubt("text in a test is not quoted, and the shell may run what is in it; put it in quotes")


def _let(call: Invocation, arguments: Sequence[Argument]) -> Outcome:
    state = call.state
    for argument in arguments:
        check_arithmetic(call.builder, text_of(argument))
        for name in NAME_IN_ARITHMETIC.findall(start_of(argument)):
            state = assign(call, state, name, Open(is_inert=True))
    return always(state)


def _wait(call: Invocation, arguments: Sequence[Argument]) -> Outcome:
    names = [name for option, name in pairwise(arguments) if re.fullmatch("-[fn]*p", start_of(option))]
    return _read(call, names + [text[2:] for text in map(start_of, arguments) if re.match("-[fn]*p.", text)])


def _unset(call: Invocation, arguments: Sequence[Argument]) -> Outcome:
    state = call.state
    for argument in arguments:
        check_name(call.builder, argument)
    if not all(isinstance(argument, str) for argument in arguments):
        return always(state.forgetting(*state.values))
    names = {start_of(argument).partition("[")[0] for argument in arguments}
    functions = {f"{name}()" for name in names}
    # Without `-f`, a function goes only when there is no variable of its name.
    kept = {name: None if name in names | functions else value for name, value in state.values.items()}
    values = {name: value for name, value in kept.items() if name not in functions or "-f" not in names}
    values |= dict.fromkeys(names & {"HOME", "PWD"})
    return always(state._replace(values=values))


def _set(call: Invocation, arguments: Sequence[Argument]) -> Outcome:
    if not arguments:
        call.reveal()
    state, previous = call.state, ""
    for text in map(start_of, arguments):
        if text == "--":
            break
        if re.fullmatch(r"-[a-zA-Z]*[PkH][a-zA-Z]*|\+[a-zA-Z]*B[a-zA-Z]*|physical|keyword|braceexpand|hist.*", text):
            call.builder.doubt("`set` changes how later commands are read")
        if re.fullmatch(r"[-+][a-zA-Z]*+", text) and "e" in text:
            state = state._replace(exits_on_error=text[0] == "-")
        elif text == "errexit":
            state = state._replace(exits_on_error=previous.startswith("-"))
        previous = text
    return always(state)


def _shell_option(call: Invocation, arguments: Sequence[Argument]) -> Outcome:
    if not all(argument in ("-s", "-u", "-q", "nullglob", "globstar", "failglob") for argument in arguments):
        call.builder.doubt("`shopt` changes how later commands are read")
    return always(call.state)


def _alias(call: Invocation, arguments: Sequence[Argument]) -> Outcome:
    if any(not isinstance(argument, str) or "=" in argument for argument in arguments):
        call.builder.doubt("an alias changes what a command runs")
    return always(call.state)


def _hash(call: Invocation, arguments: Sequence[Argument]) -> Outcome:
    if any(not isinstance(argument, str) or "=" in argument or re.match("-.*p", argument) for argument in arguments):
        call.builder.doubt("`hash` changes what a command runs")
    return always(call.state)


def _source(call: Invocation, arguments: Sequence[Argument]) -> Outcome:
    """What the file does is the meaning of its grant, as with any script. It may set any variable."""
    call.needs_exec = True
    for file in arguments[:1]:
        if not isinstance(file, str) or call.is_stream(file):
            call.builder.doubt("`source` runs commands that are not in a file with a literal name")
        else:
            call.builder.observe(call.need("read", file))
    return always(call.state.forgetting(*call.state.values))


def _exit(call: Invocation, arguments: Sequence[Argument]) -> Outcome:
    return Outcome(None, None)


def _harmless(call: Invocation, arguments: Sequence[Argument]) -> Outcome:
    return always(call.state)


BUILTINS: dict[str, Builtin] = {
    "cd": change_folder,
    "pushd": _push_folder,
    "popd": _pop_folder,
    **dict.fromkeys(("export", "declare", "typeset"), _declare),
    "local": _local,
    "readonly": _read_only,
    **dict.fromkeys(("read", "getopts"), _read),
    "let": _let,
    "wait": _wait,
    "unset": _unset,
    "set": _set,
    "shopt": _shell_option,
    "alias": _alias,
    "hash": _hash,
    "source": _source,
    "exit": _exit,
    **dict.fromkeys((":", "type", "jobs", "shift", "umask", "ulimit", "unalias"), _harmless),
}
