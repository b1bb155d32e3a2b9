"""What the pointer rests on, explained in Markdown."""

from typing import NamedTuple

from planbound.algebra.amounts import show_number
from planbound.algebra.budget import KEYWORDS, Budget, Grant, spell_limit
from planbound.algebra.restrictions import Restriction
from planbound.analysis.editor import glossary
from planbound.analysis.editor.command_hover import about_grant, about_restriction
from planbound.analysis.editor.comparison import Comparison, against_baseline, compare, cover_of
from planbound.analysis.editor.markdown import code, paragraphs, prose, table
from planbound.analysis.editor.proofs import proof_markdown
from planbound.analysis.editor.reviews import baseline_markdown, cover_markdown, scenario_markdown
from planbound.analysis.editor.use_hover import use_markdown
from planbound.analysis.snapshot import EffectsSnapshot, FileSnapshot, PlanSnapshot
from planbound.base.text import count
from planbound.plans.agents import Agent
from planbound.syntax.grammar import keyword_of
from planbound.syntax.run_statements import TraceLine
from planbound.syntax.statements import Delegate, Header, Reference, Span, Step, Use

_MOST_SCOPES = 4


class Hover(NamedTuple):
    span: Span
    markdown: str


def hover(snapshot: FileSnapshot, number: int, column: int) -> Hover | None:
    line = snapshot.document.lines[number]
    if not line.words or not line.span.start <= column <= line.span.end:
        return None
    word = line.word_at(column)
    keyword = keyword_of(word.kind) if word and word.kind else None
    if keyword in ("allow", "ask", "deny") and word is not line.words[0]:
        keyword = "expect"
    meaning = None
    if keyword in glossary.KEYWORDS:
        sentence, example = glossary.KEYWORDS[keyword]
        meaning = paragraphs(f"**{keyword}**: {sentence}", f"```planbound\n{example}\n```")
    # The first word of a grant only explains itself; everywhere else the statement has more to say.
    only_meaning = word is line.words[0] and keyword not in (None, "plan", "within", "use", "delegate", "trace")
    details = None if only_meaning else _statement(snapshot, number)
    if word and meaning and not details:
        return Hover(word.span, meaning)
    return Hover(line.span, paragraphs(details, meaning and "---", meaning)) if details else None


def _statement(snapshot: FileSnapshot, number: int) -> str | None:
    statement = snapshot.document.lines[number].statement
    if isinstance(snapshot, EffectsSnapshot):
        return proof_markdown(snapshot, number) if isinstance(statement, Step) else None
    plan = snapshot.plan
    agent = plan.agent_at(number)
    if isinstance(statement, Grant) and agent:
        return paragraphs(_grant(snapshot, agent, statement), about_grant(statement.effect))
    if isinstance(statement, Restriction):
        return paragraphs(_restriction(statement), about_restriction(statement))
    if isinstance(statement, Header):
        return baseline_markdown(snapshot)
    if isinstance(statement, Reference):
        return cover_markdown(plan, plan.top)
    if isinstance(statement, Use):
        return use_markdown(statement, plan.uses[number])
    if isinstance(statement, Delegate):
        return next((cover_markdown(plan, each) for each in plan.agents if each.block.start == number), None)
    if isinstance(statement, TraceLine) and snapshot.checked and statement in snapshot.checked.scenarios:
        return scenario_markdown(snapshot.checked.scenarios[statement])
    return None


def _grant(snapshot: PlanSnapshot, agent: Agent, grant: Grant) -> str:
    heading = glossary.in_words(grant.effect) + glossary.budget_in_words(grant.budget)
    sides: list[tuple[str, str, Comparison]] = []
    if snapshot.approved and (approved := against_baseline(snapshot, agent, grant)):
        sides.append((f"approved ({code(snapshot.approved.label)})", "Newly allowed", approved))
    cover = cover_of(snapshot.plan, agent)
    if cover and grant.text in cover.indexes:
        compared = compare(cover.fitted, cover.indexes[grant.text], agent)
        role = "parent" if agent.chain else "ceiling"
        line = cover.agent.line_of[compared.outer.text] if compared.outer else None
        where = code(cover.plan.name if line is None else f"{cover.plan.name}:{line + 1}")
        sides.append((f"{role} ({where})", f"Beyond the {role}", compared))
    grants = [grant, *(side.outer for _, _, side in sides if side.outer)]
    used = _used(snapshot, agent, grant)
    columns = [index for index in range(3) if any(each.budget[index] is not None for each in grants)]
    if used and 0 not in columns:
        columns.insert(0, 0)
    summed = sorted({argument for each in grants for argument, _ in each.budget.totals})

    def limits(budget: Budget) -> list[str]:
        totals = {argument: show_number(limit) for argument, limit in budget.totals}
        numbers = [spell_limit(index, budget.numbers[index]) for index in columns]
        return [*numbers, *(totals.get(argument, "unbounded") for argument in summed)]

    def cells(shown: Grant | None) -> list[str]:
        return [code(shown.effect), *limits(shown.budget)] if shown else [""] * (1 + len(columns) + len(summed))

    rows = [[label, *cells(side.outer), side.remark if side.fits else f"**{side.remark}**"] for label, _, side in sides]
    position = agent.permit.index.positions.get(grant.text, -1)
    if position in agent.permit.kept:
        kept = agent.permit.kept[position]
        rows.append(["kept after delegation", "", *limits(kept), ""])
    if used:
        use = snapshot.checked and snapshot.checked.use_of(agent, grant.text)
        most = {argument: f"at most {show_number(total)}" for argument, total in use.most_totals.items()} if use else {}
        rows.append([*used[:2], *(used[2 + index] for index in columns), *(most.get(each, "") for each in summed), ""])
    if not rows:
        return heading
    header = ["", "scope", *(KEYWORDS[index] for index in columns), *(f"total {code(each)}" for each in summed), ""]
    examples = (f"{lead}, for example: {prose(side.witness)}" for _, lead, side in sides if side.witness)
    return paragraphs(heading, table(header, [["this line", *cells(grant), ""], *rows]), *examples)


def _used(snapshot: PlanSnapshot, agent: Agent, grant: Grant) -> list[str] | None:
    """The label, the scope and the three limits of the row for the traces."""
    checked = snapshot.checked
    use = checked.use_of(agent, grant.text) if checked and checked.report.traces else None
    if checked is None or use is None:
        return None
    if not use.runs:
        scope = "perhaps, by a call that was unproven or refused" if use.in_doubt else "never"
        return [f"used in {count(len(checked.report.traces), 'trace')}", scope, "0", "", ""]
    scopes = checked.scopes_used(agent, grant)
    more = [f"and {len(scopes) - _MOST_SCOPES} more"] * (len(scopes) > _MOST_SCOPES)
    listed = ", ".join([*map(code, scopes[:_MOST_SCOPES]), *more])
    most = f"at most {use.most_calls:,} a run", f"at most {count(use.most_bytes, 'byte')}"
    return [f"used in {count(use.runs, 'trace')}", listed, *most, ""]


def _restriction(line: Restriction) -> str:
    reach = code(line.pattern.text)
    if line.verb == "classify":
        return f"After {reach}, all that the run sends counts as **{line.data_class}**."
    if line.verb == "deny":
        exceptions = "".join(f", except {code(pattern.text)}" for pattern in line.exceptions)
        return f"**Never** {reach}{exceptions}. This binds every delegate, and every plan within this one."
    if line.permits is None:
        return f"**Ask** a person before {reach}. This line only restricts: a grant must still allow it."
    return f"{glossary.in_words(line.permits)}, only after a person says yes."
