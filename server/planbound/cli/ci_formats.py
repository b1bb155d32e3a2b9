"""Results for CI: SARIF 2.1.0, GitHub's workflow commands, and JUnit XML."""

import json
import os
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from planbound import __version__
from planbound.base.terminal import shown_path
from planbound.base.text import printable

_SARIF_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
_GITHUB_DATA = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_GITHUB_PROPERTY = _GITHUB_DATA | str.maketrans({":": "%3A", ",": "%2C"})


class Annotation(NamedTuple):
    """Positions start at 1 and count code points. `end_column` is the first column after the range."""

    path: str
    line: int | None
    column: int | None
    end_line: int | None
    end_column: int | None
    severity: str  # error, warning, info or hint
    rule: str
    message: str


class Case(NamedTuple):
    """One JUnit test case."""

    name: str
    outcome: str  # passed, failure, error or skipped
    message: str = ""
    details: str = ""


def print_sarif(annotations: Iterable[Annotation], *, complete: bool = True) -> None:
    """`complete` is false when some input could not be checked."""
    rules: dict[str, int] = {}
    results = [
        {
            "ruleId": each.rule,
            "ruleIndex": rules.setdefault(each.rule, len(rules)),
            "level": each.severity if each.severity in ("error", "warning") else "note",
            # SARIF reads `{0}` as a placeholder and `[a](b)` as a link.
            "message": {"text": _text(each.message).replace("{", "{{").replace("}", "}}").replace("](", "] (")},
            "locations": [{"physicalLocation": _sarif_location(each)}],
        }
        for each in annotations
    ]
    run = {
        "tool": {"driver": {"name": "planbound", "version": __version__, "rules": [{"id": rule} for rule in rules]}},
        "invocations": [{"executionSuccessful": complete}],
        "columnKind": "unicodeCodePoints",
        "results": results,
    }
    # The schema allows no key of ours outside `properties`.
    log = {"$schema": _SARIF_SCHEMA, "version": "2.1.0", "runs": [run], "properties": {"schema_version": 1}}
    print(json.dumps(log, indent=2))


def print_github(annotations: Iterable[Annotation]) -> None:
    for each in annotations:
        one_line = each.end_line in (None, each.line)  # GitHub takes columns only within one line.
        properties = {
            "title": f"planbound ({each.rule})",
            "file": printable(_path_in_workspace(each.path)),
            "line": each.line,
            "endLine": each.end_line,
            "col": each.column if one_line else None,
            "endColumn": each.end_column if one_line else None,
        }
        spelled = (f"{name}={str(value).translate(_GITHUB_PROPERTY)}" for name, value in properties.items() if value)
        command = each.severity if each.severity in ("error", "warning") else "notice"
        print(f"::{command} {','.join(spelled)}::{_text(each.message).translate(_GITHUB_DATA)}")


def print_junit(name: str, suites: Mapping[str, Sequence[Case]]) -> None:
    from xml.etree.ElementTree import Element, SubElement, indent, tostring

    every = [case for cases in suites.values() for case in cases]
    root = Element("testsuites", {"name": printable(name), **_totals(every)})
    for title, cases in suites.items():
        skipped = str(sum(case.outcome == "skipped" for case in cases))
        suite = SubElement(root, "testsuite", {"name": printable(title), **_totals(cases), "skipped": skipped})
        for case in cases:
            element = SubElement(suite, "testcase", name=printable(case.name), classname=printable(name))
            if case.outcome == "skipped":
                SubElement(element, "skipped").text = _text(case.message)
            elif case.outcome != "passed":
                SubElement(element, case.outcome, message=printable(case.message)).text = _text(case.details)
            elif case.details:
                SubElement(element, "system-out").text = _text(case.details)
    indent(root)
    print('<?xml version="1.0" encoding="UTF-8"?>\n' + tostring(root, encoding="unicode"))


def _totals(cases: Sequence[Case]) -> dict[str, str]:
    outcomes = [case.outcome for case in cases]
    return {
        "tests": str(len(cases)),
        "failures": str(outcomes.count("failure")),
        "errors": str(outcomes.count("error")),
    }


def _text(message: str) -> str:
    return "\n".join(map(printable, message.split("\n")))


def _sarif_location(annotation: Annotation) -> dict[str, object]:
    from pathlib import PurePath  # Slow to import, and most reports are text.
    from urllib.parse import quote

    path = PurePath(_path_in_workspace(annotation.path))
    uri = path.as_uri() if path.is_absolute() else quote(os.fsencode(path.as_posix()))
    names = ("startLine", "startColumn", "endLine", "endColumn")
    region = {name: position for name, position in zip(names, annotation[1:5], strict=True) if position}
    # Code scanning rejects a result with no line.
    return {"artifactLocation": {"uri": uri}, "region": region if annotation.line else {"startLine": 1}}


def _path_in_workspace(path: str) -> str:
    """GitHub looks for a file from the repository's root, whichever folder a step runs in."""
    whole = os.path.abspath(path)
    workspace = os.environ.get("GITHUB_WORKSPACE")
    if workspace and whole.startswith(top := os.path.join(os.path.abspath(workspace), "")):
        return whole.removeprefix(top).replace(os.sep, "/")
    return shown_path(whole).replace(os.sep, "/")
