"""The quality gate: how many findings a run may have and still pass."""

from collections.abc import Sequence

from planbound.base.text import count
from planbound.syntax.statements import Gate


def gate_for(written: Gate, *, annotated: bool, strict: bool) -> Gate:
    """The plan's `gate` line, with the format's default for each count that it leaves out."""
    findings = 0 if annotated and written.findings is None else written.findings
    return Gate(0, 0, findings) if strict else Gate(written.errors or 0, written.warnings, findings)


def gate_failures(gate: Gate, severities: Sequence[str]) -> list[str]:
    """One sentence for each count that is over its limit."""
    totals = {"error": severities.count("error"), "warning": severities.count("warning"), "finding": len(severities)}
    return [
        f"{count(total, noun)}, and the gate allows {limit or 'none'}"
        for (noun, total), limit in zip(totals.items(), gate, strict=True)
        if limit is not None and total > limit
    ]
