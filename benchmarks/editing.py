"""The language server over stdio, beside `ruff server`."""

import json
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any

from benchmarks.measuring import PLANBOUND, Row, against, in_turns, run, spell
from benchmarks.transcripts import PLAN, write_transcript

_RUFF = (str(Path(sys.executable).with_name("ruff")), "server")
_CEILING = "allow read-tree:.\nallow write-tree:src  calls 100000000\nallow exec-prefix:make\ndeny  read:**/.env*\n"


class Editor:
    """One server with one open file. Each edit rewrites a line in the middle to something new."""

    def __init__(self, command: tuple[str, ...], path: Path, lines: list[str], edit: Callable[[int], str]) -> None:
        path.write_text("\n".join([*lines, ""]))
        began = time.perf_counter()
        self.process = subprocess.Popen(
            command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env={"HOME": str(path.parent / "home"), "PATH": os.environ["PATH"]},  # With none of this machine's runs.
        )
        self._uri, self._line, self._edit, self._versions = path.as_uri(), len(lines) // 2, edit, count(2)
        start = {"processId": None, "rootUri": path.parent.as_uri(), "capabilities": {}}
        self._send(id=0, method="initialize", params=start | {"initializationOptions": {"showsResults": True}})
        self._wait(lambda message: message.get("id") == 0)
        self._send(method="initialized", params={})
        language = "python" if path.suffix == ".py" else "planbound"
        document = {"uri": self._uri, "languageId": language, "version": 1, "text": path.read_text()}
        self._send(method="textDocument/didOpen", params={"textDocument": document})
        self._diagnostics(1)
        self.seconds_to_start = time.perf_counter() - began

    def edit(self, *, is_checked: bool = True) -> float:
        version = next(self._versions)
        where = {"start": {"line": self._line, "character": 0}, "end": {"line": self._line + 1, "character": 0}}
        change = {"range": where, "text": self._edit(version) + "\n"}
        params = {"textDocument": {"uri": self._uri, "version": version}, "contentChanges": [change]}
        began = time.perf_counter()
        self._send(method="textDocument/didChange", params=params)
        found = self._diagnostics(version)
        seconds = time.perf_counter() - began
        # Every other edit is a mistake, so that an answer which ignored the edit would be caught.
        here = (each for each in found if each["range"]["start"]["line"] == self._line)
        assert not is_checked or any(each["severity"] <= 2 for each in here) == bool(version % 2), found[:3]
        return seconds

    def results(self) -> float:
        began = time.perf_counter()
        self._wait(lambda message: message.get("method") == "planbound/resultsChanged")
        return time.perf_counter() - began

    def forecast(self) -> object:
        """Waits for the figures of the newest text."""
        return self._wait(lambda message: "asked" in (message.get("params") or {}))["params"]

    def megabytes(self) -> float:
        return int(subprocess.check_output(["ps", "-o", "rss=", "-p", str(self.process.pid)])) * 1024 / 1e6

    def __enter__(self) -> "Editor":
        return self

    def __exit__(self, *_: object) -> None:
        self.process.kill()
        self.process.communicate()

    def _diagnostics(self, version: int) -> list[Any]:
        def is_current(message: Any) -> bool:
            params = message.get("params") or {}
            return "diagnostics" in params and (params["uri"], params.get("version")) == (self._uri, version)

        return self._wait(is_current)["params"]["diagnostics"]

    def _send(self, **message: object) -> None:
        assert self.process.stdin
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))
        self.process.stdin.flush()

    def _wait(self, wanted: Callable[[Any], bool]) -> Any:
        assert self.process.stdout
        while True:
            length = int(self.process.stdout.readline().partition(b":")[2])
            while self.process.stdout.readline().strip():
                pass
            if wanted(message := json.loads(self.process.stdout.read(length))):
                return message


def measure(folder: Path) -> Iterator[Row]:
    (folder / "team.plan").write_text(_CEILING)
    with _plan(folder, 10_000) as ours, python_editor(folder, 10_000) as ruff:
        usual, peer = in_turns(60, ours.edit, ruff.edit)
        opening = ours.seconds_to_start
    yield against("One edit to diagnostics, 10,000 grants under a ceiling", usual, "`ruff server`", peer, 1)
    yield from _with_baseline(folder)
    yield from _harder_edits(folder)
    with _plan(folder, 100_000) as ours:
        yield Row("Start to first diagnostics, 10,000 grants", spell(opening))
        yield against("The same with 100,000 grants", ours.seconds_to_start, "10,000", opening, 12)
        yield against("One edit with 100,000 grants", in_turns(20, ours.edit)[0], "10,000", usual, 12)
    yield from _with_traces(folder)

    def start() -> float:
        with _plan(folder, 100) as editor:
            return editor.seconds_to_start

    seconds = in_turns(9, start, lambda: run([sys.executable, "-c", "import pygls.lsp.server"]).seconds)
    yield against("Start to first diagnostics, 100 grants", seconds[0], "importing pygls's server", seconds[1], 1.3)
    with _plan(folder, 100) as ours:
        in_turns(1000, ours.edit)
        before = ours.megabytes()
        in_turns(10_000, ours.edit)
        after = ours.megabytes()
    yield Row(
        "The server's memory after 10,000 edits", f"{after:.1f} MB", f"before: {before:.1f} MB", after / before, 1.05
    )


