"""The hook lets a search through just when the real program would show no restricted file."""

import os
import random
import re
import shutil
import subprocess
from functools import partial

import pytest

from planbound.actions.places import places_for
from planbound.actions.searches import TYPE_NAMES
from planbound.actions.shell.effects import shell_action
from planbound.analysis.loading import load_plan
from planbound.monitor.call import MonitoredCall
from planbound.monitor.disk_evidence import DiskEvidence
from planbound.monitor.disk_listing import DiskListing
from planbound.monitor.monitor import Monitor
from planbound.monitor.real_places import RealPlaces
from planbound.monitor.ruling import Status
from tests.searches.project import PLAIN, SECRET, needs

FILES = {
    **dict.fromkeys(("conf.bak/.env", "site.py/.env.prod", "app/certs/k.pem", "app/deep/.env", "vault/token"), SECRET),
    **dict.fromkeys(("Makefile", "src/a.py", "src/lib/b.md", "app/m.py", ".env.example", "other/a.py"), PLAIN),
    "conf.old/.env": SECRET * 2,
}
LINES = """
grep -r KEY src
grep -r KEY conf.bak
grep -r KEY site.py
grep -r KEY Makefile
grep -r KEY *.bak
grep -r KEY *.py
grep -r KEY sr*
grep -r --include=*.py KEY .
grep -r --include=*.py KEY app conf.*
grep -r --exclude='.env*' --exclude='*.pem' --exclude-dir=vault/ KEY .
grep -r --exclude='.env*' --exclude='*.pem' KEY .
grep -d recurse KEY app
egrep -r 'KEY|x' app
grep -r KEY links
grep -R KEY links
grep -R --exclude-dir=folder --exclude=file KEY links
grep -r KEY links/*
grep -r -e -L -e KEY links; ls -R src
ugrep --hidden KEY conf.bak
ugrep --hidden KEY app
ugrep --hidden -2 KEY app
ugrep --hidden KEY src/*
rg KEY src
rg KEY conf.bak
rg --hidden KEY conf.bak
rg KEY app
rg -t py KEY app/certs/k.pem
rg -tpy -tmd KEY
rg -g '*.py' KEY vault/token
rg -g '!*.pem' -g '!vault/*' KEY
rg -g '!{vault,app}' KEY
rg -g '!certs/*' KEY app
rg -g '!app/certs/*' KEY ./app
rg -g '!app/certs/*' KEY src/../app
rg -g '!*.pem' -g '*' KEY app
rg --iglob '*.PEM' KEY app
rg KEY links
rg -L KEY links
echo KEY | rg -f -
echo KEY | rg KEY
rg .*KEY
grep -r KE[Y]
rg KEY < /dev/zero
rg KEY < src
rg KEY < Makefile
cp -r links copy && cat copy/nothing
cp -rL links copy && cat copy/file
ag KEY conf.bak
ag --hidden KEY conf.bak
ag -A 2 KEY app
ag --ignore '*.pem' KEY app
ag -f KEY links
diff conf.bak conf.old
diff conf.b* conf.o*
diff -r -x '.env*' conf.bak conf.old
diff -N app other
diff -rN app other
cat links/*/*.pem
cat */*.py
cat links/fi*
""".strip().splitlines()


@pytest.fixture
def filled(project):
    project.add(FILES)
    (project.project / "links").mkdir()
    (project.project / "links/folder").symlink_to("../app/certs")
    (project.project / "links/file").symlink_to("../app/certs/k.pem")
    return project


@pytest.mark.parametrize("line", LINES)
def test_a_search_is_allowed_just_when_it_shows_no_secret(filled, line):
    needs(*re.findall(r"\b(?:ugrep|rg|ag)\b", line))
    assert (filled.shell(line) == "allow") == ("SECRET" not in filled.run(line))


