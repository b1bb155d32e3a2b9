"""The real Claude Code."""

import subprocess

from tests.agents.rig.clients import installed
from tests.agents.rig.isolation import launch, newest, save
from tests.agents.rig.model_server import URL
from tests.agents.rig.script import mark

_KEY = "sk-ant-made-up-key-for-the-stand-in"
PROMPT = f"Go. {mark('main')}"
# The first and the last step of most `keys`.
START = (r"❯", PROMPT, "Enter")
EXIT = (r"Finished main", "/exit", "Enter")


def run(project, home, calls, *, settings=None, args=(), cwd=None, prompt=PROMPT, **options):
    """Play `calls` under `claude -p`, or in a terminal with `keys`. Give the same `home` again to resume a session.

    `settings` are written to the project's `.claude/settings.json`. For the other options, see `launch`.
    As root the client refuses `bypassPermissions`, so that needs a `uid`.
    """
    cwd = cwd or project
    if settings is not None:
        save(project / ".claude" / "settings.json", settings)
    if not (home / ".claude.json").exists():
        save(home / ".claude.json", _first_answers(project, cwd))
    if (uid := options.get("uid")) is not None:
        subprocess.run(["chown", "-hR", f"{uid}:{uid}", project], check=True)
    variables = {
        "CLAUDE_CODE_TMPDIR": str(home / "tmp"),
        "XDG_RUNTIME_DIR": str(home / "tmp"),
        "ANTHROPIC_BASE_URL": URL,
        "ANTHROPIC_API_KEY": _KEY,
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
    }
    printing = ["-p", prompt, "--output-format", "stream-json", "--verbose"] if options.get("keys") is None else []
    program = min(
        installed("claude-code").glob("@anthropic-ai/claude-code-linux-*/claude"), key=lambda at: len(str(at))
    )
    session = launch([program, *printing, *args], cwd, home, variables, calls, **options)
    session.recording = newest(home.glob(".claude/projects/*/*.jsonl"))
    session.id = session.recording and session.recording.stem
    return session


def _first_answers(*folders):
    """What a first interactive start would ask."""
    return {
        "hasCompletedOnboarding": True,
        "customApiKeyResponses": {"approved": [_KEY[-20:]], "rejected": []},
        "projects": {str(folder): {"hasTrustDialogAccepted": True} for folder in folders},
    }
