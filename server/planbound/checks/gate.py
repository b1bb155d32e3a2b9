"""The quality gate: how many findings a run may have and still pass."""

from collections.abc import Sequence

from planbound.base.text import count
from planbound.syntax.run_statements import Gate


def gate_for(written: Gate, *, annotated: bool, strict: bool) -> Gate:
    """The plan's `gate` line, with the format's default for each count that it leaves out."""
    findings = 0 if annotated and written.findings is None else written.findings
    if strict:
        return Gate(0, 0, findings, 0)
    return Gate(written.errors or 0, written.warnings, findings, written.unproven or 0)


def gate_failures(gate: Gate, severities: Sequence[str]) -> list[str]:
    """One sentence for each count that is over its limit, and so fails the run."""
    totals = (
        ("error", severities.count("error"), gate.errors),
        ("warning", severities.count("warning"), gate.warnings),
        ("finding", len(severities), gate.findings),
    )
    return [_excess(*each) for each in totals if each[2] is not None and each[1] > each[2]]


def unproven_failures(gate: Gate, unproven: int) -> list[str]:
    """The same for unproven findings, which keep a run from passing and do not fail it."""
    return [_excess("unproven finding", unproven, gate.unproven)] if unproven > (gate.unproven or 0) else []


def _excess(noun: str, total: int, limit: int | None) -> str:
    return f"{count(total, noun)}, and the gate allows {limit or 'none'}"
