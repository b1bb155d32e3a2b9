"""What may be typed next. The grammar says which kind of word; the ceiling or the parent offers its own first."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Literal, NamedTuple

from planbound.algebra import budget
from planbound.algebra.amounts import spell_number
from planbound.algebra.errors import ScopeError
from planbound.algebra.expressions import parse_effect
from planbound.algebra.items import quote, spell_glob
from planbound.algebra.network import DATA_CLASSES, METHODS
from planbound.algebra.paths import PATH_FAMILIES
from planbound.algebra.permit import Permit
from planbound.analysis.editor.command_completion import command_offers
from planbound.analysis.editor.glossary import KEYWORDS, KINDS
from planbound.analysis.editor.tool_completion import tool_offers
from planbound.analysis.edits import allow_line
from planbound.analysis.snapshot import EffectsSnapshot, FileSnapshot, PlanSnapshot
from planbound.base import limits
from planbound.base.errors import InputError
from planbound.hosts import model_apis
from planbound.hosts.registry import HOSTS
from planbound.plans.shipped_sets import description_of, set_document, set_names
from planbound.plans.source import locate
from planbound.syntax.document import ONLY_ONE
from planbound.syntax.grammar import follow, keyword_of, split_code
from planbound.syntax.statements import Span, Word
from planbound.syntax.values import spell_name

Kind = Literal["keyword", "kind", "grant", "file", "folder", "value", "name"]

_PARTIAL_WORD = re.compile(r'(?>(?:[^\s"]|"(?>(?:[^"\\]++|\\.)*)(?:"|\\?$))+)')
_REST_OF_ITEM = re.compile(r'[^\s,"]*+(?=,)')
_IN_BLOCKS = ("allow", "ask", "deny", "delegate", "classify", "use")
_FILE_ENDINGS = {"WITHIN": (".plan",), "AGAINST": (".plan",), "TRACE": (".jsonl", ".json", ".ndjson", ".effects")}
_TAKE_WITH = ("exec-prefix:", "command:")
_MOST = 300


class Completion(NamedTuple):
    text: str
    kind: Kind
    detail: str = ""
    continues: bool = False  # More can be offered right after it.


def complete(snapshot: FileSnapshot, number: int, column: int) -> tuple[Span, list[Completion]]:
    """The word at the cursor, and the offers in order of preference. `replaced` says how much of it each takes."""
    line = snapshot.document.lines[number]
    code, in_string = split_code(line.text[:column])
    if len(line.text) > limits.PLAN_LINE_CHARACTERS or (len(code) < column and not in_string):
        return Span(column, column), []
    before = code + line.text[len(code) : column]
    start = next((match.start() for match in _PARTIAL_WORD.finditer(before) if match.end() == column), column)
    words, expected = follow(before[:start], snapshot.document.language)
    if before[words[-1].span.end if words else 0 : start].strip():
        return Span(column, column), []
    typed = before[start:]
    word = _PARTIAL_WORD.match(line.text, start) if typed or not line.text.startswith(("#", "{"), start) else None
    span = Span(start, word.end() if word else column)
    if in_string and split_code(line.text)[1]:
        span = Span(start, column)  # The string is not closed, so what follows is no part of it.
    elif typed.lower().startswith("tool:") and not in_string and (item := _REST_OF_ITEM.match(line.text, column)):
        span = Span(start, item.end())  # The conditions after this one stay.
    offers = [*_values(snapshot, number, words, expected, typed), *_keywords(snapshot, number, words, expected)]
    if split_code(line.text[span.end :])[0].strip():
        # The line has limits of its own, which would then stand twice.
        offers = [offer._replace(text=_first_word(offer.text)) for offer in offers]
    return span, list({offer.text: offer for offer in reversed(offers)}.values())[::-1][:_MOST]


def replaced(line: str, word: Span, column: int, offer: Completion) -> Span:
    """Inside a word, an offer for one part of it takes that part whole, and leaves the parts after it."""
    rest = line[column : word.end]
    if offer.kind in ("kind", "folder") and offer.text.endswith((":", "/")) and '"' not in line[slice(*word)]:
        end = rest.find(offer.text[-1])
        return word if end < 0 else Span(word.start, column + end + 1)
    if offer.kind == "value" and ":" in offer.text and (separator := re.search("[+,]", rest)):
        return Span(word.start, column + separator.start())
    return word


def _first_word(text: str) -> str:
    word = _PARTIAL_WORD.match(text)
    return word[0] if word else text


def _keywords(
    snapshot: FileSnapshot, number: int, words: tuple[Word, ...], expected: frozenset[str]
) -> Iterator[Completion]:
    document, used = snapshot.document, {word.kind for word in words} - {"TAG", "EXCEPT", "TOTAL"}
    keywords = {keyword_of(kind) for kind in expected - used} - {"required"}  # That is what a line is anyway.
    for keyword, (sentence, _) in KEYWORDS.items():
        if keyword not in keywords or (keyword == "with" and not words[1].text.lower().startswith(_TAKE_WITH)):
            continue
        if keyword == "total" and not words[1].text.lower().startswith("tool:"):
            continue
        if not words and document.block_at(number).parent and keyword not in _IN_BLOCKS:
            continue
        if words or keyword not in ONLY_ONE or document.first(keyword) in (None, number):
            yield Completion(keyword, "keyword", sentence)


def _values(
    snapshot: FileSnapshot, number: int, words: tuple[Word, ...], expected: frozenset[str], typed: str
) -> Iterator[Completion]:
    last = words[-1].kind if words else ""
    for text, detail, continues in tool_offers(snapshot, words, expected, typed):
        yield Completion(text, "name", detail, continues)
    if "EFFECT" in expected or "TEMPLATE" in expected:
        yield from _offered_effects(snapshot, number, words, typed)
        yield from _effects(snapshot, typed, _family_wanted(words))
    elif "CLASS" in expected:
        yield from (Completion(name, "value") for name in DATA_CLASSES)
    elif last == "USE":
        for name in () if typed.startswith('"') else set_names():
            yield Completion(name, "name", description_of(set_document(name)).partition(". ")[0])
        yield from _files(snapshot, typed.lstrip('"'), (".plan",))
    elif last in _FILE_ENDINGS:
        yield from _files(snapshot, typed.lstrip('"'), _FILE_ENDINGS[last])
    elif last.lower() in budget.KEYWORDS and isinstance(snapshot, PlanSnapshot):
        index, scope = budget.KEYWORDS.index(last.lower()), words[1].text
        # A number that is being typed is no abbreviation of a longer one.
        for offer in () if typed else _outer_grants(snapshot, number, scope):
            if (limit := offer.budget.numbers[index]) is not None:
                yield Completion(budget.spell_limit(index, limit), "value", f"the most under {offer.effect}")
    elif last == "ARGUMENT" and isinstance(snapshot, PlanSnapshot):
        for offer in () if typed else _outer_grants(snapshot, number, words[1].text):
            if (total := dict(offer.budget.totals).get(words[-1].text)) is not None:
                yield Completion(spell_number(total), "value", f"the most under {offer.effect}")
    elif "NAME" in expected:
        yield from (Completion(spell_name(name), "name") for name in _names(snapshot, words))


def _outer(snapshot: FileSnapshot, number: int) -> tuple[Permit, str] | None:
    if isinstance(snapshot, EffectsSnapshot):
        return (snapshot.against.top.permit, "the plan") if snapshot.against else None
    agent = snapshot.plan.agent_at(number)
    if agent and (parent := snapshot.plan.parent_of(agent)):
        return parent.permit, "the parent"
    return (snapshot.plan.ceiling.top.permit, "the ceiling") if snapshot.plan.ceiling else None


def _outer_grants(snapshot: PlanSnapshot, number: int, scope: str) -> list[budget.Grant]:
    """Those that contain `scope`, each with what is left of it."""
    outer = _outer(snapshot, number)
    try:
        positions = outer[0].index.containing(parse_effect(scope)) if outer else []
    except ScopeError:
        return []
    left = ((outer[0].grants[at].effect, _left(snapshot, number, outer[0], at)) for at in positions if outer)
    return [budget.Grant(effect, remaining) for effect, remaining in left if remaining.calls != 0]


def _left(snapshot: FileSnapshot, number: int, outer: Permit, position: int) -> budget.Budget:
    agent = snapshot.plan.agent_at(number) if isinstance(snapshot, PlanSnapshot) else None
    parent = snapshot.plan.parent_of(agent) if isinstance(snapshot, PlanSnapshot) and agent else None
    fitted = parent.lending if parent else snapshot.plan.ceiling_fit if isinstance(snapshot, PlanSnapshot) else None
    return fitted.remaining(position) if fitted else outer.grants[position].budget


def _offered_effects(snapshot: FileSnapshot, number: int, words: tuple[Word, ...], typed: str) -> Iterator[Completion]:
    outer, verb = _outer(snapshot, number), words[-1].kind if words else ""
    if outer is None or verb not in ("ALLOW", "ASK", ""):
        return
    permit, whose = outer
    if verb != "ALLOW":
        yield from (Completion(scope.text, "grant", f"{whose} asks") for _, scope in permit.restrictions.permitting)
    offered = 0
    for position, grant in enumerate(permit.grants):
        if not grant.effect.text.startswith(typed):
            continue
        left = _left(snapshot, number, permit, position)
        if left.calls == 0 or (verb == "ASK" and left != budget.UNBOUNDED):
            continue
        # A limit that is left out would not fit.
        text = allow_line(budget.Grant(grant.effect, left)).removeprefix("allow ") if verb else grant.effect.text
        yield Completion(text, "grant", f"{whose} allows")
        if (offered := offered + 1) == _MOST // 2:
            return


def _family_wanted(words: tuple[Word, ...]) -> str:
    if words and words[-1].kind == "EXCEPT":
        return words[1].text.lower().partition(":")[0].partition("-")[0].replace("command", "exec")
    return "read" if words and words[-1].kind == "CLASSIFY" else ""


def _effects(snapshot: FileSnapshot, typed: str, family: str) -> Iterator[Completion]:
    written, colon, rest = typed.partition(":")
    kind = written.lower()
    if not colon:
        for name, (sentence, _) in KINDS.items():
            if name.replace("command", "exec").startswith(family):
                yield Completion(f"{name}:", "kind", sentence, continues=True)
    elif kind.partition("-")[0] in PATH_FAMILIES:
        yield from _paths(snapshot, written, rest.lstrip('"'))
    elif kind in ("command", "exec-prefix"):
        yield from (Completion(text, "value", detail) for text, detail in command_offers(typed))
    elif kind.startswith("net") and rest.count(",") == 1:
        lead = typed[: max(typed.rfind(","), typed.rfind("+")) + 1]
        chosen = lead.upper().partition(",")[2].split("+")
        yield from (Completion(lead + method, "value") for method in METHODS if method not in chosen)
    elif kind.startswith("net") and rest.count(",") == 2:
        yield from (Completion(typed[: typed.rfind(",") + 1] + name, "value") for name in DATA_CLASSES)


def _paths(snapshot: FileSnapshot, kind: str, typed: str) -> Iterator[Completion]:
    lead = typed[: typed.rfind("/") + 1]
    project = snapshot.against.project if isinstance(snapshot, EffectsSnapshot) and snapshot.against else None
    folder = os.path.join(project or snapshot.source.project_of(snapshot.path), os.path.expanduser(lead))
    if not lead and kind.lower().endswith("-tree"):
        yield Completion(f"{kind}:.", "folder", "the whole project")
    if not os.path.isabs(folder) or ".." in lead.split("/"):
        return
    for name in _visible(snapshot, folder, typed[len(lead) :]):
        if name.endswith("/") and kind.lower().endswith("-tree"):
            yield Completion(f"{kind}:{spell_glob((lead + name[:-1],))}", "folder")
        elif not kind.lower().endswith("-tree"):
            text = f"{kind}:{spell_glob((lead + name,))}"
            yield Completion(text, "folder" if name.endswith("/") else "file", continues=text.endswith("/"))


def _files(snapshot: FileSnapshot, typed: str, endings: tuple[str, ...]) -> Iterator[Completion]:
    lead = typed[: typed.rfind("/") + 1]
    with suppress(InputError):
        folder = locate(lead or ".", snapshot.path)
        names = _visible(snapshot, folder, typed[len(lead) :])
        files = [
            name for name in names if name.lower().endswith(endings) and os.path.join(folder, name) != snapshot.path
        ]
        yield from (Completion(quote(lead + name), "file") for name in files)
        if ".jsonl" in endings and any(name.endswith(".jsonl") for name in files):
            yield Completion(quote(f"{lead}*.jsonl"), "file", "every run in this folder")
        for name in names:
            if name.endswith("/"):
                yield Completion(quote(lead + name), "folder", continues=True)


def _visible(snapshot: FileSnapshot, folder: str, typed: str) -> list[str]:
    names = [name for name in snapshot.source.entries(folder) if "\\" not in name]
    if len(names) > _MOST // 2:
        names = [name for name in names if name.lower().startswith(typed.lower())]
    return [name for name in names if typed.startswith(".") or not name.startswith(".")]


def _names(snapshot: FileSnapshot, words: tuple[Word, ...]) -> list[str]:
    if isinstance(snapshot, EffectsSnapshot):
        return list(snapshot.against.top.permit.nearest_delegates) if snapshot.against else []
    plan, first = snapshot.plan, words[0].kind
    if first == "DELEGATE":
        offered = [name for each in plan.chain[1:] for name in each.top.permit.nearest_delegates]
        offered += (name for host in HOSTS for name in host.sub_agent_types)
        return [name for name in offered if name not in plan.top.permit.nearest_delegates]
    if first == "TRACE":
        return [tag for _, said in plan.scenarios for tag in said.tags]
    if first in ("ONCE", "ONLY_TOOLS"):
        tools = [*plan.contract.defines, *(sorted(model_apis.TOOLS.tools) if first == "ONLY_TOOLS" else ())]
        return [name for name in tools if name not in (word.text for word in words)]
    return []
