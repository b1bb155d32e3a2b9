"""One sentence and an example for each keyword and effect kind, and an effect or a budget in plain words."""

from planbound.algebra.abilities import ONLY_READ, in_order
from planbound.algebra.amounts import show_number
from planbound.algebra.budget import Budget, spell_limit
from planbound.algebra.commands import AbilityScope, CommandScope
from planbound.algebra.conditions import Condition, Constant, Member, Range, spell_member
from planbound.algebra.effect import Effect
from planbound.algebra.names import NameScope
from planbound.algebra.network import NetworkScope
from planbound.algebra.paths import PathScope
from planbound.algebra.tool_scopes import conditions_of
from planbound.analysis.editor.markdown import code
from planbound.base.masking import mask_credentials, masked_arguments
from planbound.base.text import count, listing

KEYWORDS = {
    "plan": ("Names the permit. The default is the file's name.", "plan fix-parser"),
    "within": ("Names the ceiling: a plan whose top-level grants must contain this one's.", 'within "team.plan"'),
    "use": ("Brings in the lines of a set that ships with Planbound, or of another file.", "use secrets"),
    "allow": ("Grants an effect. A limit that is left out is unbounded.", "allow write-tree:src  calls 40  bytes 2MiB"),
    "ask": ("Makes an effect possible only when a person says yes.", "ask   exec-prefix:git,push"),
    "deny": ("Forbids an effect, whatever else the plan says.", "deny  read:**/.env*"),
    "delegate": ("Gives a type of sub-agent a permit of its own, reserved from this one.", "delegate reviewer {"),
    "classify": (
        "Raises the class of what the run sends after it reads there.",
        "classify read-tree:data confidential",
    ),
    "define": ("Gives a custom tool its effects, filled from its arguments.", "define save as write:reports/{name}"),
    "once": (
        "Lists tools with side effects: the same call must not succeed twice. Brackets name the arguments to compare.",
        "once book_flight refund(order)",
    ),
    "require": (
        "Refuses a tool until a call of another has succeeded, with the same values for the arguments in brackets.",
        "require find_order(order) before refund(order)",
    ),
    "before": ("Names the tool that has to wait.", "require run_tests before deploy"),
    "fails-when": ("Tells failures by their text, in formats that record no outcome.", 'fails-when "Error*"'),
    "only-tools": ("Lists the only tools that may be called; none, if the list is empty.", "only-tools Read Grep"),
    "attempts": ("Limits the calls for one operation, the first included.", "attempts 3"),
    "trace": ("Names recorded runs, or an effect file, to check against this plan.", 'trace "runs/*.jsonl"'),
    "gate": ("Sets how many findings a trace may have and still pass.", "gate errors 0 warnings 3"),
    "calls": ("Limits how many effects this grant pays for.", "allow exec:make,test  calls 5"),
    "bytes": ("Limits the bytes that this grant pays for, in all.", "allow write-tree:build  bytes 2MiB"),
    "expires": ("Ends this grant that long after the run starts.", "allow net:pypi.org,GET  expires 30m"),
    "total": (
        "Limits the sum of an argument over the calls that this grant pays for.",
        "allow tool:refund  total amount 300",
    ),
    "with": (
        "Narrows a command prefix to commands with such an argument.",
        "deny  exec-prefix:git,push  with --force*",
    ),
    "except": ("Lifts this `deny` for an effect. It grants nothing.", "deny  read:**/.env*  except read:.env.example"),
    "as": ("Gives a tool's effects, or names the sub-agent that acts.", "exec:make,test  as reviewer"),
    "nothing": ("Says that a tool has no effects.", "define think as nothing"),
    "root": ("Sets the project folder as the traced machine had it.", 'trace "ci.jsonl"  root "/work/app"'),
    "tag": ("Labels traces, for `planbound trace --tag`.", 'trace "runs/*.jsonl"  tag nightly'),
    "optional": ("Lets this line pass when no file matches.", 'trace "runs/*.jsonl"  optional'),
    "required": ("Makes it an error that no file matches, as it is by default.", 'trace "release.jsonl"  required'),
    "expect": ("States the verdict that a test should get.", "read:.env  expect deny"),
    "fail": ("Makes the trace a negative test, which passes when the run fails.", 'trace "bad.jsonl"  expect fail'),
    "errors": ("The most errors that a trace may have.", "gate errors 0"),
    "warnings": ("The most warnings that a trace may have.", "gate warnings 3"),
    "findings": ("The most findings of any severity that a trace may have.", "gate findings 10"),
    "unproven": ("The most unproven findings that a trace may have and pass. The default is 0.", "gate unproven 2"),
    "against": ("Names the plan that decides the lines of this file.", 'against "fix-parser.plan"'),
    "run": ("Decides a shell line by its effects. Nothing is run.", 'run "git push origin main"  expect ask'),
    "cost": ("The bytes that this effect costs.", "write:notes.md  cost 4kB"),
    "at": ("How long after the run's start this effect happens.", "net:pypi.org,GET  at 5m"),
    "repeat": ("Decides the line this many times; `expect` is about the last.", "exec:make  repeat 6  expect deny"),
}
KINDS = {
    "read": ("Reads one path, or the names that match a pattern.", "read:docs/**/*.md"),
    "read-tree": ("Reads a folder and all below it.", "read-tree:src"),
    "write": ("Writes one path, or the names that match a pattern.", "write:CHANGELOG.md"),
    "write-tree": ("Writes a folder and all below it.", "write-tree:src/parser"),
    "delete": ("Deletes one path, or the names that match a pattern.", "delete:**/*.pyc"),
    "delete-tree": ("Deletes a folder and all below it.", "delete-tree:build"),
    "exec": ("Runs exactly this argument vector.", "exec:make,test"),
    "exec-prefix": ("Runs this argument vector with any further arguments.", "exec-prefix:uv,run,pytest"),
    "command": ("Runs the known commands of a program that have only these abilities.", "command:write+fetch,git"),
    "net": ("Calls one host with these methods, sending data up to a class.", "net:pypi.org,GET"),
    "net-tree": ("Calls a host and its subdomains.", "net-tree:github.com,GET+POST,internal"),
    "secret": ("Uses one named secret.", "secret:DEPLOY_TOKEN"),
    "tool": (
        "Calls a tool whose effects are not known. Conditions on its arguments may follow.",
        "tool:refund,amount=0..100,currency=EUR+USD",
    ),
}
_PLACES = {".": "the project", "~": "the home folder", "//": "the machine"}


