"""The form of every entry, its examples, and the page that is made from them."""

import os
import shlex
import subprocess
import sys
import tomllib
from importlib import import_module
from pathlib import Path

import pytest

from planbound.actions.programs.catalogue import CatalogueError, Program, find_namesake, find_program, program_names
from planbound.actions.programs.credentials import mask_options
from planbound.actions.programs.launches import launch_of
from planbound.algebra.abilities import in_order, with_brought, without_brought
from tests.actions.spelling import action
from tests.support import ROOT

NAMES = sorted(program_names())
DESCRIBED = [name for name in NAMES if find_program(name).same_as is None]
PAGE = ROOT / "docs/programs.md"
TABLE_HEADING = "## The known programs\n"


def facts_of_first_command(found, name):
    views = [*(need.view for need in found.needs), *(view for _, view in found.observed_views)]
    return next(view.command for view in views if view.command and find_program(view.command.words[0]).root is name)


@pytest.mark.parametrize("name", DESCRIBED)
def test_an_entry_is_well_formed(name):
    program = find_program(name)
    commands = program.commands()
    whole = tomllib.loads(Path(program.file).read_text(encoding="utf-8"))
    assert {" ".join(command.words) for command in commands[1:]} == set(whole.get("commands", ()))
    assert program.root.summary
    assert program.root.source
    for command in commands:
        assert program.possible(command) == {each for below in program.commands(command) for each in below.possible}
        assert command.examples or program.has_subcommands(command), f"`{' '.join(command.words)}` has no example"
        for code in command.code:
            module, _, function = code.partition(":")
            assert callable(getattr(import_module(f"planbound.actions.{module}"), function))


@pytest.mark.parametrize("name", DESCRIBED)
def test_the_examples_of_an_entry(name):
    program = find_program(name)
    for command in program.commands():
        for example in command.examples:
            found = action(example.line)
            facts = facts_of_first_command(found, program.root)
            effects = [str(need.effect).replace(",public", "") for need in found.needs if need.effect.family != "exec"]
            effects += [f"{unknown.family}?" for unknown in found.unknowns]
            assert (with_brought(facts.abilities) if facts.known else None) == example.abilities, example.line
            assert sorted(effects) == sorted(example.effects), example.line
            assert facts.abilities <= program.possible(command), f"{example.line}: add the ability to `may`"
            assert example.canonical in (None, shlex.join(facts.words)), example.line
            assert not found.doubts or example.abilities is None, example.line


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("summary = ", "Invalid value"),
        ('abilites = "run"', "`abilites` is not a key"),
        ('abilities = "fly"', "`fly` is no ability"),
        ("options = 1", "`options` must be a string"),
        ('options = "force"', "`force` is no option"),
        ('options = "-o=rite"', "`rite` is no role"),
        ('options = "@odd"', "`@odd` is not in `option-sets`"),
        ('operands = "read... write..."', "repeats more than one role"),
        ('options = "-f|--force"\nwhen = [{ option = "-f" }]', "`-f` in `when` is not the last name"),
        ('when = [{ operand = "(" }]', "no regular expression"),
        ('default = "push"', "no subcommand `push`"),
        ('same-as = "nothing"', "`same-as` must name another entry"),
        ("[commands.a]\n[commands.a]", "two tables"),
        ('[commands."a b"]', "no table"),
        ("[commands.a]\nknown = 1", "in the table of `a`: `known` must be true or false"),
    ],
)
def test_a_malformed_entry_is_an_error_that_names_its_file(text, cause, tmp_path):
    (tmp_path / "odd.toml").write_text(text + "\n")
    with pytest.raises(CatalogueError, match=r"odd\.toml") as error:
        Program("odd", str(tmp_path / "odd.toml")).commands()
    assert cause in str(error.value)


def test_only_a_program_in_a_system_folder_is_the_one_described():
    git = find_program("git")
    assert [find_program(word) for word in ("git.exe", "/usr/bin/git", "./git", "../git", "Git")] == [
        git,
        git,
        *[None] * 3,
    ]
    assert find_namesake("C:\\tools\\Git.exe") is git


def test_a_line_loads_only_the_entry_and_the_code_that_it_needs():
    script = (
        "import sys\n"
        "sys.addaudithook(lambda event, args: event == 'open' and str(args[0]).endswith('.toml') and print(args[0]))\n"
        "from planbound.actions.places import places_for\n"
        "from planbound.actions.shell.effects import shell_action\n"
        "shell_action('git rev-parse HEAD', places_for('/app'))\n"
        "print(*[name for name in sys.modules if '.programs.code.' in name])"
    )
    output = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert [Path(line).name for line in output.split()] == ["git.toml"]


@pytest.mark.parametrize(
    ("line", "launch"),
    [
        ("git status", ("program", 0, 0)),
        ("sudo -u dev env A=1 timeout 5 m x", ("program", 5, 7)),
        ("timeout 5", ("open", 0, 2)),
        ("bash", ("input", 0, 1)),
        ("bash -c", ("input", 0, 2)),
        ("bash -lc 'm x'", ("inline", 0, 2)),
        ("env /bin/bash -e run.sh a", ("file", 1, 3)),
        ("bash --version", ("query", 0, 1)),
    ],
)
def test_what_a_command_runs_in_the_end(line, launch):
    assert launch_of(shlex.split(line)) == launch


def test_the_words_that_hold_a_credential():
    assert sorted(mask_options(["timeout", "5", "curl", "-su", "a:b", "--oauth2-bearer=c", "a.example"])) == [4, 5]


def table_of_programs():
    def spelled(abilities):
        return ", ".join(in_order(without_brought(abilities)))

    def abilities(command):
        more = command.possible - command.abilities
        usual = spelled(command.abilities) if command.known else "not known"
        return usual + (f" (some lines: {', '.join(in_order(more))})" if more else "")

    rows, sections = [], []
    for name in DESCRIBED:
        program = find_program(name)
        names = ", ".join(f"`{each}`" for each in NAMES if find_program(each).root is program.root)
        grant = "Yes" if program.root.needs_grant else "No"
        has_section = program.has_subcommands(program.root)
        cell = f"[By subcommand](#{name.replace('.', '')})" if has_section else abilities(program.root)
        rows.append(f"| {names} | {program.root.summary} | {grant} | {cell} |")
        groups = {}
        for command in program.commands()[1:]:
            if command.examples:
                groups.setdefault(abilities(command), []).append(f"`{' '.join(command.words)}`")
        if has_section:
            sections += ["", f"### {name}", "", "| Abilities | Subcommands |", "|---|---|"]
            sections += [f"| {key} | {', '.join(words)} |" for key, words in sorted(groups.items())]
    head = ["", "| Program | What it does | Needs a grant of its own | Abilities |", "|---|---|---|---|"]
    return "\n".join([*head, *rows, *sections, ""])


def test_the_page_lists_the_catalogue():
    written = PAGE.read_text(encoding="utf-8")
    expected = written.partition(TABLE_HEADING)[0] + TABLE_HEADING + table_of_programs()
    if os.environ.get("UPDATE_DOCS"):
        PAGE.write_text(written := expected, encoding="utf-8")
    assert written == expected, "run this test with UPDATE_DOCS=1"
