"""A question whose answer the log does not have is neither a yes nor beyond what a grant could cure."""

import json

import pytest

from planbound.cli.main import main


@pytest.fixture
def asked(session):
    session.under("allow read-tree:.", "deny read:.env")
    assert [session.shell(line) for line in ("cat .env", "cargo test")] == ["deny", "ask"]
    return session


def test_the_forecast_does_not_take_it_for_a_yes(asked, capsys):
    assert main(["runs", str(asked.plan), str(asked.log), "--format", "json"]) == 0
    assert {cause["said_yes"] for cause in json.loads(capsys.readouterr().out)["causes"]} == {0}


def test_infer_names_it_and_says_why_it_has_no_line(asked, capsys):
    assert main(["infer", str(asked.log), "--against", str(asked.plan)]) == 0
    note = capsys.readouterr().err.splitlines()[-1]
    assert "is unproven: `exec:cargo,test` is not granted" in note and note.endswith("known to have run gets a line")
