"""Rules about the source that no linter has."""

import re

from planbound.hosts.claude_code.tools import TOOLS as CLAUDE_CODE
from planbound.hosts.codex.tools import TOOLS as CODEX
from tests.support import ROOT

PACKAGE = ROOT / "server" / "planbound"


def lines_matching(pattern, files):
    return [
        f"{file.relative_to(ROOT)}:{number}"
        for file in files
        for number, line in enumerate(file.read_text(encoding="utf-8").split("\n"), 1)
        if re.search(pattern, line)
    ]


def test_no_folder_but_hosts_names_an_agent_or_one_of_its_tools():
    # Names that are plain words (`Read`, `shell`) count only in quotes. The others are model APIs' own kinds of item.
    of_apis = {"apply_patch", "local_shell", "shell", "exec", "wait", "tool_search", "bash", "web_search", "web_fetch"}
    tools = {*CLAUDE_CODE.tools, *CODEX.tools} - of_apis - {"Agent"}  # That one is also a label.
    coined = [tool for tool in tools if re.search(r"[a-z][A-Z_.]", tool)]
    pattern = rf"""(?i:claude|codex|copilot)|\b(?:{"|".join(coined)})\b|["'`](?:{"|".join(tools)})["'`]"""
    files = [file for file in PACKAGE.rglob("*.py") if file.relative_to(PACKAGE).parts[0] != "hosts"]
    assert lines_matching(pattern, [*files, *(ROOT / "vscode-client" / "src").rglob("*.ts")]) == []
    assert lines_matching(pattern, [PACKAGE / "hosts" / "codex" / "tools.py"])


def test_no_pattern_has_a_possessive_group():
    """Before Python 3.11.5 they match wrongly. An atomic group says the same, and is right everywhere."""
    files = [*PACKAGE.rglob("*.py"), *PACKAGE.rglob("*.toml"), ROOT / "grammar" / "plan.lark"]
    assert lines_matching(r"(?<!\\)\)(?:[*+?]|\{+[0-9,]+\}+)\+", files) == []
