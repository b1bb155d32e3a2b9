"""The statements that a resolved plan keeps as they were written. The hook loads these, and no others."""

from typing import NamedTuple

from planbound.syntax.values import spell_name


class KeyedTool(NamedTuple):
    """A tool, and the arguments by which a contract line tells its calls apart."""

    tool: str
    arguments: tuple[str, ...] = ()

    def __str__(self) -> str:
        return spell_name(self.tool) + (f"({','.join(self.arguments)})" if self.arguments else "")


class Require(NamedTuple):
    first: KeyedTool
    then: KeyedTool

    def __str__(self) -> str:
        return f"require {self.first} before {self.then}"


class TraceLine(NamedTuple):
    pattern: str
    root: str | None = None
    tags: tuple[str, ...] = ()
    required: bool = True  # Unless the line says `optional`.
    expect_fail: bool = False


class Gate(NamedTuple):
    errors: int | None = None
    warnings: int | None = None
    findings: int | None = None
    unproven: int | None = None
