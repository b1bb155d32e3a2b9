"""Planbound's commands as a person runs them, and the logs that an installed hook leaves."""

import json
import subprocess
import sys


def planbound(folder, *words, typed=""):
    command = [sys.executable, "-m", "planbound", *map(str, words)]
    return subprocess.run(command, cwd=folder, input=typed, capture_output=True, text=True)


def logs_in(home):
    return sorted(home.glob(".local/state/planbound/*.jsonl"))


def log_of(home, session):
    [log] = [log for log in logs_in(home) if log.stem.endswith(session.id)]
    return log


def answers_in(log):
    """Each call's answer, and what the hook learnt of it."""
    records = [json.loads(line) for line in log.read_text().splitlines()]
    outcomes = {record["call"]: record["outcome"] for record in records if "outcome" in record}
    return [(record["decision"], outcomes.get(record["sequence"])) for record in records if "decision" in record]