def in_words(effect: Effect) -> str:
    """Markdown, such as: **Write** any file under `src`."""
    if isinstance(effect, PathScope):
        return f"**{effect.family.capitalize()}** {_paths(effect)}"
    if isinstance(effect, CommandScope):
        command = code(" ".join(masked_arguments(effect.argv)))
        return f"**Run** {command} with any further arguments" if effect.is_set else f"**Run** exactly {command}"
    if isinstance(effect, AbilityScope):
        commands = f"{code(' '.join(masked_arguments(effect.argv)))} command" if effect.argv else "command"
        if effect.required != ONLY_READ:
            needed, allowed = (listing(in_order(each)) for each in (effect.required, effect.allowed))
            return f"**Run** any known {commands} that can {needed}, and does no more than {allowed}"
        return f"**Run** any known {commands} that can only {listing(in_order(effect.allowed))}"
    if isinstance(effect, NetworkScope):
        hosts = code(effect.host) + " and its subdomains" * effect.tree
        hosts += "" if effect.port is None else " on any port" if effect.port == "*" else f" on port {effect.port}"
        data = f"data up to {effect.data_class}" if effect.data_class else "public data only"
        return f"**Call** {hosts} with {listing(sorted(effect.methods))}, sending {data}"
    assert isinstance(effect, NameScope)
    if effect.family == "secret":
        return f"**Use** the secret {code(effect.name[0])}"
    tool = f"any tool whose name starts with {code(effect.name[0])}" if effect.name[0] else "any tool"
    conditions = [_condition(*each) for each in conditions_of(effect).items()]
    where = f" where {listing(conditions, 'and')}" if conditions else ""
    return f"**Call** {tool if effect.is_set else f'the tool {code(effect.name[0])}'}{where}"


def _condition(argument: str, condition: Condition) -> str:
    whole = f"tool:t,{argument}={condition.text}"
    if condition.is_list or mask_credentials(whole) != whole:
        return f"{code(argument)} is {code(mask_credentials(whole).partition('=')[2])}"
    return f"{code(argument)} is {listing([_member(each) for each in condition.members])}"


def _member(member: Member) -> str:
    if isinstance(member, Range) and member.low != member.high:
        low, high = (show_number(end) if end.is_finite() else None for end in member)
        return (
            f"from {low} to {high}"
            if low and high
            else f"at least {low}"
            if low
            else f"at most {high}"
            if high
            else "a number"
        )
    return "missing" if member is Constant.NONE else code(spell_member(member))


def budget_in_words(budget: Budget) -> str:
    phrases = []
    if budget.calls is not None:
        phrases.append("once" if budget.calls == 1 else f"up to {budget.calls:,} times")
    if budget.bytes is not None:
        size = spell_limit(1, budget.bytes)
        phrases.append(f"up to {count(budget.bytes, 'byte') if size.isdigit() else size} in all")
    phrases += (f"up to {show_number(limit)} of {code(argument)} in all" for argument, limit in budget.totals)
    if budget.expires is not None:
        phrases.append(f"in the run's first {spell_limit(2, budget.expires)}")
    return "".join(f", {phrase}" for phrase in phrases)


def _paths(scope: PathScope) -> str:
    path = {".": "", "~": "~/", "//": "/"}[scope.anchor] + "/".join(scope.segments)
    place = code(path) if scope.segments else _PLACES[scope.anchor]
    if scope.name is not None:
        return f"any file named {code('*'.join(scope.name))} {'under' if scope.deep else 'directly in'} {place}"
    if scope.deep:
        return f"any file {'under' if scope.segments else 'on' if scope.anchor == '//' else 'in'} {place}"
    return place if scope.segments else f"the top folder of {place} itself"
