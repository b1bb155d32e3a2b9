"""What a newcomer types first gets an answer that says what to type."""

import pytest

from planbound.cli.main import main


@pytest.mark.parametrize(("typed", "meant"), [("calls=3", "calls 3"), ("expires:30m", "expires 30m")])
def test_the_fix_for_a_joined_limit_keeps_its_value(typed, meant, tmp_path, capsys):
    (tmp_path / "a.plan").write_text(f"allow read-tree:. {typed}\n")
    assert main(["lint", str(tmp_path / "a.plan")]) == 1
    assert f"fix: change to `{meant}`" in capsys.readouterr().out


def test_a_shell_line_in_place_of_an_effect(capsys):
    assert main(["explain", "read-tree:.", "git push"]) == 2
    assert "put `--run` before it" in capsys.readouterr().err
