"""Commands in completions, hovers, witnesses and declared effects, with the real catalogue."""

import pytest

from planbound import Guard, Refused
from planbound.algebra.diff import diff_with_programs
from planbound.analysis.programs import CATALOGUE
from tests.algebra.bridge import permit
from tests.analysis.markers import snapshot_of
from tests.analysis.test_editor import hovered, offers


@pytest.mark.parametrize(
    ("text", "offered", "left_out"),
    [
        ("allow command:|", "command:destroy", "command:read,git"),
        ("allow command:write+|", "command:write+fetch", "command:write+write"),
        ("allow command:write,gi|", "command:write,git", "command:write,jq"),
        ("deny command:publish,gh,pr,|", "command:publish,gh,pr,merge", "command:publish,gh,pr,auth"),
        ("ask exec-prefix:git,|", "exec-prefix:git,push", "exec-prefix:git,pop"),
        ("deny command:destroy,git |", "with", "calls"),
        ("deny exec-prefix:git except |", "command:", "read:"),
    ],
)
def test_completion(tmp_path, text, offered, left_out):
    found = offers(tmp_path, text)
    assert offered in found and left_out not in found


@pytest.mark.parametrize(
    ("line", "phrases"),
    [
        (
            "allow command:read,git,branch",
            ["`git branch -a`", "**Does not let in** `git branch topic`, which can write"],
        ),
        ("allow command:read", ["**Lets in** forms of `git`"]),
        ("allow command:write+fetch,git", ["`commit`", "`fetch`"]),
        ("allow command:read,deployer", ["does not list `deployer`"]),
        ("deny command:destroy,git,push", ["such as `git push -f`", "It leaves alone `git push"]),
        ("allow exec-prefix:git", ["| **publish** | `git push` |", "**destroy**", "does not know"]),
        ("allow exec-prefix:sudo,git,push", ["| **destroy** | `git push -f` |"]),
        ("allow exec-prefix:git,status", ["only **reads**"]),
    ],
)
def test_hover(tmp_path, line, phrases):
    markdown = hovered(snapshot_of(tmp_path, "a.plan", {"a.plan": line}), 0, 9)
    assert [phrase for phrase in phrases if phrase not in markdown] == []


@pytest.mark.parametrize(
    ("old", "new", "witness"),
    [
        ("allow command:read", "allow command:write,git,branch", "`exec:git,branch,topic`"),
        ("allow command:read", "allow exec:git,status", None),
        ("allow exec-prefix:git\ndeny command:destroy,git,push", "allow exec-prefix:git", "`exec:git,push,-f`"),
    ],
)
def test_a_witness_is_a_real_command_that_both_sides_have_decided(old, new, witness):
    diff = diff_with_programs(permit(old), permit(new), CATALOGUE)
    [change] = diff.loosenings or diff.entries
    assert diff.requires_approval and (change.witness and str(change.witness)) == witness


@pytest.mark.parametrize(
    ("argv", "is_allowed"),
    [
        (["git", "status"], True),
        (["git", "reset", "--hard"], False),
        (["cat", "/etc/hostname"], False),
        (["env", "./deploy"], False),
        (["timeout", "5", "cat", "/etc/hostname"], False),
        (["sh", "-c", "./deploy"], False),
        (["echo", "'; ./deploy"], True),
    ],
)
def test_a_declared_command_is_granted_by_its_abilities_only_if_it_does_nothing_else(tmp_path, argv, is_allowed):
    holes = {f"a{at}": word for at, word in enumerate(argv)}
    template = ",".join(f"{{{name}}}" for name in holes)
    (tmp_path / "a.plan").write_text(f"allow command:read\ndefine start as exec:{template}\n")
    guard = Guard(tmp_path / "a.plan")
    if is_allowed:
        assert guard.call(lambda *_: "ran", "start", holes) == "ran"
    else:
        with pytest.raises(Refused):
            guard.call(print, "start", holes)
