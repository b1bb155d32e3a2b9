"""Fuzz the reading of the agents' settings by `install`, `doctor`, `uninstall` and a branch's review, outside CI.

    pip install atheris
    python benchmarks/fuzz/settings.py -max_total_time=600 -timeout=60

The input is a list of edits to one settings file, in a home folder of its own. Each command must answer, and a file
that had no hook of ours must be as it was after `install` and `uninstall`.
"""

import json
import os
import sys
import tempfile
from pathlib import Path

import atheris
from mutation import OPTIONS, check_command, damaged, edited, members

with atheris.instrument_imports(include=["planbound.hosts", "planbound.guard"]):
    from planbound.guard.installing import changes, doctor
    from planbound.guard.installing.placement import placements_in, project_of
    from planbound.hosts.settings_changes import weakenings

    placements_in(project_of("."), all_known=True)  # Imports each agent's part.

THEIRS = {
    "disableAllHooks": False,
    "hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [{"command": "lint"}]}, {"bash": "lint"}], "Stop": []},
}
PASTED = {"hooks": {"PreToolUse": [{"hooks": [{"command": "uvx planbound hook a.plan --outside deny", "timeout": 9}]}]}}


def toml_of(value):
    if isinstance(value, dict):
        return "{" + ", ".join(f"{json.dumps(key)} = {toml_of(member)}" for key, member in value.items()) + "}"
    return f"[{', '.join(map(toml_of, value))}]" if isinstance(value, list) else json.dumps(value)


def text_of(settings, path):
    if path.suffix == ".toml" and isinstance(settings, dict):
        return "".join(f"{json.dumps(key)} = {toml_of(value)}\n" for key, value in settings.items())
    return json.dumps(settings, indent=1)


def files_and_seeds(plan):
    """By file that an agent reads: that agent, and what the file may hold."""
    found = {}
    for each in placements_in(project_of(str(plan)), all_known=True):
        changes.install(str(plan), [each.host.name])
        others = (*each.protocol.pasted_paths(each.project), *each.protocol.files_read(each.project))
        state = {f"{each.path}:pre_tool_use:0:0": {"trusted_hash": "sha256:0", "enabled": True}}
        config = {"features": {"hooks": True}, "hooks": {"state": state}}
        for path in map(Path, (each.path, *others)):
            if path.is_relative_to(plan.parents[1]):
                installed = json.loads(Path(each.path).read_bytes())
                seeds = [config] if path.suffix == ".toml" else [installed, THEIRS, PASTED]
                found[each.host.name, path] = seeds
    return found


def fuzz(folder):
    for name in ("CLAUDE_CONFIG_DIR", "CODEX_HOME", "COPILOT_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME"):
        os.environ.pop(name, None)
    os.environ["HOME"] = str(folder / "home")
    (plan := folder / "app" / "a.plan").parent.mkdir()
    plan.write_text("allow read-tree:.\n")
    seeds = files_and_seeds(plan)
    donors = list(members(list(seeds.values())))
    installed = {path: path.read_bytes() for _, path in seeds if path.exists()}
    # Neither reads settings, and each would take nearly all the time.
    changes.copy_program, doctor.is_current = (lambda: False), (lambda: True)
    doctor.subprocess.run = lambda *_, **__: doctor.subprocess.CompletedProcess([], 1, b"", b"")

    def one_input(content):
        data = atheris.FuzzedDataProvider(content)
        host, path = data.PickValueInList(list(seeds))
        seed = data.PickValueInList(seeds[host, path])
        written = damaged(data, "".join(text_of(each, path) for each in edited(data, [seed], donors)))
        for _, other in seeds:
            other.parent.mkdir(parents=True, exist_ok=True)
            other.write_bytes(installed.get(other, b""))
        path.write_bytes(written)
        texts = json.dumps(seed), written.decode(errors="replace")
        list(weakenings(*texts)), list(weakenings(*reversed(texts)))
        for command in ("doctor", "install", "uninstall"):
            check_command(command, plan, "--host", host)
        assert b"planbound" in written.lower() or path.read_bytes() == written

    atheris.Setup([sys.argv[0], *OPTIONS, *sys.argv[1:]], one_input)
    atheris.Fuzz()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        fuzz(Path(scratch).resolve())
