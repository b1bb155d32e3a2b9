"""Inputs that grow in one way each. `{n}` in a line stands for its number, and `{next}` for the one after."""

import json
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

from benchmarks.transcripts import PLAN, ROOT, hook_event, write_transcript
from planbound.guard.hook import answer_event

Prepare = Callable[[Path, int], list[str]]


class Axis(NamedTuple):
    work: str
    size: int  # The smaller of the two.
    prepare: Prepare  # Writes the files, and gives the words of the command.
    status: int = 0


def _write(path: Path, size: int, forms: Iterable[str], head: str = "") -> str:
    lines = (form.replace("{n}", str(n)).replace("{next}", str(n + 1)) for form in forms for n in range(size))
    path.write_text(head + "".join(f"{line}\n" for line in lines))
    return str(path)


def _lint(*forms: str, head: str = "") -> Prepare:
    return lambda folder, size: ["lint", _write(folder / "a.plan", size, forms, head)]


def _under_ceiling(outer: list[str], inner: list[str]) -> Prepare:
    def prepare(folder: Path, size: int) -> list[str]:
        _write(folder / "team.plan", size, outer)
        return ["lint", _write(folder / "a.plan", size, inner, 'within "team.plan"\n')]

    return prepare


def _chain(folder: Path, size: int) -> list[str]:
    for link in range(size):
        head = f'within "{link - 1}.plan"\n' * bool(link)
        _write(folder / f"{link}.plan", 100, ["allow read-tree:src/m{n}", f"deny read:src/m{{n}}/key{link}"], head)
    return ["lint", str(folder / f"{size - 1}.plan")]


def _used(folder: Path, size: int) -> list[str]:
    for n in range(size):
        _write(folder / f"{n}.plan", 10, [f"allow read-tree:src/m{n}/{{n}}", f"deny read:src/m{n}/{{n}}/key"])
    return ["lint", _write(folder / "a.plan", size, ['use "{n}.plan"'])]


def _diff(before: list[str], after: list[str], head: str = "") -> Prepare:
    return lambda folder, size: [
        "diff",
        _write(folder / "old.plan", size, before, head),
        _write(folder / "new.plan", size, after, head),
    ]


def _trace_lines(folder: Path, size: int) -> list[str]:
    for n in range(size):
        write_transcript(folder / f"{n}.jsonl", 2, 2 * n, brief=True)
    return ["trace", _write(folder / "a.plan", size, ['trace "{n}.jsonl"'], PLAN), "--jobs", "1"]


def _traces(*, sub_agents: bool) -> Prepare:
    def prepare(folder: Path, size: int) -> list[str]:
        for n in range(size):
            write_transcript(folder / f"{n:036}.jsonl", 2, 4 * n, brief=True, session=n)
            if sub_agents:
                write_transcript(folder / f"agent-a{n}.jsonl", 2, 4 * n + 2, brief=True, session=n, agent=f"a{n}")
        return ["trace", _write(folder / "a.plan", 0, [], PLAN), str(folder), "--jobs", "1"]

    return prepare


def _runs_in_one_file(folder: Path, size: int) -> list[str]:
    with open(folder / "runs.jsonl", "w") as file:
        for n in range(size):
            call = {"id": f"c{n}", "type": "function", "function": {"name": "find", "arguments": f'{{"n": {n}}}'}}
            asked = [{"role": "user", "content": f"Find {n}"}, {"role": "assistant", "tool_calls": [call]}]
            print(
                json.dumps({"messages": [*asked, {"role": "tool", "tool_call_id": f"c{n}", "content": "1"}]}), file=file
            )
    return ["trace", _write(folder / "a.plan", 1, ["allow tool:find"]), str(folder / "runs.jsonl"), "--jobs", "1"]


def _under_denies(folder: Path, size: int) -> list[str]:
    write_transcript(folder / "run.jsonl", 100, brief=True)
    plan = _write(folder / "a.plan", size, ["deny read:src/key{n}", "deny exec-prefix:git,x{n}"], PLAN)
    return ["trace", plan, str(folder / "run.jsonl")]


