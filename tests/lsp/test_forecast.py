"""The forecast from the project's recent runs: its lens, hints, hover, completion and requests."""

import asyncio

import pytest
from lsprotocol import types
from pygls.exceptions import JsonRpcException

from tests.forecast.project import Project
from tests.lsp.driver import PATIENCE
from tests.support import commit_all

PLAN = "allow read-tree:.\nallow net:example.com,GET\nask command:publish,git\n"


@pytest.fixture
def project(tmp_path, home):
    made = Project(tmp_path, home)
    made.record("make test", "cat a", "git push origin main", ("mcp__shop__refund", {"amount": 3}))
    made.record("make test", "cat b", "cat c", "git push origin main")
    return made


async def lens(editor, title):
    async with asyncio.timeout(PATIENCE):
        while title not in (lenses := await editor.lenses("agent.plan")):
            await asyncio.sleep(0.05)
    return lenses[title]


async def ask(editor, method, **params):
    return await editor.client.protocol.send_request_async(
        f"planbound/{method}", {"uri": editor.uri("agent.plan"), **params}
    )


async def hints(editor):
    where = types.Range(types.Position(0, 0), types.Position(99, 0))
    found = await editor.client.text_document_inlay_hint_async(types.InlayHintParams(editor.id("agent.plan"), where))
    return {hint.position.line: hint.label for hint in found}


async def test_the_lens_and_hints_follow_unsaved_edits_and_new_runs(project, editor):
    await editor.open("agent.plan", PLAN)
    await lens(editor, "2 recent runs: 5 questions (62%)")
    assert await hints(editor) == {0: "3 calls in 2 runs", 1: "unused in 2 recent runs", 2: "2 questions"}
    assert editor.codes("agent.plan") == []

    await editor.replace("agent.plan", "ask command", "deny command")
    await lens(editor, "2 recent runs: 3 questions (38%), 2 denied")
    await editor.replace("agent.plan", "deny command", "den command")
    await lens(editor, "2 recent runs: 3 questions (38%), 2 denied, before the error")
    await editor.replace("agent.plan", "den command", "allow command")
    project.record("cat d", "cat e")
    await lens(editor, "3 recent runs: 3 questions (30%)")


async def test_the_hover_says_what_a_changed_line_does(project, editor):
    editor.write("agent.plan", PLAN)
    commit_all(project.folder)
    await editor.open("agent.plan", PLAN)
    await editor.replace("agent.plan", "ask command", "allow command")
    await lens(editor, "2 recent runs: 3 questions (38%)")

    async def hover(text):
        async with asyncio.timeout(PATIENCE):
            while "recent runs" not in (said := await editor.hover("agent.plan", text)):
                pass
        return said

    said = await hover("command:publish")
    assert "**2 fewer questions**" in said and "Now runs unasked, for example: `git push origin main` (twice)" in said
    assert "Without this line: **3 more questions**" in await hover("read-tree")


async def test_completion_offers_the_tools_and_arguments_of_recent_runs(project, editor):
    await editor.open("agent.plan", PLAN + "allow tool:mcp__s\nallow tool:mcp__shop__refund,\n")
    async with asyncio.timeout(PATIENCE):
        for position, wanted in ((types.Position(3, 17), "mcp__shop__refund"), (types.Position(4, 29), "amount")):
            params, labels = types.CompletionParams(editor.id("agent.plan"), position), ""
            while wanted not in labels:
                labels = " ".join(
                    each.label for each in (await editor.client.text_document_completion_async(params)).items
                )


async def test_a_fix_is_applied_only_to_the_text_that_it_was_measured_on(project, start):
    editor = await start(showsResults=True)
    await editor.open("agent.plan", PLAN)
    await lens(editor, "2 recent runs: 5 questions (62%)")
    found = await ask(editor, "forecast")
    assert (found.status, found.asked, found.best_fixes.saves, found.can_undo) == ("ready", 5, 2, False)

    assert await ask(editor, "forecastAction", action="fix", overview=found.id)
    await editor.apply("agent.plan", editor.edits_in(editor.client.applied.pop())["agent.plan"])
    await lens(editor, "2 recent runs: 3 questions (38%)")
    with pytest.raises(JsonRpcException):
        await ask(editor, "forecastAction", action="fix", overview=found.id)

    assert await ask(editor, "forecastAction", action="undo")
    await editor.apply("agent.plan", editor.edits_in(editor.client.applied.pop())["agent.plan"])
    assert editor.texts["agent.plan"] == PLAN


async def test_an_editor_without_the_page_gets_a_message(project, editor):
    await editor.open("agent.plan", PLAN)
    command = (await lens(editor, "2 recent runs: 5 questions (62%)")).command
    await editor.run(command.command, *command.arguments)
    assert "`allow command:run,make,test` saves 2" in editor.client.messages[-1].message


async def test_a_cancelled_forecast_waits_for_a_click(tmp_path, home, start):
    project = Project(tmp_path, home)
    for _ in range(10):
        project.record(*(f"cat src/{number}" for number in range(300)))
    editor = await start(showsResults=True)
    await editor.open("agent.plan", PLAN)
    await editor.until(lambda: "forecastChanged" in dict(editor.client.news))
    await ask(editor, "forecastAction", action="cancel")
    command = (await lens(editor, "No forecast (cancelled): try again")).command
    await editor.run(command.command, *command.arguments)
    await lens(editor, "10 recent runs: no questions")


async def test_a_project_without_runs_has_no_lens(editor):
    await editor.open("agent.plan", PLAN)
    async with asyncio.timeout(PATIENCE):
        while (await ask(editor, "forecast")).status != "no-runs":
            pass
    assert not any("recent" in title for title in await editor.lenses("agent.plan"))
