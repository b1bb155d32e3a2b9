"""Renaming a name, and moving a file."""

import pytest

from planbound.analysis.analyzer import Analyzer
from planbound.analysis.editor.moving import edits_for_moves
from planbound.analysis.editor.renaming import name_at, renamed
from planbound.analysis.edits import apply_edits
from planbound.base.errors import InputError
from planbound.plans.disk import DiskSource
from planbound.syntax.document import Document, language_of
from tests.support import write_files

FILES = {
    "team.plan": "define pay as tool:pay\nallow tool:pay\nonly-tools pay mail\n",
    "a.plan": 'within "team.plan"\nonce "pay"  # pay\ndelegate pay {\n}\ndelegate other {\n}\ntrace "traced.effects"\n',
    "unrelated.plan": "define pay as nothing\ndelegate pay {\n}\n",
    "a.effects": 'against "a.plan"\ntool:pay  as pay\ntool:pay  as stranger\n',
    "traced.effects": "tool:pay  as pay\n",
    "unrelated.effects": 'against "unrelated.plan"\ntool:pay  as pay\n',
}


def rename(folder, start, line, column, new):
    write_files(folder, FILES)
    analyzer = Analyzer(DiskSource())
    known = {name: analyzer.snapshot(str(folder / name), language_of(name)) for name in FILES}
    changes = dict(renamed(known[start], name_at(known[start], line, column), new, list(known.values())))
    return {name: apply_edits(FILES[name], changes[file]) for name, file in known.items() if file in changes}


@pytest.mark.parametrize("start", [("a.plan", 2, 10), ("a.effects", 1, 14), ("traced.effects", 0, 14)])
def test_a_delegate_is_renamed_in_its_plan_and_in_that_plans_effect_files(tmp_path, start):
    assert rename(tmp_path, *start, "the payer") == {
        "a.plan": FILES["a.plan"].replace("delegate pay", 'delegate "the payer"'),
        "a.effects": FILES["a.effects"].replace("as pay", 'as "the payer"'),
        "traced.effects": 'tool:pay  as "the payer"\n',
    }


@pytest.mark.parametrize("start", [("team.plan", 0, 8), ("a.plan", 1, 7)])
def test_a_defined_name_is_renamed_in_its_ceiling_and_the_plans_within(tmp_path, start):
    assert rename(tmp_path, *start, "refund") == {
        "team.plan": "define refund as tool:pay\nallow tool:pay\nonly-tools refund mail\n",
        "a.plan": FILES["a.plan"].replace('once "pay"', "once refund"),
    }


@pytest.mark.parametrize(
    ("start", "new", "why"),
    [
        (("a.plan", 2, 10), "other", "already used on line 5"),
        (("a.plan", 2, 10), "stranger", "already used on line 3"),
        (("a.plan", 2, 10), " ", "printable"),
        (("a.effects", 2, 14), "x", "has a delegate `stranger`"),
        (("team.plan", 0, 8), "mail", "already used on line 3"),
        (("team.plan", 2, 16), "x", "No `define` line"),
    ],
)
def test_a_rename_that_would_change_a_meaning_is_refused(tmp_path, start, new, why):
    with pytest.raises(InputError, match=why):
        rename(tmp_path, *start, new)


@pytest.mark.parametrize(
    ("line", "old", "new", "result"),
    [
        ('within "team.plan"  # why', "/p/team.plan", "/p/x/all.plan", 'within "x/all.plan"  # why'),
        ('within "./team.plan"', "/p/a.plan", "/p/x/a.plan", 'within "../team.plan"'),
        ('within "./team.plan"', "/p/a.plan", "/p/b.plan", None),
        ('within "team.plan"', "/p", "/q/r", None),
        ('within "team.plan"', "/p/team", "/p/x", None),
        ('within "/p/team.plan"', "/p/team.plan", "/p/all.plan", 'within "/p/all.plan"'),
        ('trace "~/runs/*.jsonl"', "/home/dev/runs", "/home/dev/old", 'trace "~/old/*.jsonl"'),
        ('trace "~/runs/*.jsonl"', "/p/a.plan", "/p/x/a.plan", None),
        ('trace "runs/**/*.jsonl"  optional', "/p/runs", "/p/r [1]", 'trace "r [[]1]/**/*.jsonl"  optional'),
        ('trace "*.effects"', "/p/a.plan", "/p/x/a.plan", 'trace "../*.effects"'),
        ('trace "x/*.effects"', "/p/a.plan", "/p/x/a.plan", 'trace "*.effects"'),
        ('trace "runs/*.jsonl"', "/p/runs/1.jsonl", "/p/1.jsonl", None),
    ],
)
def test_a_line_names_the_same_files_after_a_move(monkeypatch, line, old, new, result):
    monkeypatch.setenv("HOME", "/home/dev")
    assert apply_edits(line, edits_for_moves(Document(line, "plan"), "/p/a.plan", {old: new})) == (result or line)
