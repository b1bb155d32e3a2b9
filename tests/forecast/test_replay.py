"""The forecast gives the hook's answers, and an edit's shortcut gives those of a fresh replay."""

import json
import random

import pytest

from planbound.analysis.forecast.recorded_runs import named_run, read_recorded_runs
from planbound.analysis.forecast.replay import Replayer
from planbound.checks.store import TraceStore
from planbound.guard.hook import answer_event
from planbound.guard.recent_runs import logs_by_session
from planbound.monitor.ruling import describe
from tests.forecast.project import refused, tool_and_arguments
from tests.support import commit_all, write_files

FILES = {
    "README.md": "An app.\n",
    "src/a.py": "pass\n",
    "src/keys/id.pem": "key\n",
    "docs/a.md": "x\n",
    ".env": "A=1\n",
}
LINES = [
    *("allow read-tree:.", "allow read-tree:src calls 3", "allow read:README.md bytes 20", "allow read-tree:docs"),
    *("allow write-tree:.", "allow write-tree:src calls 2", "allow write:**/*.md", "allow delete-tree:docs"),
    *("allow command:read", "allow command:write,git", "allow exec-prefix:git,commit calls 1", "allow exec-prefix:uv"),
    *("allow command:run,uv,run", "allow command:run,pytest", "allow exec:make,test expires 12s", "allow exec:make"),
    *("allow net:example.com,GET", "allow net:example.com,POST,secret", "allow secret:API_TOKEN", "allow tool:mcp__*"),
    *("allow tool:mcp__shop__pay,amount=..5", "allow exec-prefix:curl", "allow command:publish,git"),
    *("deny read:**/*.pem", "deny read:.env", "ask read-tree:docs", "ask write:src/b.py", "ask command:publish,git"),
    *("deny command:write", "deny net:*", "ask tool:Read", "deny tool:mcp__shop__pay,amount=7..", "ask secret:HOME"),
    *("classify read-tree:docs secret", "ask exec-prefix:make", "deny read-tree:shortcut", "deny exec-prefix:cat"),
    *("once mcp__shop__pay", "attempts 1", "only-tools Bash Read Write", "ask exec-prefix:uv,run", "use secrets"),
]


def calls_in(folder):
    return [
        *("cat README.md", "cat src/a.py docs/a.md", "grep -r key src", "grep -rn x docs", "rg A", "cat .env"),
        *("cat link", "cat shortcut/a.md", "cat $FILE", "cat docs/*.md", "touch src/b.py", "touch src/c.py docs/b.md"),
        *("rm -r docs", "rm docs/a.md", "echo x >> agent.plan", "touch .claude/settings.json", "planbound apply --yes"),
        *("git status", "git add -A && git commit -m x", "git commit -m y", "git push", "git diff", "git odd $X"),
        *("uv run pytest", "pytest -q", "make test", "make", "make $TARGET", 'eval "$X"', "cd missing; cat a"),
        *("curl https://example.com", 'curl -d "$API_TOKEN" https://example.com', "echo $HOME", "rtk git status"),
        ("Read", {"file_path": f"{folder}/src/a.py"}),
        ("Write", {"file_path": f"{folder}/link", "content": "long " * 1000}),
        ("Grep", {"pattern": "key", "path": f"{folder}/src", "output_mode": "content"}),
        *(("mcp__shop__pay", {"amount": amount}) for amount in (3, 3, 9)),
    ]


@pytest.fixture
def app(project):
    write_files(project.folder, FILES)
    (project.folder / "link").symlink_to("src/keys/id.pem")
    (project.folder / "shortcut").symlink_to("docs")
    commit_all(project.folder)
    return project


def hook_answers(project, session, calls):
    """Each call that is not denied succeeds."""
    for number, call in enumerate(calls):
        tool, arguments = tool_and_arguments(call)
        event = {"session_id": session, "cwd": str(project.folder), "tool_use_id": f"t{number}", "tool_name": tool}
        event |= {"tool_input": arguments, "permission_mode": "default"}

        def send(name, event=event):
            data = json.dumps(event | {"hook_event_name": name}).encode()
            return answer_event(data, str(project.folder / "agent.plan"), log_folder=str(project.home / "logs"))

        decision = send("PreToolUse").decision
        if decision != "deny":
            send("PermissionDenied" if isinstance(call, dict) else "PostToolUse")
        yield decision


