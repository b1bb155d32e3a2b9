"""Turning a plan on, watching its runs, and ending their questions, with the real hook."""

import asyncio
import fcntl
import json
import re

import pytest
from lsprotocol import types

from planbound.guard.run_log import default_folder
from tests.guard.host import Host
from tests.lsp.driver import PATIENCE

PLAN = "project/agent.plan"
EVERYTHING = types.Range(types.Position(0, 0), types.Position(99, 0))
ENFORCED = "Enforced on tool calls in Claude Code"
APPLY = "Apply to the running agent"


@pytest.fixture
async def editor(start):
    return await start(showsResults=True)


@pytest.fixture
def agent(tmp_path, home):
    (home / ".claude").mkdir()
    agent = Host(tmp_path)
    agent.logs = home / default_folder()
    agent.fields["transcript_path"] = str(agent.transcript)
    return agent


async def eventually(look, wanted):
    async with asyncio.timeout(PATIENCE):
        while not any(wanted in each for each in await look()):
            await asyncio.sleep(0.05)
    return await look()


async def lens(editor, title):
    lenses = await eventually(lambda: editor.lenses(PLAN), title)
    return next(each.command for name, each in lenses.items() if title in name)


async def click(editor, title):
    command = await lens(editor, title)
    return await editor.run(command.command, *command.arguments)


async def hints(editor):
    """Those about the run in progress. The forecast's come whenever it has read the hook's log."""
    found = await editor.client.text_document_inlay_hint_async(types.InlayHintParams(editor.id(PLAN), EVERYTHING))
    return [f"{hint.position.line}: {hint.label}" for hint in found if re.search("left|this run", hint.label)]


def questions(editor):
    return [each.message for each in editor.diagnostics(PLAN) if each.code == "agent-asked"]


async def asked(editor, words):
    await editor.until(lambda: any(words in message for message in questions(editor)))


def says_yes(agent, command, call_id, **fields):
    assert agent.shell(command, tool_use_id=call_id, **fields) == "ask"
    agent.tell("PostToolUse", call_id)


async def save_and_apply(editor):
    editor.write(PLAN, editor.texts[PLAN])
    assert (await click(editor, APPLY))["done"]


async def test_the_first_lens_turns_the_plan_on_and_commands_observe_and_turn_it_off(editor, agent):
    settings = agent.write(".claude/settings.local.json", '{"model": "mine"}')
    await editor.open(PLAN, "allow exec-prefix:pytest\nallow exec:ls\n")
    assert next(iter(await editor.lenses(PLAN))) == "Not enforced: turn on"
    assert settings.read_text() == '{"model": "mine"}'
    await editor.run("planbound.observe", editor.uri(PLAN))
    assert list(await editor.lenses(PLAN))[:2] == ["Observing in Claude Code", "Enforce"]
    assert await click(editor, "Enforce") == {"done": True, "needs_attention": False}
    page = await click(editor, ENFORCED)
    assert page["state"] == "enforced"
    assert "`exec-prefix:pytest`." in page["markdown"]
    assert "never reach the hook" in page["markdown"]

    installed = settings.read_text()
    settings.write_text(json.dumps(json.loads(installed) | {"disableAllHooks": True}))
    assert "remove that setting" in (await click(editor, "Not enforced: see what is left to do"))["markdown"]
    settings.write_text(installed)
    await editor.run("planbound.uninstall", editor.uri(PLAN))
    assert settings.read_text() == '{"model": "mine"}'
    assert "Not enforced: turn on" in await editor.lenses(PLAN)


async def test_an_agent_that_still_needs_a_step_is_not_said_to_be_held(editor, agent, home):
    (home / ".codex").mkdir()
    await editor.open(PLAN, "allow read:a\n")
    assert (await click(editor, "turn on"))["needs_attention"]
    assert "trust Planbound's hooks" in (await click(editor, f"{ENFORCED}, not in Codex"))["markdown"]


async def test_another_plan_is_replaced_only_after_a_yes_and_a_broken_one_never(editor, agent):
    await editor.open("project/other.plan", "allow read:a\n")
    await editor.run("planbound.install", editor.uri("project/other.plan"))
    await editor.open(PLAN, "alow read:a\n")
    assert not (await editor.run("planbound.install", editor.uri(PLAN)))["done"]
    editor.write(PLAN, "allow read:a\n")
    editor.client.on_confirm = lambda: False
    assert not (await editor.run("planbound.install", editor.uri(PLAN)))["done"]
    await lens(editor, "Not installed: this project has other.plan")
    editor.client.on_confirm = lambda: True
    await editor.run("planbound.install", editor.uri(PLAN))
    await lens(editor, ENFORCED)
    editor.write(PLAN, "alow read:a\n")
    assert (await click(editor, "Saved with errors: new sessions are blocked"))["state"] == "broken"


