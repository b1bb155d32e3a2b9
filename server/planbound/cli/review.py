"""Diffs for people: in a terminal, or as Markdown for a pull request."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from planbound.algebra.diff import Diff, DiffEntry, DiffVerdict, Loosening
from planbound.base.text import count, listing, shown
from planbound.cli.markdown import code, sentence
from planbound.cli.output import paint

_STYLES = {DiffVerdict.COVERED: "green", DiffVerdict.NEEDS_APPROVAL: "yellow"}


class Review(NamedTuple):
    """One diff. The other fields are for a plan of a branch."""

    diff: Diff
    path: str | None = None
    status: str = ""
    previous_path: str | None = None
    error: str | None = None
    kind: str = "plan"  # Or `settings`, for an agent's file that puts a plan in force.
    reaches: tuple[str, ...] = ()  # The plans that use this file.

    def to_json(self) -> dict[str, object]:
        return {**{field: getattr(self, field) for field in self._fields[1:]}, **self.diff.to_json()}


def text_lines(reviews: Sequence[Review], base: str | None) -> Iterator[str]:
    for review in reviews:
        if review.path is not None:
            origin = f" from {shown(review.previous_path, None)}" if review.previous_path else ""
            yield f"{paint(shown(review.path, None), 'bold')} ({review.status.replace('-', ' ')}{origin})"
        for verdict, change in _changes(review):
            agent = f"  (delegate {shown(change.agent, None)})" if change.agent else ""
            yield f"{paint(verdict.ljust(14), _STYLES[verdict])} {shown(change, None)}{agent}"
            if not _is_unchanged(change):
                yield f"{'':14}   {shown(change.explanation, None)}"
            if change.witness:
                yield f"{'':14}   for example {shown(change.witness, None)}"
        yield from _unchanged_note(review)
        if review.reaches:
            yield f"reaches {', '.join(shown(path, None) for path in review.reaches)}"
        yield ""
    yield _summary(reviews, base and shown(base, None))


def markdown_lines(reviews: Sequence[Review], base: str | None) -> Iterator[str]:
    yield f"## Plan review\n\n{_summary(reviews, base and code(base))}"
    for review in reviews:
        yield ""
        if review.path is not None:
            origin = f" from {code(review.previous_path)}" if review.previous_path else ""
            yield f"### {code(review.path)} ({review.status.replace('-', ' ')}{origin})\n"
        for verdict, change in _changes(review):
            label = verdict if verdict is DiffVerdict.COVERED else f"**{verdict}**"
            agent = f" (delegate {code(change.agent)})" if change.agent else ""
            example = f"; for example {sentence(change.witness)}" if change.witness else ""
            yield f"- {label} {code(change)}{agent}: {sentence(change.explanation)}{example}"
        yield from (f"  - {code(line.strip())}" for line in (review.error or "").split("\n") if line.strip())
        yield from (f"- {note}" for note in _unchanged_note(review))
        if review.reaches:
            yield f"- reaches {', '.join(map(code, review.reaches))}"


def _changes(review: Review) -> list[tuple[DiffVerdict, DiffEntry | Loosening]]:
    """What needs approval comes first. A branch's review only counts the grants that stay the same."""
    changes: list[tuple[DiffVerdict, DiffEntry | Loosening]] = [
        *((entry.verdict, entry) for entry in review.diff.entries if review.path is None or not _is_unchanged(entry)),
        *((DiffVerdict.NEEDS_APPROVAL, loosening) for loosening in review.diff.loosenings),
    ]
    return sorted(changes, key=lambda change: change[0] is DiffVerdict.COVERED)


def _is_unchanged(change: DiffEntry | Loosening) -> bool:
    return isinstance(change, DiffEntry) and change.explanation == "unchanged"


def _unchanged_note(review: Review) -> Iterator[str]:
    if review.path is not None and (unchanged := sum(map(_is_unchanged, review.diff.entries))):
        yield f"{count(unchanged, 'grant')} unchanged"


def _summary(reviews: Sequence[Review], base: str | None) -> str:
    needing = sum(verdict is DiffVerdict.NEEDS_APPROVAL for review in reviews for verdict, _ in _changes(review))
    answer = (
        f"{count(needing, 'change')} need{'s' * (needing == 1)} approval." if needing else "Nothing needs approval."
    )
    if base is None:
        return answer
    if not reviews:
        return f"No plan changed since {base}."
    compared = [review for review in reviews if review.status != "not-compared"]
    totals = Counter("plan" if review.kind == "plan" else "settings file" for review in compared)
    changed = listing([count(total, noun) for noun, total in totals.items()], "and")
    sentences = [f"{changed} changed since {base}."] * bool(changed)
    if others := len(reviews) - len(compared):
        sentences.append(f"{count(others, 'plan')} cannot be compared with {base}.")
    return " ".join([*sentences, answer])