@pytest.mark.parametrize("seed", range(4))
def test_the_forecast_is_what_the_hook_answers(app, seed):
    chance = random.Random(seed)
    plan = "\n".join(line for line in LINES if chance.random() < (0.6 if line.startswith("allow") else 0.2))
    plan = plan.replace(" expires 12s", "")  # The hook goes by the clock.
    calls = [refused(call) if chance.random() < 0.1 else call for call in chance.sample(calls_in(app.folder), 40)]
    app.record(*calls)
    forecast = app.answers(plan)
    assert list(zip(calls, forecast, strict=True)) == list(zip(calls, hook_answers(app, "s", calls), strict=True))
    assert len(set(forecast)) > 1


def test_a_word_that_may_be_a_path_is_looked_up_as_the_hook_does(app):
    calls = ["./show link", "./show secrets list", "./show docs/*", "./show src/keys/*", "git checkout -q docs"]
    plan = "allow exec-prefix:./show\nallow command:write,git\ndeny read:**/*.pem\ndeny read:**/*secret*\n"
    app.record(*calls)
    assert app.answers(plan) == list(hook_answers(app, "s", calls)) == ["ask", "allow", "allow", "ask", "ask"]


def test_a_log_of_the_hook_is_a_run(app):
    calls = ["cat README.md", "git push", "cat .env", "echo x >> agent.plan", 'eval "$X"', "grep -r key src"]
    plan = "allow read-tree:.\nallow write-tree:.\ndeny read:.env\ndeny read:**/*.pem\n"
    snapshot = app.snapshot(plan)
    answered = list(hook_answers(app, "s", calls))
    assert answered == ["allow", "ask", "deny", "deny", "ask", "deny"]
    app.runs = list((app.home / "logs").glob("*.jsonl"))
    assert app.answers(snapshot.document.text) == answered
    assert app.answers(plan + "allow command:publish,git\n")[1] == "allow"


@pytest.mark.parametrize("seed", range(4))
def test_after_any_edit_the_answers_are_those_of_a_fresh_replay(app, seed):
    chance, calls = random.Random(seed), calls_in(app.folder)
    app.record(*chance.sample(calls, len(calls)))
    app.record(*chance.sample(calls, 15), isSidechain=False)
    write_files(app.folder, {"team.plan": "\n".join(line for line in LINES if line.startswith("allow")) + "\n"})
    recorded, kept = app.recorded(), Replayer()
    kept.hold(recorded.runs)
    snapshot, lines, replay, shapes = app.snapshot(""), set(chance.sample(LINES[:23], 8)), None, set()
    extras = ['within "team.plan"', "delegate helper {\nallow write:src/x calls 1\n}"]
    for _ in range(60):
        changed = lines ^ {chance.choice([*LINES, *extras])}
        after = snapshot.with_text("\n".join(sorted(changed, key=lambda line: (not line.startswith("within"), line))))
        if after.has_errors:
            continue
        snapshot, lines, fresh = after, changed, Replayer()
        fresh.hold(recorded.runs)
        replay = kept.replay(snapshot.plan.plan, replay)
        assert said(replay) == said(fresh.replay(snapshot.plan.plan)), snapshot.document.text
        shapes.add((replay.asked, replay.denied))
    assert len(shapes) > 10


@pytest.mark.parametrize("always", ["", "deny read:**/nothing*", "deny read:**/*.pem\ndeny delete:**/nothing*"])
def test_a_new_line_on_paths_reaches_each_search_that_has_such_a_file(app, always):
    searches = ("grep -r x docs", "rg x src", "grep -R x .", "cat docs/*", "cat */a.py", "grep -r x shortcut/")
    app.record(*searches, "git show HEAD", "git grep x -- docs", "rm -r docs", "grep -r x gone", "grep -r x src/keys")
    app.record("./show docs/a.md")
    kept, replay, shapes = Replayer(), None, set()
    kept.hold(app.recorded().runs)
    granted = f"allow read-tree:.\nallow delete-tree:.\nallow command:read\nallow exec-prefix:./show\n{always}\n"
    paths = ("**/a.md", "**/A.PY", "**/keys", "**/docs", "src/keys/id.pem", "**/*.md", "**/none", "gone", "**/*")
    for line in (f"{verb}:{path}" for verb in ("deny read", "ask delete") for path in paths):
        for text in (granted, granted + line):
            plan, fresh = app.snapshot(text).plan.plan, Replayer()
            fresh.hold(kept.runs)
            replay = kept.replay(plan, replay)
            assert said(replay) == said(fresh.replay(plan)), text
            shapes.add((replay.asked, replay.denied))
    assert len(shapes) > 5


