"""The main job over the protocol: diagnostics as you type, hovers, lenses, fixes."""

import json

import pytest
from lsprotocol import types
from pygls.exceptions import JsonRpcException

from planbound.cli.main import main
from tests.support import commit_all, shared, shell_transcript

CEILING = "allow read-tree:.\nallow write-tree:src  calls 100\nallow exec-prefix:make\n"
UNDER = 'within "team.plan"\nallow write-tree:src  calls 60\n'


async def test_a_limit_past_the_ceiling_is_marked_explained_and_fixed(editor):
    editor.write("team.plan", CEILING)
    await editor.open("a.plan", UNDER)
    assert editor.codes("a.plan") == []
    await editor.replace("a.plan", "60", "160")
    [found] = editor.diagnostics("a.plan")
    assert (found.code, found.severity) == ("exceeds-ceiling", types.DiagnosticSeverity.Error)
    assert (found.range.start, found.range.end) == (types.Position(1, 22), types.Position(1, 31))
    assert found.related_information[0].location.uri == editor.uri("team.plan")
    assert found.code_description.href.endswith("/docs/rules.md#exceeds-ceiling")
    hover = await editor.hover("a.plan", "write-tree")
    assert "| ceiling (`team.plan:2`) | `write-tree:src` | 100 | **60 more calls** |" in hover
    await editor.fix("a.plan", "calls", "Lower to `calls 100`")
    assert editor.codes("a.plan") == []


async def test_a_real_transcript_goes_green_as_the_plan_is_corrected_unsaved(editor):
    trace = shared("traces/claude-code/v1.0.53-multiedit.jsonl")
    text = f'allow read-tree:.\nallow write-tree:.  calls 2\nallow net:pypi.org,GET\ntrace "{trace}"\n'
    await editor.open("a.plan", text)
    result = await editor.run("planbound.checkTraces", editor.uri("a.plan"))
    [run] = result["traces"]
    assert (run["status"], run["calls"]) == ("failed", 26)
    refused = {
        (each["reason"], each["effect"].split(":")[0]) for each in run["findings"] if each["severity"] == "error"
    }
    assert {("CallBudgetExhausted", "write"), ("NoMatchingGrant", "exec")} <= refused
    assert {"unused-grant", "trace-failed"} <= set(editor.codes("a.plan"))
    assert "not-permitted" in editor.codes(trace.as_uri())
    await editor.fix("a.plan", "allow net", "Remove this unused grant")
    title = next(title for title in await editor.actions("a.plan", "trace ") if title.startswith("Allow all"))
    await editor.fix("a.plan", "trace ", title)
    assert "Passed (26 calls)" in await editor.lenses("a.plan")
    assert not {"unused-grant", "trace-failed"} & set(editor.codes("a.plan"))
    assert editor.codes(trace.as_uri()) == []
    assert (editor.folder / "a.plan").read_text() == text


async def test_the_lens_returns_the_json_of_the_command_line(editor, capsys, monkeypatch):
    editor.write("good.jsonl", shell_transcript("make"))
    editor.write("bad.jsonl", shell_transcript("make", "curl https://x.example"))
    await editor.open("a.plan", 'allow exec:make\ntrace "good.jsonl"\ntrace "bad.jsonl"\n')
    lenses = await editor.lenses("a.plan")
    assert list(lenses) == [
        "Not enforced: turn on",
        "Check 2 traces: 1 passed, 1 failed",
        "Passed (1 call)",
        "Failed: 1 not permitted (2 calls)",
    ]
    _, *checks = lenses.values()
    whole, _, one = [await editor.run(each.command.command, *each.command.arguments) for each in checks]
    monkeypatch.chdir("/")
    assert main(["trace", str(editor.folder / "a.plan"), "--format", "json"]) == 1
    assert whole == json.loads(capsys.readouterr().out)
    assert [run["path"] for run in one["traces"]] == [str(editor.folder / "bad.jsonl")]
    assert editor.client.messages[-1].message == "Failed: 1 not permitted (2 calls)"
    [finding] = editor.diagnostics("bad.jsonl")
    assert (finding.code, finding.range.start.line) == ("not-permitted", 2)


async def test_a_plan_with_an_error_decides_nothing_and_the_lens_says_why(editor):
    editor.write("run.jsonl", shell_transcript("make"))
    await editor.open("a.plan", 'allow exec:make\ndeny exec:make\ntrace "run.jsonl"\n')
    assert "trace-failed" in editor.codes("a.plan")
    await editor.replace("a.plan", "deny", "dny")
    assert list(await editor.lenses("a.plan")) == [
        "Not enforced: turn on",
        "Not checked: line 2 has an error",
        "Not checked: line 2 has an error. Before that: Failed: 1 not permitted (1 call)",
    ]
    assert (editor.codes("a.plan"), editor.codes("run.jsonl")) == (["syntax"], [])
    result = await editor.run("planbound.checkTraces", editor.uri("a.plan"))
    assert (result["status"], result["traces"]) == ("error", [])
    assert "did you mean `deny`" in result["message"]


async def test_changes_that_need_approval_have_a_lens_and_a_diff(editor):
    editor.write("a.plan", "plan a\nallow write-tree:src/parser  calls 40\ndeny  write:src/keys.py\n")
    commit_all(editor.folder)
    await editor.open("a.plan", "plan a\nallow write-tree:src  calls 60\n")
    assert editor.codes("a.plan") == ["needs-approval", "needs-approval"]
    lens = (await editor.lenses("a.plan"))["2 changes need approval"]
    result = await editor.run(lens.command.command, *lens.command.arguments)
    assert result["requires_approval"] and "`deny write:src/keys.py`" in result["markdown"]
    hover = await editor.hover("a.plan", "write-tree")
    assert "| approved (`HEAD`) | `write-tree:src/parser` | 40 | **wider scope, 20 more calls** |" in hover
    assert "Newly allowed, for example: `write:src/a`" in hover


