"""Requests that only read: each turns an answer of `analysis.editor` into the protocol's types."""

import os
from collections.abc import Iterable, Iterator

from lsprotocol import types

from planbound.analysis.diagnostic import Location
from planbound.analysis.editor import annotations, navigation
from planbound.analysis.editor.completion import complete, replaced
from planbound.analysis.editor.hover import hover as explain
from planbound.analysis.editor.markdown import PADDING, paragraphs, plain_text
from planbound.analysis.snapshot import FileSnapshot, PlanSnapshot, first_statement
from planbound.lsp import forecast_features
from planbound.lsp.additions import ADD_TRACE, CHECK_TRACES, DOCTOR, SHOW_DIFF
from planbound.lsp.addresses import uri_of
from planbound.lsp.checks import Task
from planbound.lsp.client import inert
from planbound.lsp.connection import Json
from planbound.lsp.live_watching import can_be_enforced, live_state
from planbound.lsp.session import Session
from planbound.lsp.tracked_file import TrackedFile, settled
from planbound.syntax.statements import Span

_COMMANDS = {"check": CHECK_TRACES, "check-line": CHECK_TRACES, "diff": SHOW_DIFF, "add-trace": ADD_TRACE}
_ITEM_KINDS = {
    "keyword": types.CompletionItemKind.Keyword,
    "kind": types.CompletionItemKind.Function,
    "grant": types.CompletionItemKind.Interface,
    "file": types.CompletionItemKind.File,
    "folder": types.CompletionItemKind.Folder,
    "value": types.CompletionItemKind.EnumMember,
    "name": types.CompletionItemKind.Class,
}
_SYMBOL_KINDS = {
    "delegate": types.SymbolKind.Namespace,
    "allow": types.SymbolKind.Key,
    "ask": types.SymbolKind.Event,
    "deny": types.SymbolKind.Null,
    "trace": types.SymbolKind.File,
    "within": types.SymbolKind.File,
    "plan": types.SymbolKind.Module,
}
# As if typing had opened the list: otherwise its first item is chosen, and the next Enter accepts that.
_SUGGEST_AGAIN = types.Command("Suggest", "editor.action.triggerSuggest", arguments=[{"auto": True}])


async def hover(session: Session, params: types.HoverParams) -> types.Hover | None:
    snapshot = await _with_current_results(session.file(params.text_document.uri), 0.5)
    point = point_of(session, snapshot, params.position)
    found = explain(snapshot, *point) if snapshot and point else None
    if not (snapshot and point and found):
        return None
    markdown = paragraphs(found.markdown, await forecast_features.about_line(session, snapshot, point[0], found.span))
    markdown = markdown if session.client.shows_results else markdown.replace(PADDING, "")
    content = types.MarkupContent(types.MarkupKind.Markdown, markdown)
    if not session.client.can.markdown_hovers:
        content = types.MarkupContent(types.MarkupKind.PlainText, plain_text(markdown))
    return types.Hover(content, range_of(session, snapshot, point[0], found.span))


async def completion(session: Session, params: types.CompletionParams) -> types.CompletionList | None:
    snapshot = await settled(session.file(params.text_document.uri), 0)
    point = point_of(session, snapshot, params.position)
    if not (snapshot and point):
        return None
    span, offers = complete(forecast_features.with_recent_tools(session, snapshot), *point)
    # A space is also how a line is indented and a comment is begun; it opens the list only where a value must follow.
    if params.context and params.context.trigger_character == " ":
        offers = [offer for offer in offers if offer.kind != "keyword"]
    line = snapshot.document.lines[point[0]].text
    items = [
        types.CompletionItem(
            offer.text,
            kind=_ITEM_KINDS[offer.kind],
            detail=offer.detail or None,
            sort_text=f"{index:04}",
            text_edit=types.TextEdit(
                range_of(session, snapshot, point[0], replaced(line, span, point[1], offer)), offer.text
            ),
            command=_SUGGEST_AGAIN if offer.continues and session.client.shows_results else None,
        )
        for index, offer in enumerate(offers)
    ]
    return types.CompletionList(is_incomplete=True, items=items)


async def code_lenses(session: Session, params: types.CodeLensParams) -> list[types.CodeLens]:
    file = session.file(params.text_document.uri)
    if file:
        await live_state(session, file)
        await forecast_features.nearly_current(file)
    snapshot = await _with_current_results(file)
    if file is None or not isinstance(snapshot, PlanSnapshot):
        return []
    lenses = _enforcement_lenses(session, file, snapshot) if can_be_enforced(file) else []
    lenses += forecast_features.lenses(session, file)
    unchecked = "Checking..." if file.checks.running else file.checks.unchecked
    for lens in annotations.lenses(snapshot, unchecked, file.checks.checked):
        arguments = [file.uri, *[lens.line] * (lens.action == "check-line")]
        where = range_of(session, snapshot, lens.line, snapshot.document.lines[lens.line].span)
        lenses.append(
            types.CodeLens(where, types.Command(inert(lens.title), _COMMANDS[lens.action], arguments=arguments))
        )
    return lenses


async def inlay_hints(session: Session, params: types.InlayHintParams) -> list[types.InlayHint]:
    file = session.file(params.text_document.uri)
    snapshot = await settled(file)
    if file is None or snapshot is None:
        return []
    first, last = params.range.start.line, params.range.end.line
    found = list(annotations.hints(snapshot, first, last, file.before_errors))
    recent = list(forecast_features.hints(file, snapshot, first, last))
    if (state := file.live.state) and state.running and isinstance(snapshot, PlanSnapshot):
        from planbound.lsp.live_plan import budget_hints

        left = list(budget_hints(snapshot, state.running[0], range(first, last + 1)))
        recent = [hint for hint in recent if hint.line not in dict(left)]
        found += (annotations.Hint(line, snapshot.document.lines[line].span.end, label) for line, label in left)
    return [
        types.InlayHint(
            session.mapper.position(line, snapshot.document.lines[line].text, column), label, padding_left=True
        )
        for line, column, label in (*found, *recent)
    ]


