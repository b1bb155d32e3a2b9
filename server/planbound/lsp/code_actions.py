"""Requests that offer edits: quick fixes, fix-all, tightening, compiling an effect file, and formatting."""

import asyncio
import os
from collections.abc import Collection, Iterable, Iterator
from itertools import count

from lsprotocol import types

from planbound.algebra.items import quote
from planbound.analysis.dependents import Dependents, References
from planbound.analysis.diagnostic import Diagnostic, Edit, Fix, Rule
from planbound.analysis.edits import difference, insert_into
from planbound.analysis.fixing import TIGHTENING, fix_all, fixes_for
from planbound.analysis.inference.writing import plan_for_steps
from planbound.analysis.lint import RULES
from planbound.analysis.snapshot import EffectsSnapshot, FileSnapshot, PlanSnapshot
from planbound.analysis.usage import Checked
from planbound.analysis.used_lines import writing_out
from planbound.lsp.additions import APPLY_FIX, FIX_ALL, TIGHTEN
from planbound.lsp.addresses import uri_of
from planbound.lsp.checks import Task
from planbound.lsp.client import inert
from planbound.lsp.connection import Json, Outdated
from planbound.lsp.live_watching import live_state
from planbound.lsp.session import Session
from planbound.lsp.tracked_file import settled
from planbound.lsp.workspace_edits import document_edit, text_edits, workspace_edit
from planbound.monitor.effect_steps import steps_of
from planbound.plans.resolved import ResolvedPlan
from planbound.syntax.formatter import format_text

_QUICK_FIX, _REFACTOR = types.CodeActionKind.QuickFix.value, types.CodeActionKind.Refactor.value
_INLINE = types.CodeActionKind.RefactorInline.value
_MOST_DIAGNOSTICS = 30


async def formatting(session: Session, params: types.DocumentFormattingParams) -> list[types.TextEdit]:
    snapshot = await settled(session.file(params.text_document.uri), 0)
    if snapshot is None:
        return []
    document = snapshot.document
    return text_edits(session, document, difference(document.text, format_text(document.text, document.language)))


async def code_actions(
    session: Session, params: types.CodeActionParams
) -> list[types.CodeAction] | list[types.Command]:
    can, file = session.client.can, session.file(params.text_document.uri)
    if file is None or not (can.code_action_literals or can.apply_edit):
        return []
    actions = await _literals(session, params)
    if can.code_action_literals:
        return actions
    return [types.Command(each.title, APPLY_FIX, arguments=[file.uri, file.version, each.edit]) for each in actions]


async def _literals(session: Session, params: types.CodeActionParams) -> list[types.CodeAction]:
    file = session.file(params.text_document.uri)
    if file and file.live.diagnostics:
        await live_state(session, file, 5)
    snapshot = await settled(file)
    if file is None or snapshot is None:
        return []
    first, last = params.range.start.line, params.range.end.line
    here = [pair for pair in zip(file.diagnostics, file.encoded, strict=True) if first <= pair[0].line <= last]
    only = [str(getattr(kind, "value", kind)) for kind in params.context.only or ()]
    # An editor asks at each move of the cursor, only to know whether to show a bulb.
    idle = params.context.trigger_kind == types.CodeActionTriggerKind.Automatic and not only
    offers, version = _Offers(session, snapshot), file.version
    live = file.live.state
    is_current = live and isinstance(snapshot, PlanSnapshot) and live.resolved is snapshot.plan
    asked = list(zip(live.offers, file.live.diagnostics, strict=True)) if live and is_current else []
    rules = {diagnostic.rule.name for diagnostic in file.diagnostics}

    def wanted(kind: str) -> bool:
        return not only or any(kind == each or kind.startswith(each + ".") for each in only)

    def gather() -> Iterator[types.CodeAction | None]:
        if wanted(_QUICK_FIX):
            for offer, encoded in asked:
                yield from offers.answers(offer.fixes if first <= offer.line <= last else (), encoded)
            yield from offers.quick_fixes(here[:_MOST_DIAGNOSTICS])
        if isinstance(snapshot, EffectsSnapshot):
            yield offers.least_plan(snapshot) if wanted(_REFACTOR) and not (idle and first) else None
            return
        if wanted(_INLINE):
            yield offers.written_out(snapshot, first)
        title = "Tighten to the traces: the whole plan"
        if wanted(_QUICK_FIX) and any(diagnostic.rule in TIGHTENING for diagnostic, _ in here):
            yield offers.all_of(snapshot, TIGHTENING, title, _QUICK_FIX)
        elif wanted(TIGHTEN) and not idle and any(rule.name in rules for rule in TIGHTENING):
            yield offers.all_of(snapshot, TIGHTENING, title, TIGHTEN)
        if wanted(FIX_ALL) and not idle and rules:
            yield offers.all_of(snapshot, RULES, "Apply every fix that narrows", FIX_ALL)

    try:
        actions = await asyncio.to_thread(lambda: list(filter(None, gather())))
    finally:
        offers.task.cancelled = True
    if file.version != version:
        raise Outdated
    return actions


