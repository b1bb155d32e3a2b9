import pytest

from planbound.analysis.loading import PlanError, load_plan
from planbound.base import limits
from planbound.base.errors import InputError
from planbound.plans.disk import expand, work_tree_of
from tests.support import write_files

PLAN = "# é\nplan p\n\nallow read-tree:café  calls 3\ndeny read:**/.env\n"


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeff" + PLAN,
        PLAN.replace("\n", "\r\n"),
        PLAN.replace("\n", "\r"),
        PLAN.replace("\n", " \t\n\n"),
        PLAN.replace("é", "e\u0301").rstrip(),
        PLAN.replace("# é", "# \u2028allow read:.env"),
    ],
)
def test_a_plan_as_people_save_it(tmp_path, saved):
    write_files(tmp_path, {"clean.plan": PLAN, "saved.plan": saved})
    assert load_plan(tmp_path / "saved.plan").permit == load_plan(tmp_path / "clean.plan").permit


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "cp1252"])
def test_another_encoding_is_named_as_the_cause(tmp_path, encoding):
    write_files(tmp_path, {"a.plan": PLAN.encode(encoding)})
    with pytest.raises(InputError, match="line 1 is not UTF-8"):
        load_plan(tmp_path / "a.plan")


def test_a_plan_with_errors_does_not_load_and_lists_them(tmp_path):
    write_files(tmp_path, {"team.plan": "", "a.plan": 'within "team.plan"\nallow read:a\ndny read:b\n'})
    with pytest.raises(PlanError, match=r"(?s)a.plan:2: .*\[exceeds-ceiling\].*a.plan:3: .*\[syntax\]"):
        load_plan(tmp_path / "a.plan")


def test_ceilings_chain_and_their_rules_hold(tmp_path):
    files = {
        "org.plan": "allow tool:*\ndeny tool:wipe\nattempts 2\nonly-tools a b c\nonce a\ngate warnings 1\n",
        "sub/team.plan": 'within "../org.plan"\nallow tool:*\nonly-tools b c d\ndefine b as nothing\n',
        "sub/a.plan": 'within "team.plan"\nattempts 9\nonce b\ngate warnings 5 errors 1\ndelegate d {\n}\n',
    }
    write_files(tmp_path, files)
    plan = load_plan(tmp_path / "sub/a.plan")
    contract, child = plan.contract, plan.permit.delegates["d"]
    assert (plan.id, contract.attempts, contract.only_tools, contract.once) == ("a", 2, ("b", "c"), {"a", "b"})
    assert (contract.gate, contract.defines) == ((1, 1, None, None), {"b": ()})
    assert plan.origin(child, "deny tool:wipe") == (str(tmp_path / "org.plan"), 2)


def test_limits_on_size_chains_and_globs(tmp_path, monkeypatch):
    write_files(tmp_path, {f"{n}.plan": f'within "{n + 1}.plan"\n' for n in range(limits.CEILING_CHAIN + 5)})
    with pytest.raises(PlanError, match="longer than the limit"):
        load_plan(tmp_path / "0.plan")
    write_files(tmp_path, {"big.plan": b"\n" * (limits.PLAN_FILE_BYTES + 1)})
    with pytest.raises(InputError, match="larger than the limit"):
        load_plan(tmp_path / "big.plan")
    monkeypatch.setattr(limits, "FILES_PER_GLOB", 5)
    with pytest.raises(InputError, match="more than the limit"):
        expand("*.plan", str(tmp_path / "0.plan"))


def test_only_the_line_itself_is_a_pattern(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path / "[app]"))
    write_files(tmp_path, {"[app]/runs/1.jsonl": "", "[app]/runs/[2].jsonl": ""})
    holder, runs = str(tmp_path / "[app]/a.plan"), tmp_path / "[app]/runs"
    assert (
        expand("runs/*.jsonl", holder)
        == expand("~/**/*.jsonl", holder)
        == [str(runs / "1.jsonl"), str(runs / "[2].jsonl")]
    )
    assert expand("runs/[2].jsonl", holder) == [str(runs / "[2].jsonl")]


def test_an_empty_git_folder_does_not_hide_the_work_tree_around_it(tmp_path):
    write_files(tmp_path, {".git/HEAD": "ref: refs/heads/main\n"})
    (tmp_path / "sub" / ".git").mkdir(parents=True)
    assert work_tree_of(str(tmp_path / "sub" / "agent.plan")) == str(tmp_path)
