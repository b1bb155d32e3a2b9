"""What the editor does past its limits on work that nobody asked for."""

import asyncio
import os

from planbound.base import limits
from tests.forecast.project import Project
from tests.lsp.driver import PATIENCE
from tests.support import shell_transcript, write_files

CHECKED = 'allow exec:make\ntrace "{}.jsonl"\n'


async def test_a_closed_plans_large_traces_are_checked_when_it_is_opened(start, tmp_path):
    failing, blanks = shell_transcript("make", "cargo"), (" " * 1023 + "\n") * (limits.CLOSED_PLAN_TRACE_BYTES // 1024)
    write_files(tmp_path, {"large.jsonl": failing + blanks, "small.jsonl": failing})
    write_files(tmp_path, {f"{name}.plan": CHECKED.format(name) for name in ("large", "small")})
    editor = await start(workspace=True)
    await editor.until(lambda: editor.codes("small.plan") == ["trace-failed"])
    assert editor.codes("large.plan") == []
    await editor.open("large.plan", CHECKED.format("large"))
    await editor.until(lambda: "trace-failed" in editor.codes("large.plan"))


async def test_too_many_files_get_a_message_and_the_rest_are_read_when_opened(start, tmp_path):
    write_files(tmp_path, {f"{number}.plan": "allow exec:make\n" for number in range(limits.WORKSPACE_FILES)})
    write_files(tmp_path, {"last.plan": "allow nonsense\n"})
    editor = await start(workspace=True)
    await editor.until(lambda: editor.client.messages)
    assert [each.message for each in editor.client.messages] == [
        "The workspace has over 2,000 plans and effect files. The rest are read when open."
    ]
    await editor.open("last.plan", "allow nonsense\n")
    assert len(editor.codes("last.plan")) == 1


async def test_the_forecast_names_a_run_that_is_too_large(editor, tmp_path, home):
    project = Project(tmp_path, home)
    os.truncate(large := project.record("make"), limits.RECENT_RUN_BYTES + 1)  # Sparse, so it takes no room.
    project.record("cat a")
    await editor.open("agent.plan", "allow read-tree:.\n")
    async with asyncio.timeout(PATIENCE):
        while "1 recent run: no questions, 1 unread" not in await editor.lenses("agent.plan"):
            await asyncio.sleep(0.05)
    found = await editor.client.protocol.send_request_async("planbound/forecast", {"uri": editor.uri("agent.plan")})
    assert f"{large} is past the editor" in str(found)
