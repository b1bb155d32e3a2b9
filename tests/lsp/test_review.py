"""Approval and fixes, as the editor gets them."""

from tests.support import commit_all


async def test_a_new_plan_and_a_renamed_one_need_approval(editor):
    editor.write("old.plan", "allow exec:make\ndeny read:a\n")
    commit_all(editor.folder)
    (editor.folder / "old.plan").unlink()
    await editor.open("renamed.plan", "allow exec:make\ndeny read:a\n")
    assert editor.codes("renamed.plan") == []
    await editor.replace("renamed.plan", "exec:", "exec-prefix:")
    assert "is not inside `exec:make`" in editor.diagnostics("renamed.plan")[0].message
    await editor.open("new.plan", "allow tool:x\nallow tool:y\n")
    assert "the plan is new" in editor.diagnostics("new.plan")[0].message
    assert "2 changes need approval" in await editor.lenses("new.plan")
    assert (await editor.run("planbound.showDiff", editor.uri("new.plan")))["markdown"].startswith(
        "**This plan is new**"
    )


async def test_a_failure_of_git_is_shown_until_it_is_mended(editor):
    editor.write("a.plan", "allow exec:make\n")
    commit_all(editor.folder)
    config = (editor.folder / ".git/config").read_text()
    editor.write(".git/config", "[core\n")
    await editor.open("a.plan", "allow exec:make\n")
    assert "bad config line 1" in editor.diagnostics("a.plan")[0].message
    assert "Cannot be compared with its baseline" in await editor.lenses("a.plan")
    editor.write(".git/config", config)
    await editor.until(lambda: editor.codes("a.plan") == [])


async def test_a_ceiling_keeps_what_an_unsaved_plan_under_it_needs(editor):
    editor.write("run.effects", "read:a\n")
    await editor.open("task.plan", 'within "team.plan"\n')
    await editor.open("team.plan", 'allow read:a\nallow read:b\ntrace "run.effects"\n')
    assert not (await editor.actions("team.plan", "read:b"))["Remove this unused grant"].is_preferred
    await editor.replace("task.plan", "\n", "\nallow read:b\n")
    assert await editor.actions("team.plan", "read:b") == {}