def _searches_under_denies(folder: Path, size: int) -> list[str]:
    with open(folder / "run.jsonl", "w") as file:
        for n in range(size):
            use = {"type": "tool_use", "id": f"c{n}", "name": "Bash", "input": {"command": f"grep -rn name{n} src"}}
            result = {"type": "tool_result", "tool_use_id": f"c{n}", "content": f"src/m{n}/a.py:1:name{n} = 1"}
            for role, block in (("assistant", use), ("user", result)):
                print(json.dumps({"type": role, "cwd": ROOT, "message": {"content": [block]}}), file=file)
    plan = _write(folder / "a.plan", size, [_DENY + "{n}", "deny read:**/token{n}*"], _TREE)
    return ["trace", plan, str(folder / "run.jsonl")]


def _on_calls(command: str) -> Prepare:
    def prepare(folder: Path, size: int) -> list[str]:
        write_transcript(folder / "run.jsonl", size, brief=True)
        return [command, str(folder / "run.jsonl")]

    return prepare


def _on_log(command: str) -> Prepare:
    def prepare(folder: Path, size: int) -> list[str]:
        plan, logs = _write(folder / "a.plan", 0, [], PLAN), folder / "logs"
        for n in range(size):
            answer_event(hook_event(folder, "long", n), plan, log_folder=str(logs))
        if command == "audit":
            return ["audit", str(next(logs.rglob("*.jsonl")))]
        _write(folder / "a.plan", 1, ["allow exec:true"], PLAN)
        return ["apply", plan, "--yes", "--log-dir", str(logs)]

    return prepare


_GRANT, _DENY = "allow read-tree:src/m{n}", "deny read:src/m{n}/key"
_DELEGATE = "delegate d{n} {\n  allow read-tree:src/m{n}\n}"
_CONDITION = "allow tool:refund,customer=c{n},amount=0..100"
_TREE = "allow read-tree:src\n"

