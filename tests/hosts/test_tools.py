import pytest
from hypothesis import given
from hypothesis import strategies as st

from planbound.actions.named_files import files_named_in
from planbound.actions.templates import defined_action
from planbound.actions.tools import ToolTable
from planbound.hosts import model_apis
from planbound.hosts.claude_code.tools import TOOLS as CLAUDE_CODE
from planbound.hosts.codex.tools import TOOLS as CODEX
from tests.actions.spelling import PLACES, action, spelled
from tests.support import ROOT

BOTH = ToolTable({**CLAUDE_CODE.tools, **CODEX.tools}, is_fixed=True)
action_of, summarize = BOTH.action_of, BOTH.summarize
PATCH = (
    "*** Begin Patch\n*** Add File: a\n+*** Delete File: no\n*** Update File: b\n*** Move to: c\n@@\n-x\n+y\n"
    "*** Delete File: d\r\n*** End Patch"
)
CALLS = [
    ("Read", {"file_path": "~/a"}, "read:~/a"),
    ("Read", {}, "doubt"),
    ("Read", "a", "doubt"),
    ("Write", {"file_path": 3}, "doubt"),
    ("NotebookEdit", {"notebook_path": "/home/dev/app/a.ipynb"}, "write:a.ipynb"),
    ("Glob", {"pattern": "**/*.py"}, "read:."),
    ("Glob", {"pattern": "/etc/ssh/*", "path": "src"}, "read://etc/ssh"),
    ("Glob", {"pattern": "*/../../*"}, "read?"),
    ("Grep", {"pattern": "x"}, "read-tree:."),
    ("Grep", {"pattern": "x", "path": "a.py"}, "read:a.py"),
    ("Grep", {"pattern": "x", "path": "a", "glob": "*.{c,h},*.s"}, "read:a/**/*.c read:a/**/*.h read:a/**/*.s"),
    ("Grep", {"pattern": "x", "glob": "{.env,a/*.c}"}, "read:**/.env read:**/*.c"),
    ("WebFetch", {"url": "https://u@A.example:1/x"}, "net:a.example:1,GET"),
    ("WebFetch", {"url": "https://a_b/"}, "net?"),
    ("Skill", {"skill": "commit"}, "tool:Skill/commit"),
    ("Agent", {}, ""),
    ("PowerShell", {"command": "ls"}, "doubt"),
    ("Bash", {"command": "cat a"}, "read:a"),
    ("Bash", {"command": []}, "doubt"),
    ("shell", {"command": ["bash", "-lc", "cat a"], "workdir": "src"}, "read:src/a"),
    ("shell", {"command": ["cat", "$A", "*"]}, 'read:$A read:"\\u002a"'),
    ("shell", {"command": ["apply_patch", PATCH]}, "write:a delete:b write:c delete:d"),
    ("local_shell", {"action": {"command": ["m"], "env": {"PATH": "."}}}, "exec:m doubt"),
    ("exec_command", {"cmd": "cat a", "workdir": "file:///tmp"}, "read://tmp/a"),
    ("exec_command", {"cmd": "cat a", "shell": "/bin/zsh"}, "read:a"),
    ("exec_command", {"cmd": "cat a", "shell": "pwsh"}, "doubt"),
    ("apply_patch", PATCH, "write:a delete:b write:c delete:d"),
    ("apply_patch", {"patch": "nonsense"}, "doubt"),
    ("file_change", {"changes": [{"path": "a", "kind": {"type": "update", "move_path": "b"}}]}, "delete:a write:b"),
    ("file_change", {"changes": [3, {"path": "a", "kind": "delete"}]}, "delete:a doubt"),
    ("write_stdin", {"session_id": 1, "chars": "\x03"}, ""),
    ("write_stdin", {"session_id": 1, "chars": "rm a\n"}, "doubt"),
    ("exec", "tools.exec_command({})", "doubt"),
    ("update_plan", {"plan": []}, ""),
    ("mcp__a__b", None, "tool:mcp__a__b"),
]
json_values = st.recursive(
    st.none() | st.integers() | st.text(max_size=8),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(
            st.sampled_from(sorted({key for _, a, _ in CALLS if isinstance(a, dict) for key in a})), inner
        )
    ),
    max_leaves=6,
)