def said(replay):
    answers = (answer for run in replay.runs for answer in run.answers)
    return [(each.call.summary, each.word, list(map(describe, each.objections)), each.grants_used) for each in answers]


def test_a_refused_call_spends_nothing(project):
    project.record(refused("touch src/a"), "touch src/b", "touch src/c")
    assert project.answers("allow write-tree:src calls 1\nask write:src/a\n") == ["ask", "allow", "ask"]


def test_a_search_is_settled_by_todays_disk_and_a_folder_that_is_gone_holds_nothing(app):
    app.record("grep -r key src", "grep -r key docs", "mkdir -p gone && grep -r key gone")
    plan = "allow read-tree:.\nallow write-tree:.\ndeny read:**/*.pem\n"
    assert app.answers(plan) == ["deny", "allow", "allow"]
    (app.folder / "src/keys/id.pem").unlink()
    assert app.answers(plan) == ["allow"] * 3


@pytest.mark.parametrize("folder", ["/Users/dev/elsewhere", "C:\\Users\\dev\\app"])
def test_a_run_from_another_machine_has_its_own_top(project, folder):
    project.record("grep -r key src", "cat .env", "touch /etc/x", cwd=folder)
    assert project.answers("allow read-tree:.\ndeny read:**/.env\n") == ["allow", "deny", "ask"]


def test_the_plan_is_protected_in_a_run_from_another_checkout(project):
    project.record("touch agent.plan", "touch other.plan", cwd="/Users/dev/elsewhere")
    assert project.answers("allow write-tree:.\n") == ["deny", "allow"]


def test_what_is_outside_the_ceiling_is_denied(project):
    write_files(project.folder, {"team.plan": "allow write-tree:src calls 2\n"})
    project.record("touch src/a", "touch docs/a", "touch src/b", "touch src/c")
    assert project.answers('within "team.plan"\nallow write:src/a calls 1\n') == ["allow", "deny", "ask", "deny"]


def test_a_sub_agent_cannot_start_one_that_holds_more(project):
    path = project.record(("Agent", {"subagent_type": "reader", "prompt": "Look", "description": "Look"}))
    start = ("Agent", {"subagent_type": "other", "prompt": "Go", "description": "Go"})
    inner = project.record(start, isSidechain=True, agentId="a1", sessionId=path.stem)
    folder = path.with_suffix("") / "subagents"
    write_files(folder, {"agent-a1.meta.json": json.dumps({"agentType": "reader", "toolUseId": "t0"})})
    write_files(folder, {"agent-a1.jsonl": inner.read_text().replace('"t0"', '"inner"')})
    project.runs = [path, folder / "agent-a1.jsonl"]
    assert project.answers("allow write-tree:.\nallow read-tree:.\ndelegate reader {\nallow read-tree:.\n}\n") == [
        "allow",
        "ask",
    ]


def test_a_cancelled_reading_stops_at_once(project):
    def cancel(done, total):
        if done:
            raise KeyboardInterrupt

    files = [named_run(str(project.record("ls"))) for _ in range(3)]
    with pytest.raises(KeyboardInterrupt):
        read_recorded_runs(str(project.folder), files, TraceStore(), cancel)


def test_the_logs_of_a_linked_plan_are_found_through_a_linked_folder(app):
    write_files(app.home, {"shared.plan": "allow read-tree:.\n"})
    (app.folder / "agent.plan").symlink_to(app.home / "shared.plan")
    (app.home / "linked").symlink_to(app.folder)
    assert list(hook_answers(app, "s", ["cat README.md"])) == ["allow"]
    assert list(logs_by_session(str(app.home / "linked/agent.plan"), str(app.home / "logs"))) == ["s"]