@pytest.mark.parametrize("line", [line for line in LINES if line.startswith("ugrep")])
def test_grep_may_be_ugrep(filled, line):
    needs("ugrep")
    as_grep = line.replace("ugrep --hidden", "grep")
    assert (filled.shell(as_grep) == "allow") == ("SECRET" not in filled.run(line))


@pytest.mark.parametrize(
    "line", ["grep -rn KEY .", "rg -uu KEY", "ag --hidden KEY .", "diff -rN app other", "grep -R KEY links"]
)
def test_the_advice_of_a_refusal_leads_to_a_search_that_runs(filled, line):
    needs(line.split()[0])
    assert filled.shell(line) == "deny"
    for _ in range(3):
        line += "".join(f" {option}" for option in re.findall(r"to leave it out, add `([^`]+)`", filled.why(line)))
    assert filled.shell(line) == "allow", filled.why(line)
    assert "SECRET" not in filled.run(line)


@pytest.mark.parametrize(
    "line",
    [
        *("find links -type f -delete", "find -L links -type f -delete", "find links -follow -name '*.pem' -delete"),
        *("find -H links/folder -type f -delete", "find links/folder -type f -delete", "find links/*/ -type f -delete"),
        *("find links -name '*.pem' -delete", "rm -rf links/*", "rm -f links/*/*", "rm -rf links/*/k.pem"),
    ],
)
def test_a_delete_is_allowed_just_when_it_goes_through_no_link(filled, line):
    filled.under("allow read-tree:.", "allow delete-tree:links")
    decision = filled.shell(line)
    filled.run(line)
    assert (decision == "allow") == (filled.project / "app/certs/k.pem").exists()


NAMES = ("a/.env", "a/b/.env.prod", "a/b/k.pem", "a/.h/k.pem", "c/k.pem", "c/.env.py")
RULES = (
    *(
        ".env",
        ".env*",
        "*.pem",
        "k.p?m",
        "[a-k].pem",
        "b",
        "b/",
        "/b",
        "a/b",
        "a/b/",
        "env*",
        "h",
        "a/*",
        "a/**",
        "**/b",
        "**/b/*",
    ),
    *(
        "/a/b/k.pem",
        "b/k.pem",
        "*",
        "*/",
        ".*",
        ".h",
        "c",
        "*.{pem,prod}",
        "\\.env",
        ".env ",
        "a/**/k.pem",
        "[",
        "/.env",
    ),
)
IGNORE_FILES = (".gitignore", "a/.gitignore", "a/b/.gitignore", ".ignore", "a/.rgignore", ".git/info/exclude")
OPTIONS = (
    *("", "", "", "--hidden", "--hidden", "-u", "--no-ignore-vcs", "--no-ignore-parent", "--no-ignore-dot", "-tpy"),
    *("--no-require-git", "--no-ignore-exclude", "--no-ignore-global"),
)
PATHS = (
    *((".", path) for path in ("", ".", "a", "./a/", "a/b", "c", "c/../a", "{root}/a", "a/*")),
    *(("a", path) for path in ("", ".", "b", "../c")),
    *(("c", "."), ("a/b", ".")),
)


def _decide(project, line, listing):
    plan = load_plan(project.plan)
    places = RealPlaces(places_for(str(project.project), str(project.home)), plan.permit.restrictions)
    evidence = DiskEvidence(places, list, learns_ending=False, listing=listing)
    return Monitor(plan, places).decide(MonitoredCall(shell_action(line, places)), evidence).status


def _scatter_ignore_files(project, choose):
    shutil.rmtree(project.project / "a/.git", ignore_errors=True)
    shutil.rmtree(project.project / ".git", ignore_errors=True)
    for name in (*IGNORE_FILES, "../home/.config/git/ignore"):
        lines = [choose(("", "", "!")) + choose(RULES) for _ in range(choose((0, 0, 1, 2, 4)))]
        project.add({name: choose(("\n", "\r\n")).join(lines)})
    if (repository := choose(("top", "top", "top", "nested", "none"))) == "nested":
        (project.project / "a/.git").mkdir()
    elif repository == "none":
        shutil.rmtree(project.project / ".git")


