"""Reads of the files that the set `secrets` denies. Inference asks for them, and never grants them."""

from collections.abc import Iterable
from functools import cache

from planbound.algebra.effect import Effect
from planbound.algebra.restrictions import Restrictions
from planbound.analysis.inference.scopes import can_be_written, outermost
from planbound.analysis.inference.uses import Use
from planbound.plans.shipped_sets import set_document


def credentials_to_ask_for(uses: Iterable[Use]) -> list[Effect]:
    reads = (use for use in uses if use.effect.family == "read" and not use.as_written)
    denied = (use.effect for use in reads if _secrets().judge(use.effect, use.view).denied_by)
    return outermost(filter(can_be_written, denied))


@cache
def _secrets() -> Restrictions:
    return Restrictions(line for _, line in set_document("secrets").root.restrictions)
