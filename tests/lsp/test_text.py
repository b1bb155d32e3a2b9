"""Positions, line ends and URIs: where pygls and other servers have gone wrong."""

import random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from lsprotocol import types

from planbound.base import limits
from planbound.lsp.addresses import Mapper, path_of
from planbound.lsp.buffers import Buffer
from planbound.lsp.client import inert
from tests.lsp.driver import position_of
from tests.support import shell_transcript

ODD = st.text("ab \r\n\f\v\x1c\x85\u2028\u2029😀é", max_size=12)


@pytest.mark.parametrize(("encoding", "column"), [("utf-8", 28), ("utf-16", 23), ("utf-32", 21)])
async def test_ranges_after_emoji(start, encoding, column):
    editor = await start(encoding)
    await editor.open("a.plan", "allow read:é😀😀 calls x\n")
    where = editor.diagnostics("a.plan")[0].range
    assert (where.start.character, where.end.character) == (column, column + 1)
    editor.send("a.plan", where, "1")
    await editor.settle("a.plan")
    assert editor.codes("a.plan") == []


@given(ODD, st.lists(st.tuples(st.integers(0, 20), st.integers(0, 20), ODD), max_size=6))
def test_edits_land_where_an_editor_means_them(text, edits):
    buffer = Buffer(types.TextDocumentItem("untitled:1", "planbound", 1, text))
    for one, other, new in edits:
        start, end = sorted(min(at, len(text)) for at in (one, other))
        # No editor puts a position between a CR and its LF.
        start, end = (at - (at > 0 and text[at - 1 : at + 1] == "\r\n") for at in (start, end))
        change = types.TextDocumentContentChangePartial(
            types.Range(position_of(text, start), position_of(text, end)), new
        )
        document = types.VersionedTextDocumentIdentifier(version=2, uri=buffer.uri)
        buffer.change(types.DidChangeTextDocumentParams(document, [change]), Mapper())
        text = text[:start] + new + text[end:]
        assert buffer.text == text


async def test_completion_past_the_end_of_a_line_and_on_the_last_empty_one(editor):
    await editor.open("a.plan", "allow read:a cal\n")

    async def complete(line, character):
        params = types.CompletionParams(editor.id("a.plan"), types.Position(line, character))
        return {
            item.label: item.text_edit.range
            for item in (await editor.client.text_document_completion_async(params)).items
        }

    assert (await complete(0, 99))["calls"] == types.Range(types.Position(0, 13), types.Position(0, 16))
    assert (await complete(1, 0))["allow"] == types.Range(types.Position(1, 0), types.Position(1, 0))


async def test_a_byte_order_mark_and_crlf_survive_fixes_and_formatting(editor):
    await editor.open("a.plan", "\ufeffALLOW read:a\r\nallow   read:a\r\n# kept\r\n")
    assert editor.codes("a.plan") == ["duplicate-grant"]
    await editor.fix("a.plan", "allow", "Remove this grant")
    params = types.DocumentFormattingParams(editor.id("a.plan"), types.FormattingOptions(4, True))
    await editor.apply("a.plan", await editor.client.text_document_formatting_async(params))
    assert editor.texts["a.plan"] == "\ufeffallow read:a\r\n# kept\r\n"


async def test_two_spellings_of_a_uri_are_one_document(editor):
    assert path_of("file:///e%3A/x/a.plan") == path_of("file:///E:/x/a.plan")
    await editor.open("file:///e%3A/x/team.plan", "allow exec:cargo\n")
    await editor.open("file:///E:/x/a.plan", 'within "team.plan"\nallow exec-prefix:cargo\n')
    [found] = [each for each in editor.diagnostics("file:///E:/x/a.plan") if each.code == "exceeds-ceiling"]
    assert found.related_information[0].location.uri == "file:///e%3A/x/team.plan"


async def test_diagnostics_are_capped_and_say_so(editor):
    await editor.open("a.plan", "allow read-tree:~\n" + "nonsense\n" * 5000)
    *shown, last = editor.diagnostics("a.plan")
    assert [each.code for each in shown] == ["syntax"] * limits.DIAGNOSTICS_PER_FILE
    assert last.message.startswith(f"only the {limits.DIAGNOSTICS_PER_FILE} most severe")


def test_no_link_in_a_message_is_live():
    assert inert("[run](command:evil) $(alert)") == "[run] (command:evil) $ (alert)"


async def test_after_any_edits_all_is_as_on_a_fresh_open(editor):
    editor.write("team.plan", "allow read-tree:.\nallow exec-prefix:make  calls 9\ndeny read:**/.env\n")
    editor.write("run.jsonl", shell_transcript("make", "cat a", "make all"))
    lines = [
        *('within "team.plan"', 'trace "run.jsonl"', "allow read-tree:.", "allow read:.env", "allow read:a # 😀"),
        *("allow exec-prefix:make  calls 5", "allow exec:make  calls 2", "delegate d {\n  allow exec:make  calls 2\n}"),
        *("deny read:a", "ask exec:make,all", "allow read:b\u2028"),
    ]
    chance = random.Random(5)
    edited, fresh = "a.plan", "b.plan"
    await editor.open(edited, "")
    for _ in range(25):
        for _ in range(4):
            text = editor.texts[edited]
            edges = [0, *(at + 1 for at, char in enumerate(text) if char == "\n")]
            start = chance.choice(edges)
            end = chance.choice([start, start, *(edge for edge in edges if edge > start)][:4])
            editor.send(
                edited, types.Range(position_of(text, start), position_of(text, end)), chance.choice(lines) + "\n"
            )
        await editor.settle(edited)
        await editor.open(fresh, editor.texts[edited])
        seen = [
            [(each.range, each.code, each.message) for each in editor.diagnostics(name)] for name in (edited, fresh)
        ]
        assert seen[0] == seen[1]
        assert list(await editor.lenses(edited)) == list(await editor.lenses(fresh))
        editor.close(fresh)
