"""What one simple command does, once its words are expanded."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

from planbound.actions.action import Need, Unknown
from planbound.actions.builder import Builder
from planbound.actions.patches import patch_changes
from planbound.actions.places import Places
from planbound.actions.programs.catalogue import SYSTEM_FOLDERS, Program, find_namesake, find_program
from planbound.actions.programs.reading import Reading, read_command
from planbound.actions.shell.arguments import Argument, Open, literal_start, start_of
from planbound.actions.shell.builtins import BUILTINS
from planbound.actions.shell.given_paths import add_given_paths, add_unexplained
from planbound.actions.shell.invocation import Invocation
from planbound.actions.shell.known_commands import (
    add_named,
    facts_of,
    other_spellings,
    outside_folder,
    project_tool,
    scope_of,
    written_out,
)
from planbound.actions.shell.scanner import WorkBudget
from planbound.actions.shell.state import Outcome, State, always, merge
from planbound.algebra.abilities import CommandFacts
from planbound.algebra.effect import Effect
from planbound.algebra.view import View


class Runner(ABC):
    __slots__ = ("budget", "builder", "leaving", "places")

    def __init__(self, builder: Builder, places: Places) -> None:
        self.builder = builder
        self.places = places
        self.budget = WorkBudget()
        self.leaving: State | None = None  # All the states in which `break`, `continue` or `return` was met.

    @abstractmethod
    def run_script(self, script: str, state: State) -> Outcome: ...

    def leave(self, state: State) -> None:
        self.leaving = merge(self.leaving, state)

    def run(
        self, argv: Sequence[Argument], state: State, standard_input: Argument | None, *, is_module: bool = False
    ) -> Outcome:
        unchanged = Outcome(state, state)
        word = argv[0]
        if not isinstance(word, str) or not word.strip():
            self.builder.doubt("the name of a program is not literal")
            return unchanged
        if word == ".":
            word, argv = "source", ("source", *argv[1:])
        self.budget.spend(1 + sum(map(len, literal_start(argv))) // 1024 + len(argv) // 8)
        self.builder.command_log.commands.append((argv, standard_input))
        call = Invocation(self.builder, self.places, state, standard_input)
        folder, slash, name = word.rpartition("/")
        aliases: tuple[Effect, ...] = (scope_of((name, *argv[1:])),) if slash and name.strip() else ()
        program = find_program(word)
        if program and (program.root.needs_grant or not is_module):  # `python -m base64` is not `base64`.
            outcome = self._run_known(call, program, argv, aliases)
        elif slash and (tool := project_tool(call, word)):
            outcome = self._run_known(call, tool, argv, aliases, is_project_tool=True)
        else:
            outcome = self._run_other(call, "" if is_module or (slash and folder not in SYSTEM_FOLDERS) else name, argv)
            self._add_command(call, scope_of(argv), View(aliases, command=_facts_of_other(call, argv, program)))
        for command in call.wrapped:
            self._observe(command, call.state)
        return outcome if outcome and not slash else unchanged

    def _add_command(self, call: Invocation, scope: Effect, view: View) -> None:
        need = Need(scope, view, uncertain=scope.is_set)
        if call.needs_exec or call.needs_grant:
            self.builder.add(need)
        else:
            self.builder.observe(need)

    def _run_known(
        self,
        call: Invocation,
        program: Program,
        argv: Sequence[Argument],
        aliases: tuple[Effect, ...],
        *,
        is_project_tool: bool = False,
    ) -> Outcome | None:
        reading = read_command(program, argv)
        start = call.state
        add_named(call, reading, argv)
        if reading.started or not reading.known or reading.options.unlisted:
            add_unexplained(call, reading, argv)
        scope, facts = scope_of(argv), facts_of(call, reading)
        if is_project_tool:
            # Anything may lie there, so a grant for `git` must not come to hold `.venv/bin/git`.
            is_expected = program.root.project_tool or "run" in facts.abilities
            facts = facts._replace(abilities=facts.abilities | {"run"}, altered=facts.altered or not is_expected)
            call.needs_grant = True
        is_paid = call.needs_exec or call.needs_grant
        folder = outside_folder(call) if is_paid and call.state.folder == start.folder else None
        covers = reading.command.covers and bool(call.started or call.script)
        if isinstance(folder, Unknown) or (is_paid and call.state.folder is None):
            facts = facts._replace(known=False)
        if is_paid and (covers or isinstance(folder, Need)):
            facts = facts._replace(launches=True)
        self._add_command(call, scope, View((*aliases, *other_spellings(reading)), command=facts))
        if isinstance(folder, Need):  # Only a `command:` grant leaves the folder to a grant of its own.
            self.builder.add(folder._replace(started_by=scope))
        for words in written_out(reading, argv):
            self._observe(words, start)
        first = len(self.builder.needs)
        outcome = self._start(call, reading)
        for at in range(first, len(self.builder.needs) if covers else 0):
            need = self.builder.needs[at]
            if need.effect.family == "exec" and need.started_by is None:
                passed = need.view._replace(passed_by=(scope, *need.view.passed_by))
                self.builder.needs[at] = need._replace(started_by=scope) if is_paid else need._replace(view=passed)
        return outcome if reading.command.in_shell else call.outcome

    def _start(self, call: Invocation, reading: Reading) -> Outcome | None:
        """Run what a launcher starts."""
        if call.script is not None:
            repeated, self.builder.repeated = self.builder.repeated, self.builder.repeated or call.repeats
            self.run_script(call.script, call.state)
            self.builder.repeated = repeated
        if not call.started:
            return None
        role = reading.started.role if reading.started else "command"
        if role == "remote-command":
            self._observe(call.started, call.state, is_remote=True)
            return None
        self.budget.descend()
        repeated, self.builder.repeated = self.builder.repeated, self.builder.repeated or call.repeats
        outcome = self.run(call.started, call.state, call.input, is_module=role == "module")
        self.builder.repeated = repeated
        self.budget.depth -= 1
        return outcome

    def _run_other(self, call: Invocation, name: str, argv: Sequence[Argument]) -> Outcome | None:
        arguments = argv[1:]
        if name in BUILTINS:
            return BUILTINS[name](call, arguments)
        if name in ("break", "continue", "return"):
            self.leave(call.state)
        elif name == "eval":
            self.builder.doubt("`eval` runs text that is put together as the line runs")
            return self.run_script(" ".join(literal_start(arguments)), call.state)
        elif name == "trap":
            self._trap(call, arguments)
        elif name in ("apply_patch", "applypatch"):
            _apply_patch(call, arguments[0] if arguments else call.input)
        else:
            call.needs_exec = True
            add_given_paths(call, start_of(argv[0]), arguments)
            if name in ("mapfile", "readarray"):
                self.builder.text_variables.update(literal_start(arguments))
                return always(call.state.forgetting(*literal_start(arguments)))
        return None

    def _trap(self, call: Invocation, arguments: Sequence[Argument]) -> None:
        script = next((argument for argument in arguments if not start_of(argument).startswith("-")), "")
        if not isinstance(script, str):
            self.builder.doubt("the script of `trap` is not literal")
        elif len(arguments) > 1 and arguments[0] != "-":
            later = call.state.of_new_shell()._replace(folder=None)
            if self.run_script(script, later).either() not in (later, None) and list(arguments[1:]) != ["EXIT"]:
                self.builder.doubt("a `trap` changes the shell at a time that is not known")

    def _observe(self, command: Sequence[Argument], state: State, *, is_remote: bool = False) -> None:
        """Show restrictions what a granted program runs. No grant pays for it again."""
        if not command or (is_remote and isinstance(command[0], Open)):
            return
        if is_remote and " " in start_of(command[0]):
            command = ("sh", "-c", " ".join(literal_start(command)))
        outer, inner = self.builder, Builder()
        inner.text_variables, inner.command_log = outer.text_variables, outer.command_log
        self.builder = inner
        self.budget.descend()
        try:
            self.run(command, state, None)
        finally:
            self.builder = outer
        self.budget.depth -= 1
        seen = [Need(effect, inner.observed_views.get(effect, View())) for effect in inner.observed]
        for need in (*seen, *inner.needs):
            if need.effect.family == "exec" or not is_remote:  # Another machine's files are not those of the plan.
                outer.observe(need)
        if is_remote:
            return
        for family in dict.fromkeys(unknown.family for unknown in inner.unknowns):
            if family == "net":
                outer.doubt("a program that is run by another sends a request to a host that is not known")
            else:
                outer.observe_any_path(family)
        outer.searches += (
            each for each in inner.searches if each.folder_guess != "paid" and not each.need.narrowing.pattern
        )
        outer.given_paths += inner.given_paths
        outer.unsure_checkouts += inner.unsure_checkouts
        outer.variables |= inner.variables
        outer.doubts |= inner.doubts
        outer.relies_on_cd |= inner.relies_on_cd


def _facts_of_other(call: Invocation, argv: Sequence[Argument], program: Program | None) -> CommandFacts | None:
    """Those of a command of the shell itself, or of a program that only has the name of one in the catalogue."""
    if call.abilities:
        return CommandFacts(tuple(literal_start(argv)), frozenset(call.abilities))
    namesake = None if program else find_namesake(start_of(argv[0]))
    if namesake is None:
        return None
    reading = read_command(namesake, (namesake.name, *argv[1:]))
    return facts_of(Invocation(call.builder, call.places, call.state, None), reading)._replace(altered=True)


def _apply_patch(call: Invocation, patch: Argument | None) -> None:
    changes = list(patch_changes(patch)) if isinstance(patch, str) else []
    if not changes:
        call.builder.add(Unknown("write", "the patch is not literal, or names no file"))
    for family, path, size in changes:
        call.file(family, path, size=size)
