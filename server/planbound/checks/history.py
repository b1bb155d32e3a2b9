"""Run history: one JSON line for each check, so that CI can show a trend."""

import json
import os
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any, BinaryIO

from planbound.base import limits
from planbound.base.errors import InputError
from planbound.base.locking import appending_alone
from planbound.checks.report import SuiteReport

_OPENING = '{"schema_version": 1, "sequence": '


def append_history(path: str, suite: SuiteReport, *, tags: Sequence[str] = ()) -> dict[str, Any]:
    """Add a record and return it. Raises `InputError`, and changes nothing, if the file is not a history."""
    summary = suite.summary()
    findings = [finding for report in suite.traces for finding in report.findings]
    given = any(scenario.line is None for scenario in suite.scenarios)
    record = {
        "schema_version": 1,
        "sequence": 0,
        "time": datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ"),
        "run": suite.plan.id,
        "mode": "tagged" if tags else "all" if not given else "single" if len(suite.traces) == 1 else "named",
        "tags": list(tags),
        "status": suite.status,
        "passed": suite.passed,
        **{key: summary[key] for key in ("scenario_count", "passed_count", "failed_count", "violation_count")},
        "diagnostic_count": sum(finding.severity != "info" for finding in findings),
    }
    with appending_alone(path) as file:
        tail = _tail(file)
        record["sequence"] = _last_sequence(path, tail) + 1
        separator = b"" if tail.endswith(b"\n") or not tail.strip() else b"\n"
        file.write(separator + json.dumps(record).encode() + b"\n")
    return record


def _tail(file: BinaryIO) -> bytes:
    file.seek(max(0, file.seek(0, os.SEEK_END) - limits.MIB))
    return file.read()


def _last_sequence(path: str, tail: bytes) -> int:
    lines = [line for line in tail.decode("utf-8-sig", "replace").splitlines() if line.strip()]
    while lines:
        line = lines.pop()
        try:
            record = json.loads(line)
        except (ValueError, RecursionError):
            if line.startswith(_OPENING) or _OPENING.startswith(line):  # An interrupted check left half a line.
                continue
            record = None
        if not isinstance(record, dict) or type(record.get("sequence")) is not int or "mode" not in record:
            raise InputError(f"{path} is not a run history, so nothing was added to it; give `--history` another file")
        if record.get("schema_version") != 1:
            raise InputError(f"{path} was written by a later Planbound; upgrade, or give `--history` another file")
        return int(record["sequence"])
    return 0
