"""A month of made-up work in a small Python project."""

import random

from tests.forecast.project import refused

STANDING_PLAN = """\
# Everyday work in this project.
deny  read:**/.env*

allow read-tree:.
allow write-tree:src
allow command:read
allow command:run,pytest
allow net:pypi.org,GET

ask   command:publish,git
"""
_TITLES = ("Fix operator precedence", "Add unary minus", "Speed up the tokenizer", "Document the grammar")


def record_a_month(project):
    chance = random.Random(4)

    def edit(path):
        return "Edit", {"file_path": f"{project.folder}/{path}", "old_string": "a", "new_string": "b"}

    weighted = {
        300: lambda: ("Read", {"file_path": f"{project.folder}/src/{chance.choice(('parser', 'lexer'))}.py"}),
        200: lambda: edit("src/parser/expression.py"),
        150: lambda: chance.choice(("git status", "git diff", "grep -rn precedence src", "pytest -q")),
        24: lambda: chance.choice(("make lint", "make lint 2>&1 | tail -20", "make lint && git status")),
        16: lambda: chance.choice(
            ('git add -A && git commit -m "Fix the parser"', "git checkout -b fix", "git add -u")
        ),
        12: lambda: edit(f"tests/test_{chance.choice(('parser', 'lexer', 'numbers'))}.py"),
        7: lambda: chance.choice(("git push origin fix", "git push origin fix", refused("git push --force"))),
        3: lambda: "python3 -c 'import calculator; print(calculator.parse(\"1+2\"))'",
        2: lambda: "rm -rf build",
        1: lambda: "cat .env",
    }
    for day in range(30):
        makers = chance.choices(list(weighted.values()), list(weighted), k=chance.randint(10, 130))
        project.record(
            *(make() for make in makers), title=chance.choice(_TITLES), modified=1_780_300_000 + day * 86_400
        )
