"""Programs that change the surroundings of the command that they pass on, and those that print the environment."""

import shlex

from planbound.actions.shell.arguments import Open, literal_start, start_of
from planbound.actions.shell.builtins import assign
from planbound.actions.shell.folders import change_folder
from planbound.actions.shell.invocation import Invocation
from planbound.actions.shell.options import Options


def env(call: Invocation, options: Options) -> None:
    is_followed = bool(call.started) or not options.operands
    assignments(call, options)
    if is_followed and not call.started and not call.wrapped:
        call.reveal()


def assignments(call: Invocation, options: Options) -> None:
    """`NAME=VALUE` before the command."""
    for folder in options.values("--chdir"):
        call.state = change_folder(call, ["-P", "--", folder]).success or call.state
    words, call.started = call.started, []
    is_lost = False
    for index, word in enumerate(words):
        name, equals, value = start_of(word).partition("=")
        if isinstance(word, Open) and word.splits and equals:
            call.builder.doubt("an assignment before a command may be several words")
            is_lost = True
        if equals:
            call.state = assign(call, call.state, name, value if isinstance(word, str) else None)
        elif word != "-":
            # Where later words split too, the quoting is probably broken, and no grant should name what comes of it.
            if is_lost and any(isinstance(later, Open) and later.splits for later in words[index:]):
                call.wrapped.append(words[index:])
            else:
                call.started = words[index:]
            return


def sudo(call: Invocation, options: Options) -> None:
    assignments(call, options)
    if options.has("--login"):
        call.state = call.state._replace(folder=None)


def xargs(call: Invocation, options: Options) -> None:
    if options.operands and not call.started:
        return
    command, markers = call.started or ["echo"], options.values("-I", "-J", "--replace")
    call.repeats, call.input = True, None
    marker = start_of(markers[-1]) or "{}" if markers else ""
    if markers and isinstance(markers[-1], Open):
        command = [Open()]
    elif markers:
        command = [Open(start_of(word).partition(marker)[0]) if marker in start_of(word) else word for word in command]
    # A later `-n` or `-L` makes GNU's xargs forget the marker, and add its input at the end after all.
    call.started = [*command, Open(splits=True)] if not markers or options.has("--max-args", "-L") else command


def joined_for_shell(call: Invocation, options: Options) -> None:
    """The words are joined by spaces, and a shell reads them again."""
    words = literal_start(call.started)
    if len(words) < len(call.started):
        call.builder.doubt("the script of a shell is not literal")
    elif words:
        call.started, call.script, call.state = [], " ".join(words), call.state.of_new_shell()


def split_single_word(call: Invocation, options: Options) -> None:
    if len(call.started) == 1 and isinstance(call.started[0], str):
        try:
            call.started = [*shlex.split(call.started[0])]
        except ValueError:
            call.started = [Open()]


def rtk_grep(call: Invocation, options: Options) -> None:
    call.wrapped.append(["grep", "-r", *options.operands])


def watch(call: Invocation, options: Options) -> None:
    call.repeats = True
    if not options.has("--exec"):
        joined_for_shell(call, options)


def flock(call: Invocation, options: Options) -> None:
    if call.started and call.started[0] in ("-c", "--command"):
        del call.started[0]
        joined_for_shell(call, options)


def parallel(call: Invocation, options: Options) -> None:
    """Restrictions see the command with the arguments that are listed, or else with any."""
    words = [word for word in call.started if not start_of(word).startswith((":::", "{"))]
    is_listed = ":::" in call.started and "::::" not in call.started
    if words:
        first = start_of(words[0]).split() if isinstance(words[0], str) else words[:1]
        call.wrapped.append([*first, *words[1:], *([] if is_listed else [Open(splits=True)])])


def shell(call: Invocation, options: Options) -> None:
    if options.operands and start_of(options.operands[0]).startswith("+"):
        call.builder.doubt("after an option with a `+`, it cannot be told which script a shell runs")
    if call.script is not None:
        call.state = call.state._replace(exits_on_error=options.has("-e"))
    elif not options.operands and isinstance(call.input, str):
        call.wrapped.append(("sh", "-c", call.input))
    if options.has("-c") and options.operands and call.script is None:
        call.builder.doubt("the script of a shell is not literal")


def printenv(call: Invocation, options: Options) -> None:
    call.builder.variables |= dict.fromkeys(word for word in literal_start(options.operands) if word.isidentifier())


def ps(call: Invocation, options: Options) -> None:
    """With `-x`, the line is read in BSD's way, where `e` adds the environment."""
    if options.has("-e") and options.has("-x"):
        call.reveal()
