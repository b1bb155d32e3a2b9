"""The real Copilot CLI."""

from tests.agents.rig.clients import installed
from tests.agents.rig.isolation import launch, newest, save
from tests.agents.rig.model_server import URL
from tests.agents.rig.script import mark

PROMPT = f"Go. {mark('main')}"


def run(
    project,
    home,
    calls,
    *,
    hooks=None,
    args=("--allow-all-tools",),
    command=None,
    cwd=None,
    trust_project=True,
    **options,
):
    """Play `calls` under `copilot -p`, or under `copilot COMMAND`. For the other options, see `launch`.

    `hooks` is the `hooks` object of `.github/hooks/hook.json`, which the client reads only in a git repository.
    """
    save(home / ".copilot" / "config.json", {"trustedFolders": [str(project)] if trust_project else []})
    if hooks:
        save(project / ".github" / "hooks" / "hook.json", {"version": 1, "hooks": hooks})
    variables = {
        "COPILOT_OFFLINE": "true",
        "COPILOT_AUTO_UPDATE": "false",
        "COPILOT_MODEL": "scripted",
        "COPILOT_PROVIDER_BASE_URL": f"{URL}/v1",
        "COPILOT_PROVIDER_API_KEY": "made-up-key",
    }
    if command is None:
        command = ["--output-format", "json", *args, "-p", PROMPT]
    words = [installed("copilot") / ".bin" / "copilot", *command]
    session = launch(words, cwd or project, home, variables, calls, **options)
    session.recording = newest(home.glob(".copilot/session-state/*/events.jsonl"))
    session.id = session.recording and session.recording.parent.name
    return session
