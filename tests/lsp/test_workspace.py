"""What the editor shows stays true as files change around it."""

import os
import subprocess

from lsprotocol import types

from tests.support import commit_all, shell_transcript

UNDER = 'within "team.plan"\nallow exec:make\n'


async def test_an_unsaved_ceiling_updates_the_plans_under_it_until_it_is_closed(editor):
    await editor.open("team.plan", "allow exec:make\n")
    await editor.open("a.plan", UNDER)
    await editor.open("a.effects", 'against "a.plan"\nexec:make\n')
    editor.client.refreshes.clear()
    await editor.replace("team.plan", "make", "cargo")
    assert (editor.codes("a.plan"), editor.codes("a.effects")) == (["exceeds-ceiling"], ["unresolved-reference"])
    assert set(editor.client.refreshes) == {"lenses", "hints"}
    editor.close("team.plan")
    await editor.until(lambda: editor.codes("a.plan") == editor.codes("a.effects") == [])


async def test_a_ceiling_that_appears_changes_and_is_renamed_on_disk(editor):
    await editor.open("a.plan", UNDER)
    assert "team.plan: no such file" in editor.diagnostics("a.plan")[0].message
    editor.write("team.plan", "allow exec:cargo\n")
    await editor.until(lambda: editor.codes("a.plan") == ["exceeds-ceiling"])
    editor.write("team.plan", "allow exec:make\n")
    await editor.until(lambda: editor.codes("a.plan") == [])
    (editor.folder / "team.plan").rename(editor.folder / "other.plan")
    await editor.until(lambda: editor.codes("a.plan") == ["unresolved-reference"])


async def test_a_trace_that_appears_grows_and_goes(editor):
    await editor.open("a.plan", 'allow exec:make\ntrace "runs/*.jsonl"\n')
    assert [each.severity for each in editor.diagnostics("a.plan")] == [types.DiagnosticSeverity.Error]
    start, rest = shell_transcript("make"), shell_transcript("cargo publish", first=1)
    editor.write("runs/1.jsonl", start + rest[:60])
    await editor.until(
        lambda: editor.codes("a.plan") == ["trace-failed"] and editor.codes("runs/1.jsonl") == ["unproven"]
    )
    editor.write("runs/1.jsonl", start + rest)
    await editor.until(lambda: editor.codes("runs/1.jsonl") == ["not-permitted"])
    assert editor.codes("a.plan") == ["trace-failed"]
    (editor.folder / "runs/1.jsonl").unlink()
    await editor.until(lambda: editor.codes("a.plan") == ["unresolved-reference"] and not editor.codes("runs/1.jsonl"))


async def test_an_unreadable_trace_is_named_with_its_cause(editor):
    editor.write("run.jsonl", shell_transcript("make").encode("utf-16"))
    await editor.open("a.plan", 'allow exec:make\ntrace "run.jsonl"\n')
    [found] = editor.diagnostics("a.plan")
    assert found.severity == types.DiagnosticSeverity.Error
    assert "run.jsonl" in found.message and "UTF-8" in found.message


async def test_an_unsaved_effect_file_counts_as_a_trace(editor):
    await editor.open("t.effects", "exec:make\n")
    await editor.open("a.plan", 'allow exec:make\ntrace "t.effects"\n')
    await editor.replace("t.effects", "exec:make\n", "exec:make\nexec:cargo\n")
    await editor.until(lambda: editor.codes("a.plan") == ["trace-failed"] and editor.codes("t.effects"))
    assert editor.codes("t.effects") == ["effect-not-permitted"]


async def test_problems_go_when_a_file_is_closed_or_deleted(editor):
    editor.write("run.jsonl", shell_transcript("cargo build"))
    for name in ("a.plan", "b.plan"):
        await editor.open(name, 'trace "run.jsonl"\n')
    editor.close("a.plan")
    await editor.until(lambda: editor.codes("a.plan") == [] and editor.codes("run.jsonl") == ["not-permitted"])
    (editor.folder / "b.plan").unlink()
    editor.client.workspace_did_delete_files(types.DeleteFilesParams([types.FileDelete(editor.uri("b.plan"))]))
    await editor.until(lambda: editor.codes("b.plan") == editor.codes("run.jsonl") == [])


async def test_the_baseline_follows_git_and_the_setting(editor):
    editor.write("a.plan", "allow exec:make\n")
    commit_all(editor.folder)
    subprocess.run(["git", "-C", editor.folder, "tag", "v1"], check=True)
    await editor.open("a.plan", "allow exec-prefix:make\n")
    assert editor.codes("a.plan") == ["needs-approval"]
    commit_all(editor.folder)
    await editor.until(lambda: editor.codes("a.plan") == [])
    for ref, codes in (("v1", ["needs-approval"]), ("nowhere", ["needs-approval"])):
        settings = types.DidChangeConfigurationParams({"planbound": {"baseline": ref}})
        editor.client.workspace_did_change_configuration(settings)
        await editor.settle("a.plan")
        assert editor.codes("a.plan") == codes
    assert "no commit `nowhere`" in editor.client.messages[-1].message


async def test_each_folder_has_its_own_baseline_or_none(editor):
    for folder, text in (("one", "allow exec:make\n"), ("two", "allow exec-prefix:make\n")):
        editor.write(f"{folder}/a.plan", text)
        commit_all(editor.folder / folder)
    names = [f"{folder}/a.plan" for folder in ("one", "two", "no-git")]
    for name in names:
        await editor.open(name, "allow exec-prefix:make\n")
    assert [editor.codes(name) for name in names] == [["needs-approval"], [], []]


async def test_untitled_buffers(editor):
    editor.write("team.plan", "allow exec:cargo\n")
    await editor.open("untitled:Untitled-1", UNDER)
    assert "has not been saved yet" in editor.diagnostics("untitled:Untitled-1")[0].message
    await editor.replace("untitled:Untitled-1", "team.plan", str(editor.folder / "team.plan"))
    assert editor.codes("untitled:Untitled-1") == ["exceeds-ceiling"]
    await editor.open("untitled:Untitled-2", "read:a  cost x\n", "planbound-effects")
    assert editor.codes("untitled:Untitled-2") == ["invalid-budget"]


async def test_very_large_traces_wait_for_a_click(editor):
    editor.write("run.jsonl", shell_transcript("make") + (" " * 1023 + "\n") * 66_000)
    await editor.open("a.plan", 'allow exec:make\ntrace "run.jsonl"\n')
    lens = (await editor.lenses("a.plan"))["Check this trace (67 MB in all)"]
    assert (await editor.run(lens.command.command, *lens.command.arguments))["status"] == "passed"
    await editor.settle("a.plan")
    assert "Passed (1 call)" in await editor.lenses("a.plan")


async def test_a_pipe_as_ceiling_or_trace_does_not_block(editor):
    os.mkfifo(editor.folder / "team.plan")
    await editor.open("a.plan", UNDER)
    assert "not a regular file" in editor.diagnostics("a.plan")[0].message
    await editor.open("b.plan", 'trace "team.plan"\n')
    assert editor.codes("b.plan") == ["unresolved-reference"]