AXES = [
    Axis("`lint`, n grants and n denies", 300, _lint(_GRANT, _DENY)),
    Axis("`lint`, n grants and n denies for every folder", 200, _lint(_GRANT, "deny read:**/key{n}*")),
    Axis("`lint`, n grants that n denies overrule", 200, _lint(_GRANT, "deny read-tree:src/m{n}")),
    Axis("`lint`, n grants and n asks", 200, _lint(_GRANT, "ask write-tree:src/m{n}")),
    Axis("`lint`, n grants inside one", 200, _lint(_GRANT, head=_TREE)),
    Axis("`lint`, n commands and n denies", 200, _lint("allow exec-prefix:t{n}", "deny exec-prefix:t{n} with --force")),
    Axis("`lint`, n hosts and n denies", 200, _lint("allow net-tree:h{n}.example,GET", "deny net:admin.h{n}.example")),
    Axis("`lint`, n tools and n denies", 200, _lint("allow tool:t{n}", "deny tool:t{n},all=true")),
    Axis("`lint`, n secrets and n hosts", 200, _lint("allow secret:KEY_{n}", "allow net:h{n}.example,GET")),
    Axis("`lint`, n grants and n `classify` lines", 200, _lint(_GRANT, "classify read-tree:src/m{n}/a secret")),
    Axis("`lint`, n delegates and n denies", 200, _lint(_DELEGATE, _DENY, head=_TREE)),
    Axis("`lint`, n delegates and n grants", 200, _lint(_DELEGATE, _GRANT)),
    Axis(
        "`lint`, n `command:` grants and denies",
        200,
        _lint("allow command:run,make,t{n}", "deny command:run,make,t{n},x"),
    ),
    Axis("`lint`, n conditions on one tool", 200, _lint(_CONDITION)),
    Axis("`lint`, the same with n denies", 200, _lint(_CONDITION, "deny tool:refund,customer=c{n},amount=7")),
    Axis(
        "`lint`, n tools with contract lines",
        200,
        _lint("allow tool:t{n}", "once t{n}", "require t{n} before end", head="allow tool:end\n"),
    ),
    Axis(
        "`lint`, n delegates with denies of their own",
        100,
        _lint(_DELEGATE.replace("\n}", "\n  deny read:x{n}\n}"), _DENY, head=_TREE),
    ),
    Axis("`lint`, n delegates that exceed their parent", 100, _lint(_DELEGATE, head="allow read:a\n"), 1),
    Axis(
        "`lint`, n delegates that overdraw one budget",
        100,
        _lint(_DELEGATE.replace("\n}", "  calls 1\n}"), head="allow read-tree:src  calls 1\n"),
        1,
    ),
    Axis(
        "`lint`, n grants that overdraw a ceiling",
        100,
        _under_ceiling(["allow read-tree:src  calls 1"], [_GRANT + "  calls 1"]),
        1,
    ),
    Axis(
        "`lint`, n risky prefixes and n denies", 50, _lint("allow exec-prefix:git,push,r{n}", "deny exec-prefix:t{n}")
    ),
    Axis(
        "`lint`, n denies on one prefix and n grants",
        100,
        _lint("allow exec:git,log,r{n}", "deny exec-prefix:git with --x{n}*"),
    ),
    Axis(
        "`lint`, n secret files and a way out",
        100,
        _lint(_GRANT, "classify read:keys/k{n} secret", head="allow net:a.example,POST,secret\n"),
    ),
    Axis("`lint`, n `require` lines in a chain", 200, _lint("require t{next} before t{n}", head="allow tool:*\n")),
    Axis(
        "`lint`, the same with a circle",
        200,
        _lint("require t{next} before t{n}", head="allow tool:*\nrequire t0 before t2\n"),
        1,
    ),
    Axis("`lint`, n scopes granted twice", 100, _lint(_GRANT, _GRANT)),
    Axis("`lint`, n needless `ignore` comments", 100, _lint(_GRANT + "  # planbound: ignore[broad-grant]")),
    Axis("`lint`, n broken lines", 100, _lint("alow read:{n}", "delegate {"), 1),
    Axis("`lint`, n `define` lines", 200, _lint("define t{n} as read:src/{path}", head=_TREE)),
    Axis(
        "`lint`, n grants and denies under as many", 200, _under_ceiling([_GRANT, _DENY], [_GRANT + "/a", _DENY + "2"])
    ),
    Axis("`lint`, n grants that exceed a ceiling of n", 100, _under_ceiling([_GRANT], [_GRANT + "x"]), 1),
    Axis("`lint`, a chain of n ceilings of 200 lines", 3, _chain),
    Axis("`lint`, n used files of 20 lines", 25, _used),
    Axis(
        "`fmt`, n grants and n denies",
        300,
        lambda folder, size: ["fmt", _write(folder / "a.plan", size, [_GRANT, _DENY])],
    ),
    Axis("`diff`, n grants widened", 100, _diff([_GRANT + "/a", _DENY], [_GRANT, _DENY]), 1),
    Axis("`diff`, n denies changed", 100, _diff([_GRANT, _DENY], [_GRANT, _DENY + "2"]), 1),
    Axis("`diff`, n delegates and n denies", 100, _diff([_DELEGATE, _DENY], [_DELEGATE, _DENY], _TREE)),
    Axis(
        "`diff`, n contract and `trace` lines",
        200,
        _diff(*[["require t{n} before end", "once t{n}(id)", 'trace "{n}.jsonl"']] * 2, _TREE),
    ),
    Axis("`trace`, n `trace` lines", 50, _trace_lines),
    Axis("`trace`, n traces in one folder", 50, _traces(sub_agents=False)),
    Axis("`trace`, the same with n sub-agent files", 50, _traces(sub_agents=True)),
    Axis("`trace`, n runs in one file", 200, _runs_in_one_file),
    Axis("`trace`, 100 calls under n denies", 100, _under_denies),
    Axis("`trace`, n searches and n denies in their folder", 100, _searches_under_denies),
    Axis("`infer`, n calls", 200, _on_calls("infer")),
    Axis("`show`, n calls", 200, _on_calls("show")),
    Axis("`audit`, a log of n calls", 100, _on_log("audit")),
    Axis("`apply`, a log of n calls", 100, _on_log("apply")),
]