async def test_the_first_lens_adds_a_trace_line(editor):
    await editor.open("a.plan", "allow exec:make\r\n")
    lens = (await editor.lenses("a.plan"))["Check a trace..."]
    assert await editor.run(lens.command.command, *lens.command.arguments, str(editor.folder / "runs" / "a b.jsonl"))
    await editor.apply("a.plan", editor.edits_in(editor.client.applied[0])["a.plan"])
    assert editor.texts["a.plan"] == 'allow exec:make\r\n\r\ntrace "runs/a b.jsonl"\r\n'


async def test_tightening_and_fix_all_only_narrow(editor):
    editor.write("run.jsonl", shell_transcript("git log -3", "git log -p"))
    await editor.open("a.plan", 'allow exec-prefix:git\nallow exec:make\nalso\ntrace "run.jsonl"\n')
    assert await editor.actions("a.plan", "allow", ["source.fixAll"]) == {}
    await editor.replace("a.plan", "also\n", "")
    assert await editor.actions("a.plan", "allow", ["source.fixAll"]) == {}  # What rests on runs is unsafe.
    await editor.fix("a.plan", "allow", "Tighten to the traces: the whole plan")
    assert editor.texts["a.plan"] == 'allow command:read,git\ntrace "run.jsonl"\n'
    assert editor.codes("a.plan") == []


async def test_an_effect_file_is_a_live_test_and_compiles_into_a_plan(editor):
    editor.write("p.plan", "allow exec:make  calls 2\n")
    await editor.open("t.effects", 'against "p.plan"\nexec:make  repeat 3\nread:a  expect deny\n')
    assert editor.codes("t.effects") == ["effect-not-permitted"]
    everything = types.Range(types.Position(0, 0), types.Position(9, 0))
    hints = await editor.client.text_document_inlay_hint_async(
        types.InlayHintParams(editor.id("t.effects"), everything)
    )
    assert [hint.label for hint in hints] == ["✗ deny after 2 allowed", "✓ deny"]
    assert "| CallBudgetAvailable | `exec:make` | **Fail** | 0 calls left |" in await editor.hover("t.effects", "exec")
    action = (await editor.actions("t.effects", "exec"))["Compile into a least plan, `t.plan`"]
    created, written = action.edit.document_changes
    assert created.uri == written.text_document.uri == editor.uri("t.plan")
    editor.write("t.plan", written.edits[0].new_text)
    await editor.replace("t.effects", "p.plan", "t.plan")
    assert editor.codes("t.effects") == []


async def test_navigation(editor):
    editor.write("team.plan", CEILING)
    editor.write("run.jsonl", shell_transcript("make", "make all"))
    text = 'within "team.plan"\nallow exec-prefix:make\ndelegate d {\n  allow exec:make\n}\ntrace "run.jsonl"\n'
    await editor.open("a.plan", text)
    client, document, grant = editor.client, editor.id("a.plan"), editor.at("a.plan", "exec-prefix")

    def places(locations):
        return [(location.uri.rpartition("/")[2], location.range.start.line) for location in locations]

    assert places(await client.text_document_definition_async(types.DefinitionParams(document, grant))) == [
        ("team.plan", 2)
    ]
    context = types.ReferenceContext(False)
    found = await client.text_document_references_async(types.ReferenceParams(context, document, grant))
    assert places(found) == [("a.plan", 3), ("run.jsonl", 0), ("run.jsonl", 2)]
    links = await client.text_document_document_link_async(types.DocumentLinkParams(document))
    assert [link.target for link in links] == [editor.uri("team.plan"), editor.uri("run.jsonl")]
    symbols = await client.text_document_document_symbol_async(types.DocumentSymbolParams(document))
    assert (symbols[2].name, [child.name for child in symbols[2].children]) == ("d", ["allow exec:make"])
    [fold] = await client.text_document_folding_range_async(types.FoldingRangeParams(document))
    assert (fold.start_line, fold.end_line) == (2, 3)
    await editor.open("team.plan", CEILING)
    asked = types.ReferenceParams(context, editor.id("team.plan"), editor.at("team.plan", "exec-prefix"))
    assert places(await client.text_document_references_async(asked)) == [("a.plan", 1)]


async def test_a_bad_command_is_an_error_that_stays_inside_its_request(editor):
    await editor.open("a.plan", "allow exec:make\n")
    with pytest.raises(JsonRpcException, match="URI of a plan"):
        await editor.run("planbound.showDiff", 7)
    assert "no such file" in (await editor.run("planbound.checkTraces", editor.uri("none.plan")))["message"]
    assert await editor.hover("a.plan", "exec") == "**Run** exactly `make`"


async def test_an_effect_files_diagnostics_stay_below_a_half_typed_line(editor):
    editor.write("a.plan", "allow read:a  calls 1\n")
    await editor.open("a.effects", 'against "a.plan"\nread:a\nread:a  expect deny\nread:a\n')

    def shown():
        return [
            (each.range.start.line, each.code) for each in editor.diagnostics("a.effects") if each.range.start.line > 1
        ]

    assert shown() == [(3, "effect-not-permitted")]
    await editor.replace("a.effects", "read:a\n", "read:a  exp\n")
    assert shown() == [(3, "effect-not-permitted")]
    await editor.replace("a.effects", "read:a  exp\n", "")
    assert editor.codes("a.effects") == ["expectation-failed", "effect-not-permitted"]
