"""A parsed shell line. It keeps what bears on effects and little else."""

from typing import NamedTuple


class UnknownSyntax(Exception):
    """The parser cannot go on. The message says what it met."""


class Bare(NamedTuple):
    """Unquoted text, in which wildcards, braces and a tilde keep their meaning."""

    text: str


class Variable(NamedTuple):
    name: str
    quoted: bool


class Computed(NamedTuple):
    """An expansion whose value is never known: `${x%.c}`, `$((n + 1))`, `$1`."""

    inner: tuple["Part", ...]
    splits: bool
    assigns: tuple[str, ...] = ()
    doubt: str | None = None
    evaluated: int = 0  # How many of `inner`, from its end, are taken as arithmetic.
    is_number: bool = False


class Substitution(NamedTuple):
    script: "Node"
    quoted: bool
    is_file: bool = False  # `<(...)` and `>(...)` stand for a pipe's name.


Part = str | Bare | Variable | Computed | Substitution  # A `str` is quoted text.
Word = str | tuple[Part, ...]  # A `str` is a word that needs no expansion.


class Redirect:
    __slots__ = ("descriptor", "operator", "target")

    def __init__(self, descriptor: str, operator: str, target: Word) -> None:
        self.descriptor = descriptor
        self.operator = operator
        self.target = target  # For a here-document, its body, which is only read at the end of the line.


class Simple(NamedTuple):
    assignments: list[tuple[str, Word]]
    words: list[Word]
    redirects: list[Redirect]


class Series(NamedTuple):
    commands: list["Node"]


class Chain(NamedTuple):
    first: "Node"
    rest: list[tuple[str, "Node"]]  # Each with its `&&` or `||`.


class Pipeline(NamedTuple):
    commands: list["Node"]
    negated: bool


class Subshell(NamedTuple):
    body: "Node"


class Redirected(NamedTuple):
    body: "Node"
    redirects: list[Redirect]


class If(NamedTuple):
    branches: list[tuple["Node", "Node"]]
    otherwise: "Node"


class Case(NamedTuple):
    words: list[Word]  # The subject and every pattern.
    bodies: list["Node"]
    falls_through: bool


class Loop(NamedTuple):
    condition: "Node"
    body: "Node"


class For(NamedTuple):
    name: str
    words: list[Word]
    body: "Node"


class Function(NamedTuple):
    name: str
    body: "Node"


class Test(NamedTuple):
    """`[[ ... ]]` and `(( ... ))`: words that are expanded, and no command."""

    words: list[Word]


Node = Simple | Series | Chain | Pipeline | Subshell | Redirected | If | Case | Loop | For | Function | Test
