"""A restriction on a path covers what lies under it, and logs from before that rule still audit."""

import json
from pathlib import Path

import pytest

from planbound import Guard, Refused, audit_receipts, load_plan
from planbound.actions.places import places_for
from planbound.algebra.diff import diff_permits
from planbound.algebra.expressions import parse_effect
from planbound.algebra.log import read_records, record_to_line, recorded_permit
from planbound.algebra.network import DataClass
from planbound.algebra.runtime import Runtime
from tests.algebra.bridge import permit

RELEASED = Path(__file__).parent / "released_logs"  # Written by the first release, under `agent.plan`.
READS = "allow read-tree:.\n"


@pytest.mark.parametrize(
    ("plan", "effect", "verdict"),
    [
        (READS + "deny read:secrets", "read:secrets/k", "Deny"),
        (READS + "deny read:secrets", "read:Secrets/*.pem", "Deny"),
        (READS + "deny read:secrets", "read:**/*.md", "NeedsApproval"),
        (READS + "deny read:secrets", "read:secrets.md", "Allow"),
        (READS + "deny read:secrets", "read:*.md", "Allow"),
        (READS + "deny read:**/.env*", "read:api/.envs/production", "Deny"),
        (READS + "deny read:keys/*", "read:keys/old/a", "Deny"),
        (READS + "deny read:keys/*", "read:keys", "Allow"),
        (READS + "deny read:secrets except read:secrets/README.md", "read:secrets/README.md", "Allow"),
        (READS + "deny read-tree:docs except read:docs/public", "read:docs/public/a", "Deny"),
        (READS + "ask read:secrets", "read:secrets/k", "NeedsApproval"),
        ("allow read:a\nask read:secrets", "read:secrets", "NeedsApproval"),
        ("allow read:a\nask read:secrets", "read:secrets/k", "Deny"),
        (READS + "".join(f"deny read:**/key{n}*\n" for n in range(40)), "read:a/key7s/b", "Deny"),
    ],
)
def test_what_lies_under_a_restricted_path(plan, effect, verdict):
    assert Runtime(permit(plan)).check("call", parse_effect(effect), 0).verdict == verdict


def test_a_class_covers_what_lies_under_the_path():
    judgement = permit(READS + "classify read:crm secret").restrictions.judge(parse_effect("read:crm/2024/a.csv"))
    assert judgement.data_class is DataClass.SECRET


@pytest.mark.parametrize(("denied", "is_denied"), [("**/*secret*", False), ("**/dev", False), ("~/secret-app", True)])
def test_a_name_pattern_is_not_about_the_folders_above_the_project(denied, is_denied):
    need = places_for("/home/dev/secret-app", "/home/dev").need("read", "src/a.py")
    judgement = permit(f"{READS}deny read:{denied}").restrictions.judge(need.effect, need.view)
    assert bool(judgement.denied_by) == is_denied


@pytest.mark.parametrize(("denied", "meets"), [("conf/keys.ini", False), ("**/*.pem", False), ("secrets", True)])
def test_with_no_disk_a_filtered_search_takes_a_name_with_an_extension_for_a_file(denied, meets):
    need = places_for("/app", "/home/dev").need("read", ".", tree=True, name=("", ".md"))
    assert bool(permit(f"{READS}deny read:{denied}").restrictions.judge(need.effect, need.view).met_by) == meets


def test_a_shell_line_is_stopped(tmp_path):
    (tmp_path / "agent.plan").write_text(READS + "deny read:secrets\n")
    with pytest.raises(Refused, match="deny read:secrets"):
        Guard(tmp_path / "agent.plan").call(print, "Bash", {"command": "cat secrets/k"})


@pytest.mark.parametrize(
    ("old", "new", "wider"),
    [
        ("deny read-tree:secrets", "deny read:secrets", False),
        ("deny read:secrets/k", "deny read:**/secrets", False),
        ("deny read:secrets", "deny read:secrets except read:secrets/k", True),
        ("deny read:secrets", "deny read:secrets/k", True),
    ],
)
def test_a_diff_compares_what_lies_under_both(old, new, wider):
    diff = diff_permits(permit(READS + old), permit(READS + new))
    assert diff.requires_approval == wider
    assert all(loosening.witness for loosening in diff.loosenings)


@pytest.mark.parametrize("name", ["guard.jsonl", "hook.jsonl", "receipts.jsonl"])
def test_a_log_of_the_first_release_audits_under_its_own_rules(name):
    lines = (RELEASED / name).read_text().splitlines()
    held = recorded_permit(lines) or load_plan(RELEASED / "agent.plan").permit
    assert any('"read:secrets/k"' in line and '"Allow"' in line for line in lines)
    assert audit_receipts(held, lines).passed
    assert audit_receipts(held, [record_to_line(entry.record) for entry in read_records(lines)]).passed


def test_a_receipt_of_today_is_held_to_today_s_rules():
    receipts = [{**json.loads(line), "rules": 2} for line in (RELEASED / "receipts.jsonl").read_text().splitlines()]
    [first, *_] = audit_receipts(load_plan(RELEASED / "agent.plan").permit, receipts).findings
    assert (first.receipt_index, first.code) == (1, "ReplayMismatch")
