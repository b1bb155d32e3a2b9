"""Which log belongs to which plan and session."""

import os
import re
from binascii import crc32

from planbound.actions.identity import identity_of


def log_path_of(folder: str, plan_path: str, session: str) -> str:
    name = session if re.fullmatch(r"[A-Za-z0-9_-]{1,100}", session) else identity_of("", None, session)
    return os.path.join(folder, f"{_prefix_of(plan_path)}{name}.jsonl")


def logs_of(folder: str, plan_path: str) -> list[str]:
    prefix = _prefix_of(plan_path)
    try:
        names = os.listdir(folder)
    except FileNotFoundError:
        return []
    return [os.path.join(folder, name) for name in names if name.startswith(prefix) and name.endswith(".jsonl")]


def _prefix_of(plan_path: str) -> str:
    stem = re.sub(r"[^A-Za-z0-9_-]", "_", os.path.splitext(os.path.basename(plan_path))[0])[:40]
    return f"{stem}-{crc32(os.fsencode(plan_path)):08x}-"