@pytest.mark.parametrize(("tool", "arguments", "expected"), CALLS)
def test_effects(tool, arguments, expected):
    found = action_of(tool, arguments, PLACES)
    assert spelled(found) == expected
    assert found.observed[0].text == f"tool:{tool}"


@given(st.sampled_from([tool for tool, _, _ in CALLS]), json_values)
def test_any_arguments_give_an_action_and_a_summary(tool, arguments):
    assert action_of(tool, arguments, PLACES).observed
    assert summarize(tool, arguments).isprintable()


def test_sizes_are_bytes_of_the_text_written():
    assert action_of("Write", {"file_path": "a", "content": "é\ud800"}, PLACES).needs[0].size == 5
    edits = [{"new_string": "ab"}, {"new_string": "c"}]
    assert action_of("MultiEdit", {"file_path": "a", "edits": edits}, PLACES).needs[0].size == 3
    assert action_of("Read", {"file_path": "a"}, PLACES).needs[0].size is None


def test_only_an_agents_own_tools_are_fixed():
    assert [CLAUDE_CODE.is_fixed(tool) for tool in ("Bash", "Task", "update_plan", "wait")] == [
        True,
        True,
        False,
        False,
    ]
    assert not model_apis.TOOLS.is_fixed("Bash")
    assert [CLAUDE_CODE.is_file_tool(tool) for tool in ("Read", "Bash")] == [True, False]


@pytest.mark.parametrize(
    ("tool", "arguments", "expected"),
    [
        ("update_plan", {"customer": 1, "plan": "gold"}, "tool:update_plan"),
        ("TaskUpdate", {"ticket": 7}, "tool:TaskUpdate"),
        ("Agent", {}, "tool:Agent"),
        ("Read", {"book": "Emma"}, "tool:Read"),
        ("Read", {"file_path": "a"}, "read:a"),
        ("Read", {"file_path": 3}, "doubt"),
        ("Bash", {}, "doubt"),
        ("Bash", "cat .env", "doubt"),
    ],
)
def test_where_anybody_names_the_tools_no_name_is_free_of_effects(tool, arguments, expected):
    assert spelled(model_apis.TOOLS.action_of(tool, arguments, PLACES)) == expected


def test_every_tool_is_documented():
    page = (ROOT / "docs" / "effects-of-calls.md").read_text(encoding="utf-8")
    assert [tool for tool in {**BOTH.tools, **model_apis.TOOLS.tools} if f"`{tool}`" not in page] == []


@pytest.mark.parametrize(
    ("tool", "arguments", "summary"),
    [
        ("Bash", {"command": "A_TOKEN=x m\n\x1b"}, "A_TOKEN=REDACTED m\\n\\x1b"),
        ("apply_patch", PATCH, "a, b, c, d"),
        ("login", {"user": "a", "password": "b c", "more": {"token": "d"}}, "user=a password=REDACTED more={…}"),
        ("Read", {"file_path": "a" * 999}, "a" * 159 + "…"),
    ],
)
def test_summaries(tool, arguments, summary):
    assert summarize(tool, arguments) == summary


