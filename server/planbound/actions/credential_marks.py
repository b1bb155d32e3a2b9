"""Marking the effects of a line that hold one of its credentials, where the effect alone would not show that.

After `export DB_PASSWORD=x; psql "$DB_PASSWORD"`, the effect is `exec:psql,x`. It stays exact, so that decisions are.
Its text and its words become `MarkedText`, which masking replaces wherever they are shown or logged.
"""

from collections.abc import Callable, Iterator
from copy import copy

from planbound.actions.action import Action, Need
from planbound.actions.command_log import CommandLog, hider_of
from planbound.actions.shell.piped_credentials import passes_input_on, piped_words, reads_credential
from planbound.algebra.commands import CommandScope
from planbound.algebra.effect import Effect
from planbound.algebra.items import read_item, spell, split_items
from planbound.algebra.network import NetworkScope
from planbound.algebra.view import View
from planbound.base import limits
from planbound.base.credential_names import is_given_credential
from planbound.base.masking import MASK, marked, mask_credentials, masked_arguments, masked_span

Hider = Callable[[str], str]


def with_marks(action: Action, log: CommandLog) -> Action:
    travelling, written = _credentials(log)
    if not (travelling or written):
        return action
    # A word that is written out is masked in its command anyway, but may have been taken for a file or a host too.
    marker = _Marker(hider_of(travelling), hider_of([*travelling, *written]))
    return action._replace(
        needs=tuple(map(marker.need, action.needs)),
        observed=tuple(map(marker.effect, action.observed)),
        unknowns=tuple(each._replace(explanation=marker.in_text(each.explanation)) for each in action.unknowns),
        doubts=tuple(map(marker.in_text, action.doubts)),
        searches=tuple(
            each._replace(need=marker.need(each.need), unnamed=each.unnamed and marker.need(each.unnamed))
            for each in action.searches
        ),
        observed_views=tuple((marker.effect(effect), marker.view(view)) for effect, view in action.observed_views),
        credentials=tuple(travelling),
    )


def _credentials(log: CommandLog) -> tuple[list[str], list[str]]:
    """The values that move from one command to another, and those that are written where they are used."""
    piped: set[str] = set()
    written: set[str] = set()
    previous: list[str] = []
    previous_input: object = None
    room = limits.MASKED_CHARACTERS
    for command, given in log.commands:
        words = [word if isinstance(word, str) else str(word[0]) for word in command]
        if (room := room - sum(map(len, words)) - len(words)) < 0:
            written |= log.expanded  # Whatever is not looked at may use any of them.
            break
        if reads_credential(words):
            piped.update(previous[at] for at in piped_words(previous))
            piped.update(text.strip() for text in (given, previous_input) if isinstance(text, str))
        written.update(_hidden_parts(words))
        if not passes_input_on(words):
            previous, previous_input = words, None
        elif isinstance(given, str):
            previous, previous_input = words, given
    named = {value for name, values in log.values.items() for value in values if is_given_credential(name, value)}
    hidden = "\0".join((*written, *piped, *named))[: 4 * limits.MASKED_CHARACTERS]
    expanded = {value for value in log.expanded if value in named or _is_part(value, hidden)}
    if log.is_any_lost:
        from planbound.actions.shell.masked_line import credential_variables  # Few calls pay for the import.

        names = credential_variables("\n".join(dict.fromkeys(log.scripts))[: limits.MASKED_CHARACTERS])
        expanded.update(value for name in names for value in log.values.get(name, ()))
    fields = {field for value in expanded for field in (value, *value.split())}  # Unquoted, it falls apart.
    # After `A="-u me -pabc"; mysql $A`, the credential is only a part of a field.
    values = "\0".join(sorted(log.expanded))[: limits.MASKED_CHARACTERS]
    inside = {part for part in written if len(part) > 3 and part in values}
    return _usable(fields | piped | inside), _usable(written)


def _is_part(value: str, hidden: str) -> bool:
    return value in hidden if len(value) > 3 else f"\0{value}\0" in f"\0{hidden}\0"


def _usable(values: set[str]) -> list[str]:
    return sorted(value for value in values if any(map(str.isalnum, value)) and len(value) <= limits.PATH_CHARACTERS)


def _hidden_parts(words: list[str]) -> Iterator[str]:
    for word, masked in zip(words, masked_arguments(words), strict=True):
        if word != masked and MASK in masked:
            yield word[slice(*masked_span(word, masked))]


class _Marker:
    def __init__(self, in_commands: Hider, in_text: Hider) -> None:
        self.in_commands = in_commands
        self.in_text = in_text

    def need(self, need: Need) -> Need:
        started_by = need.started_by and self.effect(need.started_by)
        return need._replace(effect=self.effect(need.effect), view=self.view(need.view), started_by=started_by)

    def view(self, view: View) -> View:
        if not (view.aliases or view.parts or view.passed_by or view.command):
            return view
        aliases, parts, passed_by = (
            tuple(map(self.effect, each)) for each in (view.aliases, view.parts, view.passed_by)
        )
        command = view.command and view.command._replace(words=self._words(view.command.words))
        return view._replace(aliases=aliases, parts=parts, passed_by=passed_by, command=command)

    def effect(self, effect: Effect) -> Effect:
        if effect.family in ("tool", "secret"):
            return effect
        kind, _, rest = effect.text.partition(":")
        if isinstance(effect, CommandScope):
            masked = ",".join(spell(self._hidden_word(word)) for word in effect.argv)
        elif isinstance(effect, NetworkScope):
            masked = rest.replace(effect.host, self.in_text(effect.host), 1)
        else:
            masked = ",".join(spell(self.in_text(read_item(item))) for item in split_items(rest))
        if masked == rest or (effect.family != "exec" and mask_credentials(effect.text) == f"{kind}:{masked}"):
            return effect
        effect = copy(effect)  # Others may share it.
        effect.text = marked(effect.text, f"{kind}:{masked}")
        if isinstance(effect, CommandScope):
            effect.argv = self._words(effect.argv)
        return effect

    def _words(self, words: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(marked(word, self._hidden_word(word)) for word in words)

    def _hidden_word(self, word: str) -> str:
        return self.in_commands(word) if len(word) <= limits.MASKED_CHARACTERS else word  # Longer ones are not shown.
