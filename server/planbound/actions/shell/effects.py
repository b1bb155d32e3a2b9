"""From a shell line to its effects: a walk over every command, keeping track of the folder and of variables."""

from collections.abc import Iterable, Sequence

from planbound.actions.action import Action
from planbound.actions.builder import Builder, OutputRoute, PastLimit
from planbound.actions.places import Places
from planbound.actions.shell import nodes
from planbound.actions.shell.arguments import Argument, Open, Pattern
from planbound.actions.shell.builtins import BUILTINS, IN_FUNCTION, assign, check_variable
from planbound.actions.shell.commands import Runner
from planbound.actions.shell.evaluation import is_inert
from planbound.actions.shell.expansion import Expansion
from planbound.actions.shell.invocation import Invocation
from planbound.actions.shell.nodes import Node
from planbound.actions.shell.output_routes import OutputRoutes, route_through
from planbound.actions.shell.parser import parse
from planbound.actions.shell.state import Outcome, State, always, merge
from planbound.base import limits

_KEEP_PREFIXES = (".", "eval", "exec", "trap", "break", "continue", "return", "times", "command", "builtin", "printf")


def shell_action(line: str, places: Places, folder: str | None = None) -> Action:
    """What a shell line does when it runs in `folder`. Never raises: what cannot be understood becomes a doubt."""
    builder = Builder()
    add_command(builder, line, places, folder)
    return builder.action()


def add_command(
    builder: Builder, command: str | Sequence[str], places: Places, folder: str | None, environment: Iterable[str] = ()
) -> None:
    """Add a shell line, or an argument vector that no shell reads. `environment` names variables set for it."""
    state = State(folder or ".", {})
    walk = _Walk(builder, places)
    try:
        for name in environment:
            check_variable(Invocation(builder, places, state, None), name, None)
        builder.route = OutputRoute.WHOLE
        if isinstance(command, str):
            walk.run_script(command, state)
        else:
            builder.route = route_through(command, builder.route)
            walk.run(command, state, None)
        if walk.uncalled:
            walk.visit_uncalled_functions()
    except PastLimit as error:
        builder.doubt(str(error))
    except RecursionError:
        builder.doubt("the shell line is nested too deeply")
    builder.repeated = False


def folder_after(line: str, places: Places, folder: str) -> str | None:
    """Where a shell is once this line has succeeded in `folder`; None when that cannot be told."""
    try:
        state = _Walk(Builder(), places).run_script(line, State(folder, {})).success
    except (PastLimit, RecursionError):
        return None
    return state.folder if state else folder


