"""Describing and mending a grant that does not fit a ceiling or a parent."""

from collections.abc import Iterator, Sequence

from planbound.algebra.budget import KEYWORDS, UNBOUNDED, Budget, Grant
from planbound.algebra.fitting import Fit
from planbound.algebra.misfit import Misfit, limit_index
from planbound.algebra.permit import Permit
from planbound.algebra.restrictions import Restriction, Restrictions
from planbound.algebra.witness import Witness, find_witness
from planbound.analysis.diagnostic import Fix
from planbound.analysis.edits import remove_line, rewrite, rewrite_grant
from planbound.analysis.programs import CATALOGUE
from planbound.base.text import listing, shown
from planbound.syntax.document import Document
from planbound.syntax.statements import Line, Span

_MOST_PIECES = 8


def span_at_fault(line: Line, misfit: Misfit) -> Span:
    """The limit, the methods or the class that is too much, else the effect."""
    index = limit_index(misfit)
    if index is not None:
        return line.clause(KEYWORDS[index].upper()) or line.subject
    if misfit.argument:
        return line.total(misfit.argument) or line.subject
    items = line.subject_text.split(",")
    item = {"method": 1, "class": 2}.get(misfit.dimension)
    if item is None or item >= len(items):
        return line.subject
    start = line.subject.start + len(",".join(items[:item])) + 1
    return Span(start, start + len(items[item]))


def example_note(fitted: Fit, index: int, restrictions: Restrictions) -> str | None:
    witness = find_witness(fitted, index, restrictions, CATALOGUE)
    is_news = witness is not None and witness != Witness(fitted.inner[index].effect)
    return f"for example: {shown(witness, 300)}" if is_news else None


def narrowed(fitted: Fit, index: int) -> list[Grant]:
    """The most of a misfit that would fit in what the outer side has left."""
    grant, outer = fitted.inner[index], fitted.outer
    scoped = [at for at in outer.containing(grant.effect) if fitted.remaining(at).calls != 0]
    if scoped:
        budgets = (grant.budget.intersect(fitted.remaining(at)) for at in scoped)
        return [Grant(grant.effect, max(budgets, key=_generosity))]
    pieces: list[Grant] = []
    for position in outer.meeting(grant.effect):
        left = fitted.remaining(position)
        shared = outer.grants[position].effect.intersect(grant.effect) if left.calls != 0 else []
        budget = grant.budget.intersect(left)
        # Each piece takes the whole budget, so a counted one cannot be used twice.
        pieces += [Grant(scope, budget) for scope in (shared[:1] if outer.grants[position].counted else shared)]
    if len(pieces) > _MOST_PIECES**2:
        return []
    widest = [
        piece
        for piece in dict.fromkeys(pieces)
        if not any(o != piece and o.effect.contains(piece.effect) and o.budget.contains(piece.budget) for o in pieces)
    ]
    return widest if len(widest) <= _MOST_PIECES else []


def misfit_fixes(document: Document, number: int, fitted: Fit, index: int, outer: Permit) -> Iterator[Fix]:
    grant, pieces = fitted.inner[index], narrowed(fitted, index)
    for choice in [[piece] for piece in pieces] if grant.counted else [pieces] if pieces else []:
        yield Fix(narrowing_title(grant, choice), (rewrite_grant(document, number, choice),), narrows=True)
    if outer.restrictions.permitter(grant.effect):
        yield Fix("Change to `ask`", (rewrite(document, number, [f"ask   {grant.effect}"]),))
    yield from removals(document, number)


def ask_fixes(document: Document, number: int, ask: Restriction, outer: Permit) -> Iterator[Fix]:
    asked = ask.permits
    assert asked is not None
    inherited = outer.restrictions.about(ask.pattern.family)
    own = (line for _, line in document.block_at(number).restrictions)
    if any(line.verb == "deny" and line.covers(ask) for line in (*own, *inherited)):
        yield from removals(document, number, "Remove this `ask`, which a `deny` overrules")
        return
    grants = (outer.grants[position] for position in outer.index.meeting(asked))
    scopes = [scope for _, scope in outer.restrictions.permitting] + [g.effect for g in grants if g.budget == UNBOUNDED]
    pieces = list(dict.fromkeys(piece for scope in scopes for piece in scope.intersect(asked)))
    if 0 < len(pieces) <= _MOST_PIECES:
        title = "Change to " + listing([f"`ask {shown(piece)}`" for piece in pieces], "and")
        yield Fix(title, (rewrite(document, number, [f"ask   {piece}" for piece in pieces]),))
    yield Fix("Change to `deny`", (rewrite(document, number, [f"deny  {ask.pattern.text}"]),), narrows=True)


def removals(document: Document, number: int, title: str = "Remove this grant", *, unsafe: bool = False) -> list[Fix]:
    return [Fix(title, (remove_line(document, number),), narrows=True, unsafe=unsafe)]


def narrowing_title(grant: Grant, pieces: Sequence[Grant]) -> str:
    if len(pieces) > 1 or pieces[0].effect != grant.effect:
        return "Narrow to " + listing([f"`{shown(piece)}`" for piece in pieces], "and")
    before, after = grant.budget.clauses(), pieces[0].budget.clauses()
    clauses = " ".join(clause for clause in after if clause not in before)
    return f"Add `{clauses}`" if set(before) <= set(after) else f"Lower to `{clauses}`"


def _generosity(budget: Budget) -> list[float]:
    return [float("inf") if limit is None else limit for limit in budget.numbers] + [
        -len(budget.totals),
        *(float(limit) for _, limit in budget.totals),
    ]
