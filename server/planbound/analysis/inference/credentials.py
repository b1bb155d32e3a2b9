"""Reads of the files that the set `secrets` denies. Inference asks for them, and never grants them."""

from collections.abc import Iterable
from functools import cache

from planbound.algebra.effect import Effect
from planbound.algebra.restrictions import Restrictions
from planbound.algebra.view import PLAIN, View
from planbound.analysis.inference.scopes import can_be_written, outermost
from planbound.analysis.inference.uses import Use
from planbound.plans.shipped_sets import set_document


def credentials_to_ask_for(uses: Iterable[Use]) -> list[Effect]:
    denied = (use.effect for use in uses if not use.as_written and reads_credential(use.effect, use.view))
    return outermost(filter(can_be_written, denied))


def reads_credential(effect: Effect, view: View = PLAIN) -> bool:
    return effect.family == "read" and bool(_secrets().judge(effect, view).denied_by)


@cache
def _secrets() -> Restrictions:
    return Restrictions(line for _, line in set_document("secrets").root.restrictions)