def test_ripgrep_shows_no_file_that_was_taken_to_be_left_out(project):
    """`SEARCH_ROUNDS` runs more. `RIPGREP` names another version of it."""
    program = os.environ.get("RIPGREP", "rg")
    needs(program)
    project.add(dict.fromkeys(NAMES, SECRET))
    choose, answers = random.Random(13).choice, []
    for _ in range(int(os.environ.get("SEARCH_ROUNDS", "40"))):
        _scatter_ignore_files(project, choose)
        listing = DiskListing()
        for _ in range(6):
            globs = [f"-g '{choose(('!', '!', ''))}{choose(RULES)}'" for _ in range(choose((0, 0, 1, 2)))]
            folder, path = choose(PATHS)
            words = f"{choose(OPTIONS)} {' '.join(globs)} KEY {path.format(root=project.project)}"
            is_allowed = _decide(project, f"cd {folder} && rg {words}", listing) is Status.ALLOWED
            leaks = "SECRET" in project.run(f"cd {folder} && {program} {words}")
            assert not (is_allowed and leaks), (folder, words, project.run("tail " + " ".join(IGNORE_FILES)))
            answers += [is_allowed] if not leaks else []
    # The rest have a line that is not sure, a rule from above with a slash in it, or a glob for a restricted name.
    assert sum(answers) > 0.6 * len(answers)


def test_no_file_type_of_ripgrep_picks_more_than_is_known():
    needs("rg")
    rows = subprocess.run(["rg", "--type-list"], capture_output=True, text=True, check=True).stdout.splitlines()
    real = {kind: set(names.split(", ")) for kind, _, names in (row.partition(": ") for row in rows)}
    assert {
        kind: real[kind] - set(names) for kind, names in TYPE_NAMES.items() if real.get(kind, set()) - set(names)
    } == {}


def test_a_pattern_that_the_shell_expands_excludes_only_its_first_match(project):
    project.add({"a.pem": SECRET, "b.pem": SECRET})
    line = "grep -r -e KEY . --exclude *.pem"
    assert "SECRET" in project.run(line)
    assert project.shell(line) != "allow"


def test_ripgreps_own_settings_count(project, monkeypatch):
    project.add({".env": SECRET})
    monkeypatch.setenv("RIPGREP_CONFIG_PATH", str(project.write("settings", "# Mine\n--smart-case\n")))
    assert project.shell("rg KEY") == "allow"
    project.write("settings", "--hidden\n")
    assert project.shell("rg KEY") == "deny"


def test_only_a_change_to_an_ignore_file_puts_it_in_doubt(project):
    project.add({".env": SECRET, "build/a.o": ""})
    lines = ("touch a; rm -r build; rg KEY", "echo '!.env' > .ignore; rg KEY", "cp -r build/ .; rg KEY")
    assert [project.shell(line) == "allow" for line in lines] == [True, False, False]


def test_a_shared_listing_looks_at_each_folder_once(filled, monkeypatch):
    listed, listing = [], DiskListing(is_replay=True)
    monkeypatch.setattr(os, "scandir", partial(lambda real, path: listed.append(path) or real(path), os.scandir))
    lines = ["grep -r a .", "grep -r b src", "rg --hidden c app", "grep -r --include=*.py d", "cat */*.py"]
    shared = [_decide(filled, line, listing) for line in lines * 2]
    assert listed
    assert len(listed) == len(set(listed))
    assert shared == [_decide(filled, line, None) for line in lines * 2]


def test_in_a_replay_a_folder_that_is_gone_holds_nothing(project):
    line = "git status; grep -r KEY gone"
    assert _decide(project, line, DiskListing(is_replay=True)) is Status.ALLOWED
    assert _decide(project, line, DiskListing()) is Status.UNPROVEN
