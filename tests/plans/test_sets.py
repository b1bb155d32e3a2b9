"""The sets that ship. `released_sets` has each one's text as it was released, and only ever gets narrower."""

from pathlib import Path

import pytest

from planbound.analysis.fixing import fix_all
from planbound.analysis.lint import lint
from planbound.hosts.registry import HOSTS
from planbound.monitor.local_places import local_places
from planbound.plans import used_files
from planbound.plans.changes import diff_plans, loosens
from planbound.plans.shipped_sets import description_of, set_document, set_names, set_path
from planbound.syntax.document import Document
from planbound.syntax.formatter import format_text
from tests.algebra.bridge import resolve
from tests.analysis.markers import recheck, snapshot_of

RELEASED = Path(__file__).with_name("released_sets")


def using(name, text, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(used_files, "set_document", lambda _: Document(text, "plan"))
        return resolve(f"use {name}")


def test_no_set_is_taken_away_or_lacks_its_released_text():
    assert sorted(path.stem for path in RELEASED.glob("*.plan")) == list(set_names())


@pytest.mark.parametrize("name", set_names())
def test_no_set_is_wider_than_its_released_text(name, monkeypatch):
    released, now = using(name, (RELEASED / f"{name}.plan").read_text(), monkeypatch), resolve(f"use {name}")
    assert released.first_error is None and now.first_error is None
    assert not loosens(released, now), diff_plans(released, now).to_json()


@pytest.mark.parametrize(("name", "old", "new"), [("go", "go,test", "go"), ("protected", "ask   write:.mcp.json", "")])
def test_a_wider_set_would_be_noticed(name, old, new, monkeypatch):
    assert loosens(resolve(f"use {name}"), using(name, set_document(name).text.replace(old, new), monkeypatch))


@pytest.mark.parametrize("name", set_names())
def test_a_set_is_formatted_described_and_without_problems(name, tmp_path):
    document = set_document(name)
    assert format_text(document.text, "plan") == document.text
    assert lint(snapshot_of(tmp_path, "a.plan", {"a.plan": f"use {name}\n"})) == []
    runs_code = any("run" in getattr(grant.effect, "allowed", ()) for grant in document.root.grants)
    assert ("can do anything" in description_of(document)) == runs_code


@pytest.mark.parametrize("host", HOSTS, ids=lambda host: host.name)
def test_the_settings_of_every_agent_are_protected(host):
    restrictions, places = resolve("use protected").top.permit.restrictions, local_places("/project")
    for path in (f"{host.folder}/any", *(file.path for file in host.settings_files)):
        for family in ("write", "delete"):
            need = places.need(family, path)
            assert restrictions.judge(need.effect, need.view).asked_by, need.effect


def test_no_fix_edits_a_set(tmp_path):
    twice = "allow read-tree:a\nallow read:a/b\n"
    snapshot = snapshot_of(Path(set_path("go")).parent, "go.plan").with_text(twice)
    assert fix_all(snapshot, recheck) == (twice, [])
    assert fix_all(snapshot_of(tmp_path, "go.plan", {"go.plan": twice}), recheck)[0] != twice
