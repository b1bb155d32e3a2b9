"""A view without credentials, for a receipt that is stored or shown."""

from planbound.algebra.commands import CommandScope, Words
from planbound.algebra.effect import Effect
from planbound.algebra.network import NetworkScope
from planbound.algebra.stored import restore_effect
from planbound.algebra.view import View
from planbound.base.masking import MASK, MarkedText, marked, mask_credentials, masked_arguments

_MOST_COMPARED = 64  # Each word is compared with each credential.


def masked_effect(effect: Effect) -> Effect:
    """Raises `ScopeError` when what is left is no effect."""
    text = mask_credentials(effect.text)
    return effect if text == effect.text else restore_effect(text)


def with_mark_of(original: Effect, request: NetworkScope) -> NetworkScope:
    """A request that was made from `original`, whose host may hold a credential."""
    if request is not original and isinstance(original.text, MarkedText):
        host = original.text.masked.removeprefix("net:").partition(",")[0].partition(":")[0]
        request.text = marked(request.text, request.text.replace(request.host, host, 1))
    return request


def masked_view(view: View, effect: Effect) -> View:
    """Raises `ScopeError` as `masked_effect` does."""
    aliases, parts, passed_by = (tuple(map(masked_effect, each)) for each in (view.aliases, view.parts, view.passed_by))
    facts = view.command
    if facts and isinstance(effect, CommandScope):
        facts = facts._replace(words=_masked_words(facts.words, effect.argv))
    return view._replace(aliases=aliases, parts=parts, command=facts, passed_by=passed_by)


def _masked_words(canonical: Words, written: Words) -> Words:
    """What gives a credential away in one spelling may be gone in the other: `-pVALUE` becomes `-p VALUE`."""
    pairs = [pair for pair in zip(written, masked_arguments(written), strict=True) if pair[0] != pair[1]]
    if len(pairs) > _MOST_COMPARED:
        return (*canonical[:1], *[MASK] * (len(canonical) - 1))

    def is_hidden(word: str) -> bool:
        value = word.partition("=")[2] or word
        return any(value in plain and value not in masked for plain, masked in pairs)

    program, *rest = masked_arguments(canonical)
    return (program, *(MASK if is_hidden(word) else word for word in rest))
