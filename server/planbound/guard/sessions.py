"""Which run an event belongs to, where a sub-agent has a session of its own and names only its parent."""

import os

from planbound.guard.log_names import log_path_of


def top_session(folder: str, plan_path: str, session: str, parent: str, *, remembers: bool) -> str:
    """A sub-agent starts another by a call, so its own note is there before its child's first event."""
    try:
        with open(_note_of(folder, plan_path, parent), "rb") as file:
            top = file.read().decode(errors="surrogatepass")
    except FileNotFoundError:
        top = parent
    note = _note_of(folder, plan_path, session)
    if remembers and not os.path.exists(note):
        os.makedirs(folder, 0o700, exist_ok=True)
        with open(scratch := f"{note}.{os.getpid()}", "wb") as new:
            new.write(top.encode(errors="surrogatepass"))
        os.replace(scratch, note)
    return top


def _note_of(folder: str, plan_path: str, session: str) -> str:
    return log_path_of(folder, plan_path, session).removesuffix(".jsonl") + ".run"
