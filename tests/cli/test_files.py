"""Which files a command finds, and what rewriting one leaves as it was."""

import glob
import io
import os
import zipfile

import pytest

from planbound.analysis.file_search import find_plan_files
from planbound.cli.main import main
from planbound.cli.rewriting import rewrite
from planbound.plans.disk import expand
from tests.permissions import as_ordinary_user, unreadable
from tests.support import commit_all, write_files

UNTIDY, TIDY = "ALLOW read:a\nallow read:a\n", {"fmt": "allow read:a\nallow read:a\n", "lint": "ALLOW read:a\n"}
REWRITERS = pytest.mark.parametrize("words", [("fmt",), ("lint", "--fix")], ids=["fmt", "fix"])


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    return lambda *words: (main(words), *capsys.readouterr())


def found(folder):
    return [os.path.relpath(path, folder) for path in find_plan_files(str(folder)).files]


def zipped():
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        archive.writestr("tfplan", "allow read:a\n")
    return data.getvalue()


FOREIGN = {
    "terraform.plan": zipped(),
    "printed.plan": b"\n\nTerraform will perform the following actions:\n\n\n  # a.b will be created\n",
    "sqitch.plan": b"%syntax-version=1.0.0\n%project=app\n\n\nallow 2020-01-01T00:00:00Z A <a@example.com>  # x\n",
    "mission.plan": b'{\n  "fileType": "Plan"\n}\n\n',
    "robot.plan": b"; cost = 2\n(move a b)\n\n",
}


def test_other_tools_files_are_neither_found_nor_rewritten(run, tmp_path):
    others = {**FOREIGN, "README.md": b"# Title  \n\n\n    # Code\n\nplan ahead\n"}
    write_files(tmp_path, {**others, "a.plan": "allow read:a\n"})
    assert found(tmp_path) == ["a.plan"] and run("lint")[0] == run("fmt")[0] == 0
    for name in others:
        status, _, error = run("fmt", name)
        assert status == 2 and name in error
    write_files(tmp_path, notes := {"notes.plan": b"Buy milk.\n\n\nThen rest.\n\n"})
    (tmp_path / "link.plan").symlink_to("README.md")
    assert run("fmt")[0] == 0
    assert {name: (tmp_path / name).read_bytes() for name in others | notes} == others | notes


@pytest.mark.parametrize(
    "text",
    [
        "alow raed:a\n",
        "{\n",
        "%project=x\nallow read:a\n",
        "# Terraform will perform this\nalow read:a\n",
        "<<<<<<< HEAD\n",
        "allow read:a\n".encode("utf-16"),
        "allow read:é\n".encode("latin-1"),
    ],
)
def test_a_plan_with_a_mistake_is_never_taken_for_another_tool_s(run, tmp_path, text):
    write_files(tmp_path, {"a.plan": text})
    assert found(tmp_path) == ["a.plan"] and run("lint")[0] != 0


def test_what_git_ignores_is_found_only_when_named(run, tmp_path):
    names = ["a.plan", "build/b.plan", "local.plan", "inner/c.effects", "inner/out/d.plan"]
    write_files(tmp_path, {"tracked.plan": ""})
    commit_all(tmp_path)
    write_files(tmp_path, {".gitignore": "build/\nlocal.plan\ntracked.plan\n", "inner/.gitignore": "out\n"})
    write_files(tmp_path, dict.fromkeys(names, UNTIDY))
    commit_all(tmp_path / "inner")
    assert found(tmp_path) == ["a.plan", "tracked.plan", "inner/c.effects"]
    assert found(tmp_path / "build") == ["b.plan"]
    run("fmt")
    assert (tmp_path / "local.plan").read_text() == UNTIDY
    assert run("fmt", "local.plan")[1].startswith("formatted local.plan")


@pytest.mark.parametrize("command", ["lint", "fmt"])
def test_an_unreadable_folder_is_reported(run, tmp_path, command):
    write_files(tmp_path, {"a.plan": UNTIDY, "closed/b.plan": UNTIDY})
    with unreadable(tmp_path / "closed"):
        status, out, error = run(command)
    assert status == 2 and "a.plan" in out and "closed: permission denied" in error


@REWRITERS
def test_hard_links_stay_one_file(run, tmp_path, words):
    write_files(tmp_path, {"a.plan": UNTIDY})
    os.link("a.plan", "other.txt")
    assert run(*words)[0] == 0
    assert os.path.samefile("a.plan", "other.txt") and (tmp_path / "other.txt").read_text() == TIDY[words[0]]