def test_with_no_agent_set_up_the_person_names_one(serve, tmp_path):
    (tmp_path / "a.plan").write_text("allow read:a\n")
    server = serve("import os; os.environ['PATH'] = ''", capabilities={})
    server.ask(1, "workspace/executeCommand", {"command": "planbound.install", "arguments": [server.uri]})
    server.send(id=server.wait_for(method="window/showMessageRequest")["id"], result={"title": "Claude Code"})
    assert "enforced on tool calls in Claude Code" in server.wait_for(method="window/showMessage")["params"]["message"]
    assert (tmp_path / ".claude/settings.local.json").exists()


async def test_asked_once_then_one_line_and_never_again(editor, agent):
    await editor.open(PLAN, "plan app\nallow write-tree:docs  calls 5\n")
    assert agent.shell("touch docs/a") == "allow"
    says_yes(agent, "touch src/a", "a")
    await asked(editor, "the agent had to ask about `write:src/a`: you said yes")
    report = await click(editor, "Running: 2 calls, 1 asked")
    assert (report["log"], report["traces"][0]["calls"]) == (str(agent.log), 2)
    assert await hints(editor) == ["1: 4 calls left"]
    actions = await editor.actions(PLAN, "plan")
    assert list(actions) == ["Allow `write-tree:src` (you said yes)", "Allow only `write:src/a` (you said yes)"]
    assert not any(action.is_preferred for action in actions.values())

    await editor.fix(PLAN, "plan", "Allow `write-tree:src` (you said yes)")
    await lens(editor, "Save and apply to the running agent")
    assert (questions(editor), await hints(editor)) == ([], ["1: 4 calls left", "2: not in this run yet"])
    editor.write(PLAN, editor.texts[PLAN])
    editor.client.on_confirm = lambda: False
    assert not (await click(editor, APPLY))["done"]
    assert "write-tree:src" in editor.client.confirmations[0]
    assert agent.shell("touch src/b") == "ask"

    editor.client.on_confirm = lambda: True
    assert (await click(editor, APPLY))["done"]
    assert APPLY not in await editor.lenses(PLAN)
    assert await hints(editor) == ["1: 4 calls left"]
    assert agent.shell("touch src/c") == "allow"
    agent.tell("SessionEnd")
    await lens(editor, "Last run: 4 calls, 2 asked")
    assert agent.findings() == []


async def test_only_the_version_that_was_shown_is_applied(editor, agent):
    await editor.open(PLAN, "allow read:a\n")
    agent.read("a")
    agent.under("allow read:a", "allow read:b")
    editor.client.on_confirm = lambda: agent.under("allow read:a", "allow read:b", "allow read:c") or True
    await click(editor, APPLY)
    assert (agent.read("b"), agent.read("c")) == ("allow", "ask")


async def test_a_no_is_seen_before_the_hook_learns_it_and_offers_a_deny_first(editor, agent):
    await editor.open(PLAN, "plan app\n")
    assert agent.shell("touch src/a", tool_use_id="a") == "ask"
    await asked(editor, "no answer yet")
    log = agent.log.read_bytes()
    agent.refuse("a")
    await asked(editor, "you said no")
    assert agent.log.read_bytes() == log
    first = next(iter(await editor.actions(PLAN, "plan")))
    assert first == "Deny `write:src/a` (you said no)"
    await editor.fix(PLAN, "plan", first)
    editor.write(PLAN, editor.texts[PLAN])
    assert (questions(editor), agent.shell("touch src/a")) == ([], "deny")


async def test_a_raised_limit_leaves_room_after_all_that_was_spent(editor, agent):
    await editor.open(PLAN, "plan app\nallow write-tree:src  calls 1\n")
    agent.shell("touch src/a")
    for number in range(12):
        says_yes(agent, "touch src/a", str(number))
    await asked(editor, "(12 calls): you said yes; `write-tree:src calls 1` has too little left")
    [title] = [title for title in await editor.actions(PLAN, "allow") if "you said" in title]
    await editor.fix(PLAN, "allow", title)
    await save_and_apply(editor)
    assert agent.shell("touch src/a") == "allow"