async def definition(session: Session, params: types.DefinitionParams) -> list[Json]:
    snapshot = await settled(session.file(params.text_document.uri), 0.5)
    point = point_of(session, snapshot, params.position)
    if not (snapshot and point):
        return []
    return list(map(session.encoder(snapshot).location, navigation.definitions(snapshot, *point)))


async def references(session: Session, params: types.ReferenceParams) -> list[Json]:
    snapshot = await settled(session.file(params.text_document.uri))
    point = point_of(session, snapshot, params.position)
    if not isinstance(snapshot, PlanSnapshot) or not point:
        return []
    path, number = snapshot.path, point[0]
    under = _plans_under(session, snapshot)
    found = navigation.references(snapshot, number, under)
    reports = [
        each.checked.report for each in (snapshot, *under) if each.checked and each.checked.resolved is each.plan
    ]

    def calls() -> list[Location]:
        store = session.worker.store
        return [call for report in reports for call in navigation.calls_decided_by(report, store, path, number)]

    found += await session.worker.run(Task(), calls) if reports else []
    return list(map(session.encoder(snapshot, *under).location, found))


async def links(session: Session, params: types.DocumentLinkParams) -> list[types.DocumentLink]:
    snapshot = await settled(session.file(params.text_document.uri), 0)
    if snapshot is None:
        return []
    found = navigation.links(snapshot)
    return [types.DocumentLink(range_of(session, snapshot, line, span), uri_of(path)) for line, span, path in found]


async def symbols(
    session: Session, params: types.DocumentSymbolParams
) -> list[types.DocumentSymbol] | list[types.SymbolInformation]:
    snapshot = await settled(session.file(params.text_document.uri), 0)
    found = [_symbol(session, snapshot, each) for each in navigation.outline(snapshot.document)] if snapshot else []
    return found if session.client.can.nested_symbols else list(_flattened(params.text_document.uri, found))


async def folding(session: Session, params: types.FoldingRangeParams) -> list[types.FoldingRange]:
    snapshot = await settled(session.file(params.text_document.uri), 0)
    return [
        types.FoldingRange(first, last, kind=types.FoldingRangeKind.Comment if comments else None)
        for first, last, comments in (navigation.folds(snapshot.document) if snapshot else ())
    ]


def _enforcement_lenses(session: Session, file: TrackedFile, snapshot: PlanSnapshot) -> list[types.CodeLens]:
    titles = [("Cannot tell whether it is enforced" if file.live.has_failed else "Checking...", DOCTOR)]
    if file.live.state:
        from planbound.lsp.enforcement_text import lenses

        titles = list(lenses(file.live.state, session.client.shows_results))
    number, line = first_statement(snapshot.document)
    where = range_of(session, snapshot, number, line.span)
    return [types.CodeLens(where, types.Command(inert(title), name, arguments=[file.uri])) for title, name in titles]


async def _with_current_results(file: TrackedFile | None, seconds: float = 2.0) -> FileSnapshot | None:
    """A result for an earlier version may say "passed" of a plan that no longer does."""
    snapshot = await settled(file, seconds)
    is_behind = file is not None and file.checks.running is not None
    return snapshot.with_checked(None) if is_behind and isinstance(snapshot, PlanSnapshot) else snapshot


def _plans_under(session: Session, ceiling: PlanSnapshot) -> list[PlanSnapshot]:
    """Open plans, the workspace's, and those in the ceiling's own folder."""
    snapshots = {file.path: file.snapshot for file in (*session.files.values(), *session.closed.values())}
    folder = os.path.dirname(ceiling.path)
    for name in session.source.entries(folder):
        if name.endswith(".plan") and (path := os.path.join(folder, name)) not in snapshots:
            snapshots[path] = session.analyzer.closed_plan(path)
    plans = (each for each in snapshots.values() if isinstance(each, PlanSnapshot))
    return [each for each in plans if each.plan.ceiling and each.plan.ceiling.path == ceiling.path]


def _flattened(
    uri: str, symbols: Iterable[types.DocumentSymbol], parent: str | None = None
) -> Iterator[types.SymbolInformation]:
    for symbol in symbols:
        yield types.SymbolInformation(
            types.Location(uri, symbol.range), symbol.name, symbol.kind, container_name=parent
        )
        yield from _flattened(uri, symbol.children or (), symbol.name)


def _symbol(session: Session, snapshot: FileSnapshot, symbol: navigation.Symbol) -> types.DocumentSymbol:
    lines = snapshot.document.lines
    head, tail = (range_of(session, snapshot, number, lines[number].span) for number in (symbol.line, symbol.end_line))
    return types.DocumentSymbol(
        symbol.name,
        _SYMBOL_KINDS.get(symbol.keyword, types.SymbolKind.Property),
        range=types.Range(head.start, tail.end),
        selection_range=head,
        children=[_symbol(session, snapshot, child) for child in symbol.children],
    )


def point_of(session: Session, snapshot: FileSnapshot | None, position: types.Position) -> tuple[int, int] | None:
    if snapshot is None or position.line >= len(snapshot.document.lines):
        return None
    return position.line, session.mapper.column(snapshot.document.lines[position.line].text, position.character)


def range_of(session: Session, snapshot: FileSnapshot, number: int, span: Span) -> types.Range:
    return session.mapper.range(number, snapshot.document.lines[number].text, span)