@REWRITERS
@pytest.mark.parametrize("may_give_away", [True, False])
def test_the_owner_stays(run, tmp_path, words, may_give_away):
    owner = (65534, 65534) if os.geteuid() == 0 else (os.geteuid(), max(os.getgroups(), default=os.getegid()))
    write_files(tmp_path, {"a.plan": UNTIDY})
    os.chown("a.plan", *owner)
    os.chmod("a.plan", 0o666)
    if may_give_away:
        run(*words)
    else:
        with as_ordinary_user():
            run(*words)
    status = os.stat("a.plan")
    assert (status.st_uid, status.st_gid, status.st_mode & 0o777) == (*owner, 0o666)
    assert (tmp_path / "a.plan").read_text() == TIDY[words[0]] and os.listdir() == ["a.plan"]


@REWRITERS
def test_a_read_only_file_is_not_rewritten(run, tmp_path, words):
    write_files(tmp_path, {"a.plan": UNTIDY})
    os.chmod("a.plan", 0o444)
    status, _, error = run(*words)
    assert status == 2 and "it is read-only" in error and (tmp_path / "a.plan").read_text() == UNTIDY


@REWRITERS
def test_a_link_out_of_the_given_folder_is_not_followed(run, tmp_path, words):
    write_files(tmp_path, {"elsewhere/a.plan": UNTIDY, "plans/b.plan": ""})
    os.symlink("../elsewhere/a.plan", "plans/a.plan")
    os.symlink("../elsewhere", "plans/folder")
    status, _, error = run(*words, "plans")
    assert status == 0 and "plans/a.plan is a link out" in error
    assert (tmp_path / "elsewhere/a.plan").read_text() == UNTIDY


@REWRITERS
def test_a_save_at_the_last_moment_is_not_lost(run, tmp_path, monkeypatch, words):
    write_files(tmp_path, {"a.plan": UNTIDY})
    monkeypatch.setattr("os.fsync", lambda _: write_files(tmp_path, {"a.plan": "deny read:b\n"}))
    status, _, error = run(*words)
    assert status == 2 and "saved in the meantime" in error and (tmp_path / "a.plan").read_text() == "deny read:b\n"


@pytest.fixture
def runs(tmp_path):
    write_files(tmp_path, {"a.plan": 'allow read:a\ntrace "runs/**/*.effects"\n', "runs/old/1.effects": "read:a\n"})
    write_files(tmp_path, {"runs/2.effects": "read:a\n"})
    return tmp_path / "runs"


WAYS = pytest.mark.parametrize("traces", [(), ("runs",), ("runs/*/*.effects",)], ids=["line", "folder", "pattern"])


@WAYS
def test_an_unreadable_folder_of_traces_is_an_error(run, runs, traces):
    with unreadable(runs / "old"):
        status, out, error = run("trace", "a.plan", *traces)
    assert status == 2 and "old: permission denied" in out + error


@WAYS
@pytest.mark.parametrize(("name", "target"), [("old/3.effects", "gone"), ("new", "gone"), ("self", "self")])
def test_a_link_to_nothing_among_traces_is_an_error(run, runs, traces, name, target):
    (runs / name).symlink_to(target)
    status, out, error = run("trace", "a.plan", *traces)
    assert status == 2 and f"runs/{name}: " in out + error


def test_a_loop_of_links_ends_and_counts_each_file_once(run, runs):
    for name, target in {"old/up": "..", "old/back": "..", "here": ".", "latest": "old"}.items():
        (runs / name).symlink_to(target)
    assert expand("**/*.effects", str(runs / "a.plan")) == [str(runs / "2.effects"), str(runs / "old/1.effects")]
    assert run("trace", "a.plan")[0] == run("trace", "a.plan", "runs")[0] == 0


@pytest.mark.parametrize(
    "pattern",
    ["*", "**", "**/*.x", "*/*", ".*", ".h/**/?.x", "a/../[ab]/*.x", "a//*", "*/", "none/*", "a/**/b/*", "1.x/*"],
)
def test_a_pattern_matches_what_glob_does(tmp_path, pattern):
    write_files(tmp_path, dict.fromkeys(["1.x", ".2.x", "a/3.x", "a/b/4.x", "a/c/b/5.y", "b/6.x", ".h/i/7.x"], ""))
    whole = f"{tmp_path}/{pattern}"
    wanted = sorted(map(os.path.normpath, filter(os.path.isfile, glob.glob(whole, recursive=True))))
    assert expand(pattern, str(tmp_path / "a.plan")) == expand(whole, "") == wanted


def test_an_interrupted_write_loses_nothing(tmp_path, monkeypatch):
    def interrupt(_):
        raise KeyboardInterrupt

    write_files(tmp_path, {"a.plan": "old"})
    monkeypatch.setattr("os.fsync", interrupt)
    with pytest.raises(KeyboardInterrupt):
        rewrite(str(tmp_path / "a.plan"), "old", "new")
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("a.plan", "old")]