class _Walk(Runner):
    __slots__ = ("hides_errors", "in_condition", "routes", "uncalled")

    def __init__(self, builder: Builder, places: Places) -> None:
        super().__init__(builder, places)
        self.uncalled: dict[int, nodes.Function | None] = {}
        self.routes = OutputRoutes(builder)
        self.in_condition = False  # Where `set -e` does not apply.
        self.hides_errors = False  # No result would show that a `cd` failed.

    def run_script(self, script: str, state: State) -> Outcome:
        if len(script) > limits.SHELL_LINE_CHARACTERS:
            raise PastLimit(f"the shell line is longer than {limits.SHELL_LINE_CHARACTERS:,} characters")
        if "\0" in script:
            self.builder.doubt("the shell line holds a null character")
        self.builder.command_log.scripts.append(script)
        commands, problem = parse(script, self.budget)
        if problem:
            self.builder.doubt(f"the shell line has syntax that is not known: {problem}")
        self.routes.add_script(script, commands, self.builder.route)
        return self._series(commands.commands, state)

    def visit_uncalled_functions(self) -> None:
        """A later call, or another shell, may run them."""
        while waiting := [(key, function) for key, function in self.uncalled.items() if function]:
            for key, function in waiting:
                self.uncalled[key] = None
                self.visit(function.body, State(None, {}))

    def visit(self, node: Node, state: State) -> Outcome:
        self.budget.spend(1 + len(state.values) // 16)
        if type(node) is nodes.Simple:
            return self._simple(node, state, None)
        match node:
            case nodes.Series():
                return self._series(node.commands, state)
            case nodes.Pipeline():
                return self._pipeline(node, state)
            case nodes.Chain():
                return self._chain(node, state)
            case nodes.If():
                return self._if(node, state)
            case nodes.Redirected():
                expansion = self._expansion(state)
                expansion.redirect(node.redirects, [], None)
                outer, self.hides_errors = self.hides_errors, self.hides_errors or _hides_errors(node.redirects)
                success, failure = self.visit(node.body, expansion.state)
                self.hides_errors = outer or (self.hides_errors and not _hides_errors(node.redirects))
                return Outcome(success, merge(failure, expansion.state))  # A redirect that fails skips the body.
            case nodes.Subshell():
                self.visit(node.body, state)
            case nodes.Function():
                self.uncalled.setdefault(id(node.body), node)
                state = state.setting(f"{node.name}()", node)
            case nodes.Test():
                state = self._expansion(state).look_at(node.words)
            case nodes.Case():
                state = self._case(node, state)
            case nodes.For():
                state = self._for(node, state)
            case nodes.Loop():
                state = self._repeat([node.condition, node.body], state)
        return Outcome(state, state)

    def _expansion(self, state: State) -> Expansion:
        return Expansion(self.builder, self.places, self.budget, self.visit, state)

    def _series(self, commands: list[Node], state: State) -> Outcome:
        self.budget.descend()
        outcome = Outcome(state, state)
        for command in commands:
            state = outcome.either() or state  # What follows `exit` still counts.
            outcome = self.visit(command, state)
            if state.exits_on_error and not self.in_condition and isinstance(command, nodes.Simple):
                outcome = Outcome(outcome.success, None)
        self.budget.depth -= 1
        return outcome

    def _condition(self, node: Node, state: State) -> Outcome:
        outer, self.in_condition = self.in_condition, True
        outcome = self.visit(node, state)
        self.in_condition = outer
        return outcome

    def _chain(self, chain: nodes.Chain, state: State) -> Outcome:
        success, failure = self._condition(chain.first, state)
        for operator, command in chain.rest:
            if operator == "&&":
                success, failed = self._condition(command, success or state)
                failure = merge(failure, failed)
            else:
                reached = failure is not None
                passed, failure = self._condition(command, failure or state)
                success, failure = (merge(success, passed), failure) if reached else (success, None)
        return Outcome(success, failure)

    def _pipeline(self, pipeline: nodes.Pipeline, state: State) -> Outcome:
        # `|&` can send the errors of any but the last down the pipe.
        outer, self.hides_errors = self.hides_errors, self.hides_errors or len(pipeline.commands) > 1
        outcome = self._condition(pipeline.commands[0], state)
        for command in pipeline.commands[1:]:
            last = (
                self._simple(command, state, Open())
                if isinstance(command, nodes.Simple)
                else self.visit(command, state)
            )
            # zsh runs the last command in the shell itself, and bash does not.
            outcome = last if last.success is last.failure is state else always(merge(state, last.either()) or state)
        self.hides_errors = outer or (self.hides_errors and len(pipeline.commands) == 1)
        return Outcome(outcome.failure, outcome.success) if pipeline.negated else outcome

    def _if(self, node: nodes.If, state: State) -> Outcome:
        after = None
        for condition, body in node.branches:
            success, failure = self._condition(condition, state)
            after = merge(after, self.visit(body, success or state).either())
            state = failure or state
        after = merge(after, self.visit(node.otherwise, state).either())
        return Outcome(after, after)

    def _case(self, node: nodes.Case, state: State) -> State:
        after = state = self._expansion(state).look_at(node.words)
        for body in node.bodies:
            after = merge(after, self.visit(body, after if node.falls_through else state).either()) or after
        return after

    def _for(self, node: nodes.For, state: State) -> State:
        expansion = self._expansion(state)
        values = expansion.arguments(node.words)
        state = expansion.state
        call = Invocation(self.builder, self.places, state, None)
        if not values or any(isinstance(value, Open) for value in values):
            unknown = Open(is_inert=bool(values) and all(map(is_inert, values)))
            return self._repeat([node.body], assign(call, state, node.name, unknown))
        left = None
        for value in values:
            state = assign(call, state, node.name, value)
            if isinstance(value, Pattern):
                state = self._repeat([node.body], state.setting(node.name, value))
            else:
                state, leaving = self._until_left([node.body], state)
                left = merge(left, leaving)
        return merge(state, left) or state

    def _until_left(self, commands: list[Node], state: State) -> tuple[State, State | None]:
        """The state after a round of a loop or a function's body, and that in which it may have been left early."""
        self.budget.spend(8)
        outer, self.leaving = self.leaving, None
        for command in commands:
            success, failure = self._condition(command, state)
            state = merge(success, failure) or state
            if command is not commands[-1]:
                self.leave(state)
        leaving = self.leaving
        self.leaving = merge(outer, leaving)  # `break 2` and `return` leave more than one.
        return merge(state, leaving) or state, leaving

    def _repeat(self, commands: list[Node], state: State) -> State:
        """Visit a loop in a state that holds for every round: what one round changes is not known in any."""
        builder = self.builder
        repeated, builder.repeated = builder.repeated, True
        mark = builder.mark()
        while True:
            texts = len(builder.text_variables)
            after = self._until_left(commands, state)[0]
            widened = merge(state, after) or state
            if widened == state and texts == len(builder.text_variables):
                builder.repeated = repeated
                return state
            state = widened._replace(missed=None)
            builder.go_back(mark)

    def _simple(self, node: nodes.Simple, state: State, standard_input: Argument | None) -> Outcome:
        expansion = self._expansion(state)
        argv = expansion.arguments(node.words)
        if node.redirects:
            standard_input = expansion.redirect(node.redirects, argv, standard_input)
        before = expansion.state
        for name, word in node.assignments:
            value = expansion.value(word)
            call = Invocation(self.builder, self.places, before, None)
            expansion.state = assign(call, expansion.state, name, value)
        state = expansion.state
        if not argv:
            if node.assignments and any(not isinstance(redirect.target, str) for redirect in node.redirects):
                expansion.redirect(node.redirects, argv, None)  # With no command, bash assigns first, and zsh last.
            return Outcome(state, state)
        hides_errors = bool(node.redirects) and _hides_errors(node.redirects)
        outer, self.hides_errors = self.hides_errors, self.hides_errors or hides_errors
        key = f"{argv[0]}()" if state.values and isinstance(argv[0], str) else ""
        route, self.builder.route = self.builder.route, self.routes.of(node, argv)
        outcome = self._call(state.values[key], state) if key in state.values else self.run(argv, state, standard_input)
        self.builder.route = route
        if self.hides_errors and outcome.failure and outcome.failure.missed:
            outcome = Outcome(outcome.success, outcome.failure._replace(missed=None))
        if hides_errors and "exec" not in argv[:2]:  # The redirects of `exec` last.
            self.hides_errors = outer
        if not node.assignments:
            return outcome
        names = {name for name, _ in node.assignments}
        may_last = key in state.values or argv[0] in BUILTINS or argv[0] in _KEEP_PREFIXES
        return Outcome(*(after and _without_prefixes(after, before, names, may_last) for after in outcome))

    def _call(self, function: object, state: State) -> Outcome:
        if not isinstance(function, nodes.Function):
            self.builder.doubt("it cannot be told which definition of a function runs")
            return Outcome(state, state)
        self.uncalled[id(function.body)] = None
        after = self._until_left([function.body], state.setting(IN_FUNCTION, "yes"))[0]
        # What it set may have been local, and may have hidden another value.
        hidden = [name for name in state.values if name in self.builder.local_variables]
        after = after._replace(values=(merge(state, after) or after).values).forgetting(*hidden)
        return Outcome(after, after)


def _hides_errors(redirects: list[nodes.Redirect]) -> bool:
    return any(
        each.descriptor == "2" or each.operator[0] == "&" or (each.operator == ">&" and each.target != "2")
        for each in redirects
    )


def _without_prefixes(after: State, before: State, names: set[str], may_last: bool) -> State:
    """`A=1 cmd` sets `A` for that command alone, though for some built-in commands it lasts."""
    kept = {name: value for name, value in after.values.items() if name not in names}
    restored = {name: None if may_last else before.values[name] for name in names if name in before.values}
    return after._replace(values=kept | restored)
