"""Runs the agents' real clients offline, against a model that plays a script.

    session = claude_code.run(project, home, [call("Bash", command="echo hi")])
    session.calls[0].output, session.recording

A client and the stand-in for its model share a new network namespace that has loopback alone. The client gets an empty
environment, a home folder of its own and a made-up key. The calls really run, and the file system is not isolated, so
give it a scratch project. Linux only; it needs `unshare` and `ip`, and `tmux` for `keys`.
"""

import sys
from pathlib import Path

from tests.agents.rig.script import call, mark, namespaced, raw_item, text_call

# The command of an MCP server that has the tools `echo` and `fail`, and the resource `demo://note`.
MCP_SERVER = [sys.executable, str(Path(__file__).with_name("mcp_server.py"))]

__all__ = ["MCP_SERVER", "call", "mark", "namespaced", "raw_item", "text_call"]