async def test_a_limit_from_a_used_file_is_raised_by_one_line_beside_it(editor, agent):
    agent.write("shared.plan", "allow write-tree:src  calls 1\n")
    await editor.open(PLAN, 'plan app\nuse "shared.plan"\n')
    agent.shell("touch src/a")
    for number in range(12):
        says_yes(agent, "touch src/a", str(number))
    await asked(editor, "(12 calls): you said yes")
    await editor.fix(PLAN, "use", next(title for title in await editor.actions(PLAN, "use") if "you said" in title))
    assert editor.texts[PLAN].count("allow") == 1
    await save_and_apply(editor)
    assert agent.shell("touch src/a") == "allow"


async def test_a_line_stays_inside_the_ceiling_and_a_delegates_parent(editor, agent):
    agent.write("team.plan", "allow write-tree:src/ui  calls 9\nallow read-tree:docs\n")
    await editor.open(PLAN, 'within "team.plan"\ndelegate helper {\n}\n')
    assert agent.shell("touch elsewhere/a") == "deny"
    says_yes(agent, "touch src/ui/a", "a")
    says_yes(agent, "cat docs/a", "b", agent_type="helper", agent_id="1")
    await asked(editor, "`read:docs/a`: you said yes")
    assert len(questions(editor)) == 2
    for anchor in ("within", "delegate"):
        await editor.fix(PLAN, anchor, next(title for title in await editor.actions(PLAN, anchor) if "yes" in title))
    assert "calls 9" in editor.texts[PLAN]
    assert not [each for each in editor.diagnostics(PLAN) if each.severity == types.DiagnosticSeverity.Error]
    await save_and_apply(editor)
    assert agent.shell("touch src/ui/a") == agent.shell("cat docs/a", agent_type="helper", agent_id="1") == "allow"


async def test_no_line_is_offered_where_none_would_end_the_question(editor, agent):
    await editor.open(PLAN, "plan app\nask write:wanted\n")
    for command in ("touch wanted", 'touch src/a; eval "$X"', "frobnicate --password=hunter2hunter2"):
        assert agent.shell(command) == "ask"
    assert agent.shell("planbound apply --yes") == "deny"
    await lens(editor, "3 asked, 1 denied")
    assert not [message for message in questions(editor) if "planbound" in message]
    assert not [title for title in await editor.actions(PLAN, "plan") if "src" in title or "password" in title]
    page = (await editor.run("planbound.doctor", editor.uri(PLAN)))["markdown"]
    assert "needs a person's yes" in page
    assert "hunter2" not in page + "".join(questions(editor))


async def test_a_run_is_watched_while_the_hook_holds_its_log_and_a_damaged_one_is_named(editor, agent):
    agent.under("allow read:a")
    agent.read("a")
    with open(f"{agent.log}.journal") as journal, open(agent.log, "a") as log:
        fcntl.flock(journal, fcntl.LOCK_EX)
        print('{"half', end="", file=log, flush=True)
        await editor.open(PLAN, "allow read:a\n")
        await lens(editor, "Running: 1 call, 0 asked")
        print(file=log, flush=True)
        assert "is damaged" in (await click(editor, "A run's log cannot be read"))["markdown"]


def test_any_editor_is_asked_with_a_message_before_an_apply(serve, agent):
    agent.under("allow read:a")
    agent.read("a")
    agent.under("allow read:a", "allow read:b")
    server = serve(capabilities={})
    for answer, verdict in ((None, "ask"), ({"title": "Cancel"}, "ask"), ({"title": "Apply"}, "allow")):
        server.ask(1, "workspace/executeCommand", {"command": "planbound.apply", "arguments": [agent.plan.as_uri()]})
        question = server.wait_for(method="window/showMessageRequest")
        assert "read:b" in question["params"]["message"]
        server.send(id=question["id"], result=answer)
        server.wait_for(id=1)
        assert agent.read("b") == verdict


def test_the_first_diagnostics_wait_for_none_of_this(serve):
    server = serve(
        "import sys, planbound.lsp.session as session\n"
        "session.capped = lambda _: [name for name in sys.modules if name.startswith('planbound.')]"
    )
    loaded = server.open("allow read:a\n")
    assert "planbound.analysis.lint" in loaded
    assert not [name for name in loaded if name.startswith(("planbound.guard", "planbound.lsp.enforcement"))]
    assert not {"planbound.lsp.live_plan", "planbound.analysis.editor.questions"} & {*loaded}
