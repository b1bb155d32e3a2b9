"""Which log belongs to which plan and session."""

import os
import re
from binascii import crc32

from planbound.actions.identity import identity_of


def log_path_of(folder: str, plan_path: str, session: str) -> str:
    name = session if re.fullmatch(r"[A-Za-z0-9_-]{1,100}", session) else identity_of("", None, session)
    return os.path.join(folder, f"{_prefix_of(plan_path)}{name}.jsonl")


def real_plan_path(path: str) -> str:
    """The name by which an installed hook is given a plan. One that is itself a link keeps its own project."""
    folder, name = os.path.split(os.path.abspath(path))
    return os.path.join(os.path.realpath(folder), name)


def logs_of(folder: str, plan_path: str) -> list[tuple[str, str]]:
    """Each log with its session's name. The hook may have been given the plan by another name than it has here."""
    try:
        files = [file for file in os.listdir(folder) if file.endswith(".jsonl")]
    except FileNotFoundError:
        return []
    names = dict.fromkeys((os.path.abspath(plan_path), os.path.realpath(plan_path), real_plan_path(plan_path)))
    return [
        (file.removeprefix(prefix).removesuffix(".jsonl"), os.path.join(folder, file))
        for prefix in map(_prefix_of, names)
        for file in files
        if file.startswith(prefix)
    ]


def _prefix_of(plan_path: str) -> str:
    stem = re.sub(r"[^A-Za-z0-9_-]", "_", os.path.splitext(os.path.basename(plan_path))[0])[:40]
    return f"{stem}-{crc32(os.fsencode(plan_path)):08x}-"
