"""Diagnostics as the protocol wants them. Plain JSON, since this runs on every keystroke."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from typing import TYPE_CHECKING

from planbound.analysis.diagnostic import Diagnostic, Location
from planbound.analysis.lint import SEVERITIES
from planbound.analysis.rules.trace_failed import matters
from planbound.base import limits
from planbound.base.resources import shipped_file
from planbound.lsp.addresses import Mapper, uri_of
from planbound.lsp.connection import Json
from planbound.syntax.document import Document
from planbound.syntax.statements import Span

if TYPE_CHECKING:
    from planbound.checks.report import SuiteReport

_UNNECESSARY = 1
_WHOLE_LINE = 1000  # A client stops at the end of the line.


class Encoder:
    """For one file, given it and the other plans that its diagnostics may point into."""

    def __init__(self, mapper: Mapper, documents: dict[str, Document], uris: dict[str, str]) -> None:
        self._mapper = mapper
        self._documents = documents
        self._uris = uris

    def diagnostic(self, path: str, diagnostic: Diagnostic) -> Json:
        rule = diagnostic.rule
        encoded: Json = {
            "range": self.range(Location(path, diagnostic.line, diagnostic.span)),
            "severity": SEVERITIES.index(diagnostic.severity) + 1,
            "code": rule.name,
            "codeDescription": {"href": f"{_rules_page()}#{rule.name}"},
            "source": "planbound",
            "message": "\n".join((diagnostic.message, *diagnostic.notes)),
        }
        if diagnostic.related:
            related = diagnostic.related
            encoded["relatedInformation"] = [{"location": self.location(at), "message": text} for at, text in related]
        if rule.fades:
            encoded["tags"] = [_UNNECESSARY]
        return encoded

    def location(self, location: Location) -> Json:
        return {"uri": self._uris.get(location.path) or uri_of(location.path), "range": self.range(location)}

    def range(self, location: Location) -> Json:
        path, number, span = location
        start, end = span or Span(0, _WHOLE_LINE)
        document = self._documents.get(path)
        if document and number < len(document.lines):
            line = document.lines[number]
            start, end = (self._mapper.units(line.text, column) for column in span or line.span)
        return {"start": {"line": number, "character": start}, "end": {"line": number, "character": end}}

    def findings(self, report: SuiteReport) -> Iterator[tuple[str, Json]]:
        """What a check found, each on its line of the trace file."""
        for run in report.traces:
            if run.expect_fail:
                continue
            shown = sorted(
                (each for each in run.evidence if matters(run, each.severity)),
                key=lambda each: SEVERITIES.index(each.severity),
            )
            for each in shown[: limits.DIAGNOSTICS_PER_FILE + 1]:
                finding, origin = each.finding, each.origin
                decided = Location(origin.path, origin.line - 1) if origin else Location(report.plan.path, 0)
                why = "the deciding line" if origin else f"checked against {os.path.basename(report.plan.path)}"
                encoded = {
                    "range": self.range(Location(finding.path or run.path, (finding.line or 1) - 1)),
                    "severity": SEVERITIES.index(finding.severity) + 1,
                    "code": finding.rule,
                    "source": "planbound",
                    "message": finding.message,
                    "relatedInformation": [{"location": self.location(decided), "message": why}],
                }
                yield finding.path or run.path, encoded


def capped(diagnostics: Sequence[Json]) -> list[Json]:
    """Thousands would stall the editor. The most severe are kept, and the last says that there are more."""
    most = limits.DIAGNOSTICS_PER_FILE
    if len(diagnostics) <= most:
        return list(diagnostics)
    ranked = sorted(diagnostics, key=lambda diagnostic: diagnostic["severity"])
    message = f"only the {most} most severe diagnostics of this file are shown; the command line lists them all"
    return [*ranked[:most], notice(message, "info", ranked[most]["range"])]


def notice(message: str, severity: str, where: Json | None = None) -> Json:
    start = {"line": 0, "character": 0}
    number = SEVERITIES.index(severity) + 1
    return {
        "range": where or {"start": start, "end": start},
        "severity": number,
        "source": "planbound",
        "message": message,
    }


def merged(own: list[Json], findings: Iterable[Json]) -> list[Json]:
    """An open effect file already says, of its own plan, what that plan's `trace` line finds in it."""
    said = {(each["range"]["start"]["line"], each.get("code")) for each in own}
    return own + [each for each in findings if (each["range"]["start"]["line"], each["code"]) not in said]


@cache
def _rules_page() -> str:
    return uri_of(shipped_file("docs", "rules.md"))
