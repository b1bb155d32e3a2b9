"""The workspace's closed files: their problems, renaming across them, and following them as they move."""

from lsprotocol import types

from tests.support import commit_all, shell_transcript

UNDER = 'within "team.plan"\nallow exec:make\n'


async def test_closed_plans_have_problems_that_follow_their_ceilings_and_traces(start, tmp_path):
    for name, text in {
        "team.plan": "allow exec:cargo\n",
        "a.plan": UNDER,
        "b.plan": 'allow exec:make\ntrace "run.jsonl"\n',
        "run.jsonl": shell_transcript("make", "cargo build"),
        "sqitch.plan": "%syntax-version=1.0.0\n%project=app\n",
        "ignored.plan": "nonsense\n",
        ".gitignore": "ignored.plan\n",
    }.items():
        (tmp_path / name).write_text(text)
    commit_all(tmp_path)
    editor = await start(workspace=True)
    await editor.until(
        lambda: (editor.codes("a.plan"), editor.codes("b.plan")) == (["exceeds-ceiling"], ["trace-failed"])
    )
    assert editor.codes("sqitch.plan") == editor.codes("ignored.plan") == editor.codes("run.jsonl") == []

    await editor.open("team.plan", "allow exec:make\n", saved=False)
    await editor.until(lambda: "exceeds-ceiling" not in editor.codes("a.plan"))
    editor.close("team.plan")
    editor.write("run.jsonl", shell_transcript("make"))
    await editor.until(lambda: (editor.codes("a.plan"), editor.codes("b.plan")) == (["exceeds-ceiling"], []))

    await editor.open("a.plan", UNDER)
    editor.close("a.plan")
    await editor.open("b.plan", (tmp_path / "b.plan").read_text())
    assert editor.codes("a.plan") == ["exceeds-ceiling"]
    (tmp_path / "a.plan").unlink()
    await editor.until(lambda: editor.codes("a.plan") == [])


async def test_a_closed_plan_that_was_checked_is_followed_outside_any_workspace(start):
    editor = await start(showsResults=True)
    editor.write("run.jsonl", shell_transcript("make"))
    await editor.open("a.plan", 'allow exec:make\ntrace "run.jsonl"\n')
    await editor.run("planbound.checkTraces", editor.uri("a.plan"))
    editor.close("a.plan")
    for commands in (("make", "make"), ("make", "make", "cargo build")):
        editor.client.news.clear()
        editor.write("run.jsonl", shell_transcript(*commands))
        await editor.until(lambda: ("resultsChanged", editor.uri("a.plan")) in editor.client.news)
    assert editor.codes("a.plan") == []


async def test_renaming_and_moving_edit_open_files_by_version_and_closed_ones_as_saved(start):
    editor = await start(workspace=True)
    editor.write("t.effects", 'against "a.plan"\nexec:"😀"  as old\n')
    await editor.open("a.plan", "delegate x {\n}\n")
    await editor.replace("a.plan", "x", "old")
    asked = editor.id("a.plan"), editor.at("a.plan", "old")
    assert (
        await editor.client.text_document_prepare_rename_async(types.PrepareRenameParams(*asked))
    ).placeholder == "old"
    edits = editor.edits_in(await editor.client.text_document_rename_async(types.RenameParams(*asked, "new")))
    assert {name: [(edit.range.start, edit.new_text) for edit in each] for name, each in edits.items()} == {
        "a.plan": [(types.Position(0, 9), "new")],
        "t.effects": [(types.Position(1, 14), "new")],
    }
    move = types.RenameFilesParams([types.FileRename(editor.uri("a.plan"), editor.uri("plans/b.plan"))])
    edits = editor.edits_in(await editor.client.workspace_will_rename_files_async(move))
    assert [(name, edit.new_text) for name, [edit] in edits.items()] == [("t.effects", '"plans/b.plan"')]


async def test_semantic_tokens_count_in_the_clients_units(editor):
    await editor.open("a.plan", "\nallow read:😀  calls 5\n")
    found = await editor.client.text_document_semantic_tokens_full_async(
        types.SemanticTokensParams(editor.id("a.plan"))
    )
    assert list(found.data) == [1, 0, 5, 0, 0, 0, 6, 4, 1, 0, 0, 9, 5, 0, 0, 0, 6, 1, 5, 0]


async def test_a_check_that_finds_nothing_new_does_not_ask_for_another(start):
    editor = await start(showsResults=True)
    await editor.open("a.plan", "allow exec:make\n")
    editor.client.news.clear()
    await editor.run("planbound.checkTraces", editor.uri("a.plan"))
    await editor.settle("a.plan")
    assert editor.client.news == []


async def test_a_fix_spares_what_a_plan_in_another_folder_needs(start):
    editor = await start(workspace=True)
    editor.write("one/run.jsonl", shell_transcript("make"))
    await editor.open("one/team.plan", 'allow exec:make\nallow exec:cargo\ntrace "run.jsonl"\n')
    assert "Remove this unused grant" in await editor.actions("one/team.plan", "exec:cargo")
    await editor.open("two/a.plan", 'within "../one/team.plan"\nallow exec:cargo\n')
    assert "Remove this unused grant" not in await editor.actions("one/team.plan", "exec:cargo")