def _with_baseline(folder: Path) -> Iterator[Row]:
    git = ["git", "-C", str(folder), "-c", "user.name=bench", "-c", "user.email=bench@example.com"]
    for arguments in (["init", "-q"], ["add", "."], ["-c", "commit.gpgsign=false", "commit", "-qm", "Approve"]):
        run([*git, *arguments])
    with _plan(folder, 10_000) as ours, python_editor(folder, 10_000) as ruff:
        seconds, peer = in_turns(60, ours.edit, ruff.edit)
    shutil.rmtree(folder / ".git")
    yield against("The same, also compared with a baseline in git", seconds, "`ruff server`", peer, 1)


def _harder_edits(folder: Path) -> Iterator[Row]:
    cases = {
        "The same, editing a `deny` line": partial(_plan, folder, 10_000, sound="deny read:src/new{}"),
        "The same, editing a `deny` for every folder": partial(_plan, folder, 10_000, sound="deny read:**/new{}*"),
        "The same, editing a `command:` line": partial(_plan, folder, 10_000, sound="allow command:read,make,new{}"),
        "The same, with `use secrets`": partial(_plan, folder, 10_000, more=["use secrets"]),
        "The same, while a scope is granted twice": partial(_plan, folder, 10_000, more=["allow read:twice"] * 2),
        "The same, while the ceiling's budget is oversubscribed": partial(
            _plan, folder, 10_000, more=["allow write-tree:src/z  calls 100000000"]
        ),
        "The same, with a delegate": partial(
            _plan, folder, 10_000, more=["delegate helper {", "allow exec-prefix:make,target3", "}"]
        ),
    }
    for work, opened in cases.items():
        with opened() as ours, python_editor(folder, 10_000) as ruff:
            seconds, peer = in_turns(40, ours.edit, ruff.edit)
        yield against(work, seconds, "`ruff server`", peer, 1)


def _with_traces(folder: Path) -> Iterator[Row]:
    write_transcript(folder / "run.jsonl", 10_000, brief=True)
    head = PLAN.splitlines()
    lines = [
        *head,
        *(f"allow exec:task{number}  # planbound: ignore[unused-grant]" for number in range(99 - len(head))),
    ]
    waits = []

    def changed(version: int) -> str:
        return "allow exec-prefix:bash" if version % 2 else f"allow exec:a{version}  # planbound: ignore[unused-grant]"

    with (
        Editor((PLANBOUND, "serve"), folder / "a.plan", [*lines, 'trace "run.jsonl"'], changed) as ours,
        python_editor(folder, 100) as ruff,
    ):

        def edit() -> float:
            seconds = ours.edit()
            waits.append(seconds + ours.results())
            return seconds

        ours.results()
        seconds, results, peer = in_turns(40, edit, lambda: waits[-1], ruff.edit)
    yield against("One edit to diagnostics, 100 lines and 10,000 traced calls", seconds, "`ruff server`", peer, 10)
    yield against("The same edit to its trace results", results, "`ruff server`", peer, 200)


def _plan(folder: Path, grants: int, sound: str = "allow write:src/new{}  calls 1", more: Sequence[str] = ()) -> Editor:
    forms = (
        "read:docs/part{0}/page{1}.md",
        "read-tree:lib/part{0}/module{1}",
        "write-tree:src/part{0}/module{1}  calls 5",
    )
    forms += ("exec-prefix:make,target{1}",)
    lines = ['within "team.plan"', *(f"allow {forms[n % 4].format(n % 97, n)}" for n in range(grants)), *more]

    def changed(version: int) -> str:
        return ("allow write:elsewhere/new{}  calls 1" if version % 2 else sound).format(version)

    return Editor((PLANBOUND, "serve"), folder / "a.plan", lines, changed)


def python_editor(folder: Path, size: int) -> Editor:
    lines = [f'value{number} = len("docs/part{number % 97}/page{number}.md")' for number in range(size)]
    return Editor(_RUFF, folder / "a.py", lines, lambda n: f"new{n} = {'missing' if n % 2 else 'len'}(__name__)")
