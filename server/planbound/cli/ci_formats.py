"""Results for CI: GitHub's workflow commands, and JUnit XML."""

import os
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from planbound.base.terminal import shown_path
from planbound.base.text import printable
from planbound.plans.disk import work_tree_of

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
    subject: str = ""  # What it is about, in words that do not change when its line moves.


class Case(NamedTuple):
    """One JUnit test case."""

    name: str
    outcome: str  # passed, failure, error or skipped
    message: str = ""
    details: str = ""


def print_github(annotations: Iterable[Annotation]) -> None:
    for each in annotations:
        one_line = each.end_line in (None, each.line)  # GitHub takes columns only within one line.
        properties = {
            "title": f"planbound ({each.rule})",
            "file": printable(path_in_repository(each.path)),
            "line": each.line,
            "endLine": each.end_line,
            "col": each.column if one_line else None,
            "endColumn": each.end_column if one_line else None,
        }
        spelled = (f"{name}={str(value).translate(_GITHUB_PROPERTY)}" for name, value in properties.items() if value)
        command = each.severity if each.severity in ("error", "warning") else "notice"
        print(f"::{command} {','.join(spelled)}::{plain_lines(each.message).translate(_GITHUB_DATA)}")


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
                SubElement(element, "skipped").text = plain_lines(case.message)
            elif case.outcome != "passed":
                SubElement(element, case.outcome, message=printable(case.message)).text = plain_lines(case.details)
            elif case.details:
                SubElement(element, "system-out").text = plain_lines(case.details)
    indent(root)
    print('<?xml version="1.0" encoding="UTF-8"?>\n' + tostring(root, encoding="unicode"))


def _totals(cases: Sequence[Case]) -> dict[str, str]:
    outcomes = [case.outcome for case in cases]
    return {
        "tests": str(len(cases)),
        "failures": str(outcomes.count("failure")),
        "errors": str(outcomes.count("error")),
    }


def plain_lines(message: str) -> str:
    return "\n".join(map(printable, message.split("\n")))


def path_in_repository(path: str) -> str:
    """GitHub looks for a file from the repository's top, whichever folder a step runs in."""
    whole = os.path.abspath(path)
    for top in (work_tree_of(whole), os.environ.get("GITHUB_WORKSPACE")):
        if top and whole.startswith(start := os.path.join(os.path.abspath(top), "")):
            return whole.removeprefix(start).replace(os.sep, "/")
    return shown_path(whole).replace(os.sep, "/")
