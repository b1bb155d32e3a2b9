"""Fixtures in which each diagnostic is written under its range.

A fixture holds files, each after a line `-- NAME --`. `-- approved NAME --` is that file's baseline in git, and a
`.jsonl` file is given as the shell lines that its run ran. A marker line starts with `|`, which stands in column 0,
so each line of a file is indented by one space.
"""

import re
from collections import Counter

from planbound.analysis.analyzer import Analyzer
from planbound.analysis.fixing import fixes_for
from planbound.analysis.lint import lint
from planbound.analysis.snapshot import PlanSnapshot
from planbound.analysis.usage import Checked
from planbound.checks.store import TraceStore
from planbound.checks.suite import check_plan
from planbound.plans.disk import DiskSource
from planbound.syntax.document import language_of
from tests.support import ROOT, commit_all, shell_transcript, write_files


def recheck(plan):
    return Checked(plan, check_plan(plan.plan, TraceStore())) if plan.scenarios else None


def snapshot_of(folder, name, files=(), approved=()):
    """The file as the editor sees it once its traces are checked."""
    if approved:
        write_files(folder, dict(approved))
        commit_all(folder)
    write_files(folder, dict(files))
    snapshot = Analyzer(DiskSource()).snapshot(str(folder / name), language_of(name))
    return with_results(snapshot)


def with_results(snapshot):
    if isinstance(snapshot, PlanSnapshot):
        snapshot.checked = recheck(snapshot.plan) if snapshot.plan.first_error is None else None
    return snapshot


def places(snapshot, diagnostics):
    """Diagnostics by their rule and the text of their line, which an edit elsewhere does not change."""
    return Counter((each.rule.name, snapshot.document.lines[each.line].text) for each in diagnostics)


def load(text, folder):
    """Write the fixture's files, and give each section's header with its lines."""
    parts = re.split(r"^-- (.+) --\n", text, flags=re.MULTILINE)
    sections = [
        (header, [line[1:] for line in body.splitlines() if not line.startswith("|")])
        for header, body in zip(parts[1::2], parts[2::2], strict=True)
    ]
    files = {
        header: shell_transcript(*filter(None, lines)) if header.endswith(".jsonl") else "\n".join([*lines, ""])
        for header, lines in sections
    }
    approved = {name.split()[1]: files.pop(name) for name in list(files) if name.startswith("approved ")}
    if approved:
        write_files(folder, approved)
        commit_all(folder)
    write_files(folder, files)
    return sections


def is_linted(header):
    return header.endswith((".plan", ".effects")) and not header.startswith("approved ")


def marked(text, folder):
    """The fixture as it should read: the same files, with a marker for every diagnostic there is."""
    written = []
    for header, lines in load(text, folder):
        written.append(f"-- {header} --")
        snapshot = snapshot_of(folder, header) if is_linted(header) else None
        found = lint(snapshot) if snapshot else []
        for number, line in enumerate(lines):
            written.append(f" {line}".rstrip())
            for each in (each for each in found if each.line == number):
                carets = " " * each.span.start + "^" * (each.span.end - each.span.start)
                written.append(f"|{carets} {each.severity}[{each.rule.name}]: {each.message}")
                written += [f"|    = {note}" for note in each.notes]
                written += [f"|    = {at.path}:{at.line + 1}: {message}" for at, message in each.related]
                written += [f"|    fix: {fix.title}" for fix in fixes_for(snapshot, each)]
    return "\n".join([*written, ""]).replace(f"{folder}/", "").replace(f"{ROOT}/", "")