@pytest.mark.parametrize(
    ("line", "output", "named"),
    [
        ("grep -rn x .", "./a b.py:3:x\n./.env:1:x\n./a b.py:4:x", ["a b.py", ".env"]),
        ("cd src && rg x", "a.py:x: y", ["src/a.py"]),
        ("rg --heading -n x", "a.py\n1:x\n\nb.py\n2:.env", ["a.py", "b.py"]),
        ("grep -rl x", ".env\nsrc/a", [".env", "src/a"]),
        ("grep -r x .", "Binary file ./a.bin matches\ngrep: ./.env: Permission denied", ["a.bin"]),
        ("grep -rn x", ".gitignore:3:.env", [".gitignore"]),
        ("grep -rn -A1 x", ".env.example:1:x\n.env.example-2-a:b", [".env.example"]),
        ("grep -r -A1 x", ".env.example:x\n.env.example-a:b", [".env.example"]),
        ("grep -rh x", ".env:1:x", []),
        ("cat .gitignore; grep -rl x", ".env\n", []),
        ("cat Makefile; grep -r x", ".env: .env.example\n", []),
        ("rg x", ".env:1:x", [".env"]),
        ("rg x src", "docs/a:1:x\nsrc/a:1:x", ["src/a"]),
        ("cat *.md", "a.md:1:x", []),
    ],
)
def test_files_named_by_a_search(line, output, named):
    assert ["/".join(need.effect.segments) for need in files_named_in(output, action(line), PLACES, None)] == named


def test_files_named_by_the_grep_tool():
    search = action_of("Grep", {"pattern": "x"}, PLACES)
    named = files_named_in("Found 2 files\n/home/dev/app/.env\nsrc/a\n", search, PLACES, None)
    assert [need.effect.text for need in named] == ["read:.env", "read:src/a"]


@pytest.mark.parametrize(
    ("template", "arguments", "expected"),
    [
        ("write:reports/{name}", {"name": "a.md"}, "write:reports/a.md"),
        ("write:reports/{name}", {"name": "../../x"}, "write:~/x"),
        ("write:reports/{name}", {"name": 'a,"*{name}'}, 'write:"reports/a,\\"\\u002a{name}"'),
        ("read:{file.path}", {"file": {"path": "/etc/a"}}, "read://etc/a"),
        ("delete:{paths}", {"paths": ["a", "b"]}, "delete:a delete:b"),
        ("read:{folder}/**/*.md", {"folder": "docs"}, "read:docs/**/*.md"),
        ("read:{folder}/**", {"folder": "docs"}, "read-tree:docs"),
        ("read:{folder}/*.md", {"folder": "docs"}, "read:docs/*.md"),
        ("read-tree://tmp/{id}", {"id": 3}, "read-tree://tmp/3"),
        ("exec:git,{arguments}", {"arguments": ["log", "a,b"]}, 'exec:git,log,"a,b"'),
        ("net:{url},{method}", {"url": "https://u@A.example/x", "method": "post"}, "net:a.example,POST"),
        ("net:{team}.example,GET", {"team": "other.test/"}, "net:other.test,GET"),
        ("net:{url},GET", {"url": "a b"}, "doubt"),
        ("tool:book/{cabin}", {"cabin": "*"}, 'tool:"book/\\u002a"'),
        ("tool:book/{cabin}", {}, "doubt"),
        ("tool:book/{cabin}", {"cabin": {}}, "doubt"),
        ("tool:book/{cabin}", None, "doubt"),
    ],
)
def test_defined_tools(template, arguments, expected):
    assert spelled(defined_action("t", [template], arguments, PLACES)) == expected


def test_a_defined_tool_is_observed_and_has_a_size():
    assert defined_action("t", [], None, PLACES).observed[0].text == "tool:t"
    assert defined_action("t", ["write:a"], {"content": "é"}, PLACES).needs[0].size == 2
    assert defined_action("t", ["write:a"], {}, PLACES).needs[0].size is None


@pytest.mark.parametrize(
    ("pattern", "expected"), [("{src,/etc}/*", "read?"), ("{~,a}/*", "read?"), ("{a,b}/*", "read:.")]
)
def test_a_choice_in_a_glob_may_leave_the_folder(pattern, expected):
    assert spelled(action_of("Glob", {"pattern": pattern}, PLACES)) == expected
