"""The parser finds the commands and redirects that shfmt finds, or says that it cannot."""

import json
import random
import shutil
import subprocess
from collections import Counter

import pytest

from planbound.actions.shell import nodes
from planbound.actions.shell.parser import parse
from planbound.actions.shell.scanner import WorkBudget
from tests.actions.spelling import action
from tests.support import shared

needs_shfmt = pytest.mark.skipif(shutil.which("shfmt") is None, reason="shfmt is not installed")

OPERATORS = (">", ">>", "<", "<>", "<&", ">&", ">|", "&>", "&>>", "<<<", "<<", "<<-")
WORDS = (
    *(
        "a",
        "-b",
        "c=d",
        "e#f",
        "'g; h'",
        '"i | j"',
        "k'l'\"m\"",
        "\\;",
        "$n",
        '"$o"',
        "${p:-q r}",
        "*.s",
        "{t,u}",
        "~/v",
    ),
    *("2", "done", "!", "}", "$((1 + 2))", "$'w\\'x'", '"y\\"z"', "'$(no)'", '"\\$(no)"', "é", '"a\nb"', "''", "$#"),
)
NESTED_WORDS = ("$( {} )", '"x $( {} ) y"', "<( {} )", "${{v:-$( {} )}}", "$((1 + $( {} )))")
COMPOUNDS = (
    *(
        "{} && {}",
        "{} ||\n{}",
        "{} | {}",
        "{}|&{}",
        "( {} )",
        "{{ {}; }} >out",
        "{{ {} & {}\n}}",
        "{{ {} # ) `no`\n{}; }}",
    ),
    *("if {}; then {}; else {}; fi", "while {}\ndo {}; done <in", "for v in a $( {} ); do {}; done"),
    *("case $v in a|b) {};; *) {};; esac", "{{ f() {{ {}; }}; }}", "[[ -n $( {} ) && a < b ]]", "{{ ! m; {}; }}"),
    *("{{ m <<E | n\n' $( n ) \\$(no)\nE\n{}; }}", "{{ m <<'E'\n$(no) )\nE\n{}; }}", "{{ m <<-E\n\t`n`\n\tE\n{}; }}"),
)


def generated_line(chance, depth):
    if depth and chance.random() < 0.6:
        return chance.choice(COMPOUNDS).format(*(generated_line(chance, depth - 1) for _ in range(3)))
    words = [*chance.choice(((), (), (), ("A=1",), ("A='x y'", "B=`n`"))), chance.choice(("m", "./n", "'o'", "iffy"))]
    for _ in range(chance.randrange(4)):
        if depth and chance.random() < 0.2:
            words.append(chance.choice(NESTED_WORDS).format(generated_line(chance, depth - 1)))
        elif chance.random() < 0.2:
            words.append(chance.choice((">f", "2>&1", "2>/dev/null", ">> 'g h'", "<$i", "&>j", "<<<k", "3<>l")))
        else:
            words.append(chance.choice(WORDS))
    return chance.choice((" ", " ", "  ", "\t", " \\\n ")).join(words)


def real_lines():
    with open(shared("traces/shell-lines.jsonl"), encoding="utf-8") as lines:
        return [json.loads(line)["command"] for line in lines]


def shfmt_statements(lines):
    """One run for all the lines, each in a subshell of its own."""
    script = "".join(f"(\n{line}\n)\n" for line in lines)
    done = subprocess.run(["shfmt", "--to-json"], input=script.encode(), capture_output=True, check=False)
    assert done.returncode == 0, done.stderr
    statements = json.loads(done.stdout)["Stmts"]
    assert len(statements) == len(lines)
    return statements


def their_text(word, quoted=False):
    texts = []
    for part in word.get("Parts", ()):
        if part["Type"] == "DblQuoted":
            texts.append(their_text(part, quoted=True))
        elif part["Type"] == "SglQuoted":
            texts.append(part.get("Value", ""))
        else:
            texts.append(part["Value"] if part["Type"] == "Lit" else "\0")
    return "".join(texts) if quoted else comparable("".join(texts))


def our_text(word):
    parts = (word,) if isinstance(word, str) else word
    texts = (part if isinstance(part, str) else part.text if type(part) is nodes.Bare else "\0" for part in parts)
    return comparable("".join(texts))


def comparable(text):
    return text.replace("\\", "")  # shfmt keeps escapes as they are written.


def their_findings(tree, operators):
    if isinstance(tree, list):
        for member in tree:
            yield from their_findings(member, operators)
    elif isinstance(tree, dict):
        if tree.get("Type") == "CallExpr" and tree.get("Args"):
            yield tuple(map(their_text, tree["Args"]))
        for redirect in tree.get("Redirs", ()):
            operator = operators[redirect["Op"]]
            target = "" if operator in ("<<", "<<-") else their_text(redirect["Word"])
            yield "redirect", redirect.get("N", {}).get("Value", ""), operator, target
        yield from their_findings(list(tree.values()), operators)


def our_findings(tree):
    if isinstance(tree, nodes.Redirect):
        yield (
            "redirect",
            tree.descriptor,
            tree.operator,
            "" if tree.operator in ("<<", "<<-") else our_text(tree.target),
        )
        yield from our_findings(tree.target)
    elif isinstance(tree, list | tuple):
        if isinstance(tree, nodes.Simple) and tree.words:
            yield tuple(map(our_text, tree.words))
        for member in tree:
            yield from our_findings(member)


@pytest.fixture(scope="module")
def operators():
    """shfmt numbers its operators differently from one version to the next."""
    statements = shfmt_statements([f"m {operator}E\nE" for operator in OPERATORS])
    numbers = (statement["Cmd"]["Stmts"][0]["Redirs"][0]["Op"] for statement in statements)
    return dict(zip(numbers, OPERATORS, strict=True))


def compare(lines, operators):
    """Check each line that the parser accepts, and return those that it does not."""
    refused = []
    for line, statement in zip(lines, shfmt_statements(lines), strict=True):
        tree, problem = parse(line, WorkBudget())
        if problem:
            refused.append(line)
        else:
            assert Counter(our_findings(tree)) == Counter(their_findings(statement, operators)), line
    return refused


@needs_shfmt
def test_real_lines(operators):
    assert compare(real_lines(), operators) == []


@needs_shfmt
def test_generated_lines(operators):
    chance = random.Random(1)
    assert compare([generated_line(chance, 3) for _ in range(500)], operators) == []


def test_few_real_lines_are_unproven():
    actions = list(map(action, real_lines()))
    assert sum(bool(found.doubts or found.unknowns) for found in actions) <= 0.03 * len(actions)
