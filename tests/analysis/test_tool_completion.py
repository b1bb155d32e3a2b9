import pytest

from planbound.analysis.editor.completion import complete
from planbound.analysis.editor.hover import hover
from planbound.analysis.editor.renaming import name_at, renamed
from planbound.analysis.edits import apply_edits
from planbound.cli.main import main
from tests.analysis.markers import snapshot_of
from tests.editor.projects import transcript

RUN = transcript(
    ("refund", {"order": "17", "amount": 40, "item": {"kind": "a b"}, "api_key": "hunter2"}),
    ("refund", {"order": "17", "amount": 99.5}),
    ("mail", {"to": ["ana@example.com"], "body": "x" * 500}),
)
PLAN = 'trace "run.jsonl"\nallow tool:refund total amount 300\nallow tool:mail,to=*@example.com+none\n'


def completed(tmp_path, line):
    """Each offer as the line that it makes. The plan was checked before the line was typed."""
    snapshot = snapshot_of(tmp_path, "a.plan", {"a.plan": PLAN, "run.jsonl": RUN})
    text = line.replace("|", "")
    span, offers = complete(snapshot.with_text(PLAN + text), 3, line.index("|"))
    return [text[: span.start] + offer.text + text[span.end :] for offer in offers]


@pytest.mark.parametrize(
    ("line", "first"),
    [
        ("deny tool:|", ["deny tool:refund", "deny tool:mail"]),
        ("deny tool:refund,|", ["deny tool:refund,order=", "deny tool:refund,amount=", "deny tool:refund,item="]),
        ("deny tool:ref*,order=1,|", ["deny tool:ref*,order=1,amount="]),
        ("deny tool:refund,order=|", ['deny tool:refund,order="17"', "deny tool:refund,order=none"]),
        ("deny tool:refund,amount=|,a=1", ["deny tool:refund,amount=40..99.5,a=1", "deny tool:refund,amount=40,a=1"]),
        ('deny tool:refund,item.kind="a|"', ["deny tool:refund,item.kind=none", 'deny tool:refund,item.kind="a b"']),
        ("ask tool:mail,to=none+|", ["ask tool:mail,to=none+*@example.com", "ask tool:mail,to=none+ana@example.com"]),
        ("allow tool:refund total |", ["allow tool:refund total amount"]),
        ("once |", ["once refund", "once mail"]),
        ("once refund(order,|)", ["once refund(order,amount)"]),
        ("require mail |", ["require mail before"]),
        ("require mail before |", ["require mail before refund"]),
        ("define mail as shell:|", ["define mail as shell:{to}", "define mail as shell:{body}"]),
    ],
)
def test_what_the_traces_have_is_offered(tmp_path, line, first):
    assert sorted(completed(tmp_path, line)[: len(first)]) == sorted(first)


def test_no_credential_and_no_long_text_is_offered(tmp_path):
    assert completed(tmp_path, "deny tool:refund,api_key=|") == ["deny tool:refund,api_key=none"]
    assert completed(tmp_path, "deny tool:mail,body=|") == ["deny tool:mail,body=none"]
    assert completed(tmp_path, 'deny tool:a"b",|') == completed(tmp_path, "allow read:a total |") == []


def test_an_effect_file_is_offered_what_its_plan_names(tmp_path):
    files = {"a.plan": "allow tool:pay,currency=EUR\nonce pay(order)\n", "a.effects": 'against "a.plan"\ntool:pay,'}
    _, offers = complete(snapshot_of(tmp_path, "a.effects", files), 1, 9)
    assert [offer.text for offer in offers][:2] == ["tool:pay,currency=", "tool:pay,order="]


def test_the_hover_says_conditions_and_totals_in_words(tmp_path):
    snapshot = snapshot_of(tmp_path, "a.plan", {"a.plan": PLAN, "run.jsonl": RUN})
    assert all(part in hover(snapshot, 1, 8).markdown for part in ("up to 300 of `amount` in all", "at most 139.5"))
    assert "where `to` is `*@example.com` or missing" in hover(snapshot, 2, 8).markdown


def test_renaming_a_defined_tool_keeps_its_lines(tmp_path):
    text = "define pay as nothing\nonce pay(order)\nrequire find(id) before pay(order)\nrequire pay before ship\n"
    snapshot = snapshot_of(tmp_path, "a.plan", {"a.plan": text})
    [(_, edits)] = renamed(snapshot, name_at(snapshot, 1, 6), "charge", [snapshot])
    assert apply_edits(text, edits) == text.replace("pay", "charge")


def test_a_plan_inferred_from_a_call_with_a_list_allows_its_members(tmp_path, capsys):
    (tmp_path / "a.effects").write_text("tool:mail,to=[b+a+b]\n")
    main(["infer", str(tmp_path / "a.effects")])
    assert "allow tool:mail,to=a+b\n" in capsys.readouterr().out
