from collections.abc import Iterator
from functools import partial

from planbound.algebra.budget import Grant
from planbound.algebra.effect import Effect
from planbound.algebra.network import DataClass, NetworkScope
from planbound.algebra.permit import Permit
from planbound.algebra.restrictions import Restriction
from planbound.analysis.diagnostic import Diagnostic, Example, Fix, Related, Rule
from planbound.analysis.edits import rewrite_grant
from planbound.analysis.snapshot import PlanSnapshot, location_in
from planbound.base.text import shown
from planbound.syntax.document import Document


def _check(snapshot: PlanSnapshot) -> Iterator[Diagnostic]:
    top = snapshot.plan.top
    ways_out = [
        (grant, grant.effect)
        for grant in (top.permit.grants[position] for position in top.permit.index.of_family("net"))
        if isinstance(grant.effect, NetworkScope)
        and grant.effect.data_class is DataClass.SECRET
        and _goes_unasked(top.permit, grant.effect)
    ]
    source = next(_secret_sources(top.permit), None) if ways_out else None
    if source is None:
        return
    related = [Related(location_in(snapshot.plan, top.line_of[source.text]), "the secret is readable here")]
    for grant, scope in ways_out:
        number = top.line_of[grant.text]
        message = f"what `{shown(source.effect)}` gives can be sent to {scope.host}"
        lowered = Grant(scope.carrying(DataClass.CONFIDENTIAL), grant.budget)
        fixes = partial(_fixes, snapshot.document, number, lowered)
        yield RULE.at(number, snapshot.document.lines[number].subject, message, related=related, fixes=fixes)


def _secret_sources(permit: Permit) -> Iterator[Grant]:
    secrets = (permit.grants[position] for position in permit.index.of_family("secret"))
    yield from (grant for grant in secrets if _goes_unasked(permit, grant.effect))
    lines = [line for line in permit.restrictions.about("read") if line.data_class is DataClass.SECRET]
    near: dict[Restriction, list[Grant]] = {}
    for grant in (permit.grants[position] for position in permit.index.of_family("read") if lines):
        for line in permit.restrictions.near((grant.effect,)):
            near.setdefault(line, []).append(grant)
    for line in lines:
        for grant in near.get(line, ()):
            if any(_goes_unasked(permit, piece) for piece in line.pattern.overlap(grant.effect)):
                yield grant


def _goes_unasked(permit: Permit, effect: Effect) -> bool:
    judgement = permit.restrictions.judge_afresh(effect)
    return judgement.denied_by is None and judgement.asked_by is None


def _fixes(document: Document, number: int, lowered: Grant) -> list[Fix]:
    return [Fix("Lower to class `confidential`", (rewrite_grant(document, number, [lowered]),), narrows=True)]


RULE = Rule(
    "secret-can-leave",
    "Over-authority",
    "warning",
    "The agent can read a secret, and a network grant of class `secret` lets it send that on. If this host is where "
    "the secret belongs, say so with an ignore comment.",
    Example("allow secret:DEPLOY_TOKEN\nallow net:paste.example,POST,secret\n"),
    "allow secret:DEPLOY_TOKEN\nallow net:paste.example,POST,internal\n",
    _check,
)