class _Offers:
    def __init__(self, session: Session, snapshot: FileSnapshot) -> None:
        self._session = session
        self._snapshot = snapshot
        self.task = Task()
        # One search serves every fix. A plan in another folder of the workspace may rest on this one too.
        files = (*session.files.values(), *session.closed.values())
        known = [file.path for file in files if file.snapshot and os.path.isabs(file.path)]
        self._dependents = None
        if isinstance(snapshot, PlanSnapshot):
            self._dependents = Dependents(snapshot, References(snapshot.source, [snapshot.plan.project], known))

    def quick_fixes(self, diagnostics: list[tuple[Diagnostic, Json]]) -> Iterator[types.CodeAction]:
        for diagnostic, encoded in diagnostics:
            self.task.poll()
            fixes = fixes_for(self._snapshot, diagnostic, self._dependents)
            for index, fix in enumerate(fixes):
                action = self._action(fix.title, _QUICK_FIX, fix.edits)
                action.diagnostics = [self._session.client.connection.typed(encoded, types.Diagnostic)]
                # An editor applies a preferred fix unasked, so one that widens never is.
                action.is_preferred = (
                    index == 0
                    and not fix.unsafe
                    and (fix.narrows or (diagnostic.rule.family == "Form" and len(fixes) == 1))
                )
                yield action

    def answers(self, fixes: Iterable[Fix], encoded: Json) -> Iterator[types.CodeAction]:
        """To what an agent had to ask. None is preferred, since an editor applies such a fix unasked."""
        for fix in fixes:
            action = self._action(fix.title, _QUICK_FIX, fix.edits)
            action.diagnostics = [self._session.client.connection.typed(encoded, types.Diagnostic)]
            yield action

    def all_of(self, snapshot: PlanSnapshot, rules: Collection[Rule], title: str, kind: str) -> types.CodeAction | None:
        def recheck(plan: ResolvedPlan) -> Checked | None:
            self.task.poll()
            return snapshot.checked and self._session.worker.check(PlanSnapshot(snapshot.resolver, plan), self.task)

        if snapshot.checked and snapshot.checked.resolved is not snapshot.plan:
            snapshot = PlanSnapshot(snapshot.resolver, snapshot.plan)
        text, _ = fix_all(snapshot, recheck, rules, unsafe=kind != FIX_ALL, dependents=self._dependents)
        edits = difference(snapshot.document.text, text)
        return self._action(title, kind, edits) if edits else None

    def written_out(self, snapshot: PlanSnapshot, number: int) -> types.CodeAction | None:
        fix = writing_out(snapshot, number) if number in snapshot.plan.uses else None
        return self._action(fix.title, _INLINE, fix.edits) if fix else None

    def least_plan(self, snapshot: EffectsSnapshot) -> types.CodeAction | None:
        document, stem = snapshot.document, os.path.splitext(snapshot.path)[0]
        can_create = self._session.client.can.create_files and os.path.isabs(stem)
        if not can_create or document.problems or not steps_of(document):
            return None
        paths = (f"{stem}{f'-{number}' * (number > 1)}.plan" for number in count(1))
        path = next(each for each in paths if not os.path.lexists(each) and not self._session.source.buffer(each))
        name, start = os.path.basename(path), types.Position(0, 0)
        plan = plan_for_steps(document, snapshot.places, name.removesuffix(".plan")).replace("\n", document.line_end)
        link = [insert_into(document, document.root, [f"against {quote(name)}"])]
        created = types.OptionalVersionedTextDocumentIdentifier(uri_of(path))
        changes = [types.TextDocumentEdit(created, [types.TextEdit(types.Range(start, start), plan)])]
        if document.first("against") is None:
            changes.append(document_edit(self._session, snapshot, link))
        edit = types.WorkspaceEdit(document_changes=[types.CreateFile(uri_of(path)), *changes])
        return types.CodeAction(inert(f"Compile into a least plan, `{name}`"), _REFACTOR, edit=edit)

    def _action(self, title: str, kind: str, edits: Iterable[Edit]) -> types.CodeAction:
        edit = workspace_edit(self._session, [document_edit(self._session, self._snapshot, edits)])
        return types.CodeAction(inert(title), kind, edit=edit)
