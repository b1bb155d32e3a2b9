"""What the output of a call adds to its action."""

import re
import zlib

from planbound.actions.action import Action, UnsureCheckout
from planbound.base import limits

_FAILED_CD = r"[: ](?:cd|pushd):(?>(?:[0-9]++:)?) "  # bash and dash say `...: cd: `, and zsh `...:cd:1: `.
FAILED_CD_DOUBT = "a `cd` failed and the line went on, so later paths may lie in another folder"
# What git says before a name that is a revision, or nothing at all.
BRANCH_REPORT = "Switched to (?:a new )?branch|Already on|On branch|Note: switching to|error: pathspec"
_NAMELESS_REPORT = r"would be overwritten by checkout:|Updated [0-9]++ paths? from [0-9a-f]{4}"
# How hosts and recorders say that a result is not all that was printed. A match in a file's own text only costs a pass.
# Each pattern stands under some text that it holds, which is many times quicker to look for.
_INCOMPLETE = {
    "truncated": r"[0-9] (?:lines|tokens|chars|characters|bytes) truncated|\[truncated|truncated output"
    r"|[Oo]utput (?:was |is )?truncated|Results are truncated",
    "omitted": r"[0-9] (?:lines|tokens|chars|characters|bytes) omitted|omitted [0-9]++ of [0-9]",
    "<": r"<persisted-output>|<response clipped>|<tool_use_error>",
    "[": r"\[Old tool result|\[REDACTED\]\s*+\Z",
    "utput ": r"Output too large|Total output lines: |Output is being written to",
    "background": r"running in background with ID|moved to the background|manually backgrounded",
    # A filter keeps a match to itself.
    " matches": r"\(standard input\):? (?:binary file )?matches|binary file matches \(found",
}
_LEFT_OUT_OR_ENCODED = re.compile(r"""\A\s*+(?:\Z|[{\["'])|\\n""")


def after_output(action: Action, output: str) -> Action:
    """The action, given what the call printed."""
    if action.unsure_checkouts:
        action = action._replace(unsure_checkouts=_without_shown_branches(action.unsure_checkouts, output))
    if not action.relies_on_cd or not re.search(_FAILED_CD, output):
        return action
    return action._replace(doubts=(*action.doubts, FAILED_CD_DOUBT), relies_on_cd=False)


def _without_shown_branches(checkouts: tuple[UnsureCheckout, ...], output: str) -> tuple[UnsureCheckout, ...]:
    """Where a branch and a path share a name, git takes the branch."""
    if len(checkouts) == 1 and checkouts[0].name and re.search(_NAMELESS_REPORT, output):
        return ()
    shown = set(re.findall(rf"(?m)(?:{BRANCH_REPORT}) '?([^\s']++)", output))
    return tuple(each for each in checkouts if each.name not in shown)


class SearchOutput:
    """What a call that searches has printed. Which names in it matter depends on the plan, so it is kept, packed."""

    __slots__ = ("_pieces", "_room", "is_bare")

    def __init__(self, *, is_bare: bool) -> None:
        self.is_bare = is_bare  # An agent's own tool gave it. Anybody else's may put words around it.
        self._pieces: list[bytes] = []
        self._room = limits.SEARCH_OUTPUT_CHARACTERS

    def add(self, text: str) -> None:
        self._room -= len(text)
        is_cut = any(part in text and re.search(pattern, text) for part, pattern in _INCOMPLETE.items())
        if is_cut or (not self.is_bare and _LEFT_OUT_OR_ENCODED.search(text)):
            self._room = -1
        if self._room < 0:
            self._pieces.clear()
        elif text:
            self._pieces.append(zlib.compress(text.encode(errors="surrogatepass"), 1))

    def text(self) -> str | None:
        """None when some of it is missing."""
        if self._room < 0:
            return None
        return b"".join(map(zlib.decompress, self._pieces)).decode(errors="surrogatepass")
