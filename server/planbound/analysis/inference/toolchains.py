"""Which of the sets for toolchains a project needs."""

from collections.abc import Collection, Sequence
from functools import cache

from planbound.algebra.abilities import ONLY_READ
from planbound.algebra.index import GrantIndex
from planbound.algebra.paths import PathScope
from planbound.algebra.permit import index_grants
from planbound.analysis.inference.uses import Use
from planbound.plans.shipped_sets import set_document

# Each set, with the files at a project's top that tell of it, in lower case.
_FILES = {
    "python": ("pyproject.toml", "setup.py", "requirements.txt", "tox.ini"),
    "node": ("package.json",),
    "go": ("go.mod", "go.work"),
    "rust": ("cargo.toml",),
    "java": ("pom.xml", "build.gradle", "build.gradle.kts"),
    "make": ("makefile", "gnumakefile", "justfile", "mise.toml", ".mise.toml"),
}


def toolchains_of(uses: Sequence[Use], files: Collection[str]) -> list[str]:
    """`files` are the names at the project's top. A run that opened such a file shows that it is there, too."""
    paths = (use.effect for use in uses if isinstance(use.effect, PathScope) and not use.effect.is_set)
    opened = (path.segments[0] for path in paths if path.anchor == "." and len(path.segments) == 1)
    names = {name.lower() for name in (*files, *opened)}
    works = {(use.effect, use.view): use for use in uses if use.view.command and use.view.command.abilities - ONLY_READ}
    return [
        name
        for name, marks in _FILES.items()
        if not names.isdisjoint(marks) or any(use.payers(_grants_of(name)) for use in works.values())
    ]


@cache
def _grants_of(name: str) -> GrantIndex:
    return index_grants(set_document(name).root.grants)
