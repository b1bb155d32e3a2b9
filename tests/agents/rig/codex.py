"""The real Codex."""

import json
import sys
from pathlib import Path

from tests.agents.rig.clients import installed
from tests.agents.rig.isolation import launch, newest, save
from tests.agents.rig.model_server import URL
from tests.agents.rig.script import mark

PROMPT = f"Go. {mark('main')}"
# The model's name picks the tools. The first calls them directly, and the second only from scripts.
DIRECT_MODEL, SCRIPT_MODEL = "gpt-5.5", "gpt-5.6-luna"

_CONFIG = """\
model = "{model}"
model_provider = "standin"
check_for_update_on_startup = false
{more}
[model_providers.standin]
name = "standin"
base_url = "{url}/v1"
env_key = "STANDIN_KEY"
wire_api = "responses"
request_max_retries = 0
stream_max_retries = 0
[analytics]
enabled = false
# A sandbox that is killed would leave an empty `.git` in the shared temporary folder.
[sandbox_workspace_write]
exclude_slash_tmp = true
"""


def run(
    project,
    home,
    calls,
    *,
    hooks=None,
    args=("--sandbox", "workspace-write"),
    command=None,
    cwd=None,
    model=DIRECT_MODEL,
    config="",
    trust_project=True,
    trust_hooks=True,
    driver=(),
    **options,
):
    """Play `calls` under `codex exec --json ARGS`, or under `codex COMMAND`. For the other options, see `launch`.

    `hooks` is the `hooks` object of the project's `.codex/hooks.json`, and `config` is more of `config.toml`.
    `driver` is a program that gets the client's command line as its arguments, to talk to it.
    """
    trusted = f'[projects.{json.dumps(str(project))}]\ntrust_level = "trusted"\n' if trust_project else ""
    save(home / ".codex" / "config.toml", _CONFIG.format(model=model, more=config, url=URL) + trusted)
    if hooks:
        save(project / ".codex" / "hooks.json", {"hooks": hooks})
    trust = ["--dangerously-bypass-hook-trust"] if hooks and trust_hooks else []
    if command is None:
        command = ["exec", "--json", "--skip-git-repo-check", *trust, *args, PROMPT]
    words = [*driver, installed("codex") / ".bin" / "codex", *command]
    session = launch(words, cwd or project, home, {"STANDIN_KEY": "made-up-key"}, calls, **options)
    session.id = next((record["thread_id"] for record in session.stream if "thread_id" in record), None)
    session.recording = newest(home.glob(f".codex/sessions/**/rollout-*{session.id or '-'}*.jsonl"))
    return session


def trust_of_hooks(project, home):
    """The `config` that Codex writes when a person trusts each hook that it lists."""
    steps = [["hooks/list", {"cwds": [str(project)]}]]
    driver = [sys.executable, Path(__file__).with_name("codex_app_server.py"), json.dumps(steps)]
    listed = run(project, home, [], command=["app-server"], driver=driver).stream[0]
    assert listed["warnings"] == listed["errors"] == []
    state = "[hooks.state.{}]\ntrusted_hash = {}\n"
    return "".join(state.format(json.dumps(hook["key"]), json.dumps(hook["currentHash"])) for hook in listed["hooks"])
