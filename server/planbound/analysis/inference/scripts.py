"""Scripts that a command carries inline. No scope short of the very text keeps one from being any program at all."""

from collections.abc import Sequence

from planbound.actions.programs.catalogue import plain_name
from planbound.actions.programs.launches import launch_of
from planbound.algebra.commands import CommandScope
from planbound.algebra.effect import Effect
from planbound.analysis.inference.commands import before_credential, command_scope, script_kind
from planbound.analysis.inference.scopes import can_be_written, outermost
from planbound.analysis.inference.uses import Use


def commands_to_ask_for(uses: Sequence[Use]) -> list[Effect]:
    """The scopes of `ask` lines: for scripts, which are never copied, and launchers that are given a credential."""
    commands = {scope for use in uses if isinstance(scope := use.least, CommandScope) and not use.stand_in}
    # An `ask` binds every agent and sees through `sudo` and folders, so it could fail any run that cannot ask.
    unaskable = {use.effect for use in uses if isinstance(use.effect, CommandScope) and not use.may_ask}
    programs = {_program_name(word) for command in unaskable for word in command.argv}
    written = {use.effect for use in uses if use.as_written}
    inline, others = [], []
    for command in commands - written:
        if script_kind(command) == "inline" and can_be_written(form := _form_of(command)):
            inline.append(form)
        elif script_kind(command) and can_be_written(form := _form_of(command)):
            others.append(form)
        elif before := before_credential(command_scope(command)):
            others.append(before)
    askable = (form for form in others if _program_name(form.argv[0]) not in programs and can_be_written(form))
    return outermost((*inline, *askable))


def _program_name(word: str) -> str:
    return plain_name(word.rpartition("/")[2])


def _form_of(command: CommandScope) -> CommandScope:
    kind, _, target = launch_of(command.argv)
    if kind == "inline":
        return CommandScope(command.argv[:target], prefix=True)
    return command if target + 1 >= len(command.argv) else CommandScope(command.argv[: target + 1], prefix=True)
