"""What the names of tools mean where anybody can choose them: in `Guard`, and in the log of a model's API."""

from planbound.actions.tools import ToolTable
from planbound.hosts.claude_code import tools as claude_code
from planbound.hosts.codex import tools as codex

TOOLS = ToolTable({**claude_code.WITH_EFFECTS, **codex.WITH_EFFECTS}, is_fixed=False, namespaces=("functions",))
# Those that take a shell line as `command`, the commonest first.
SHELL_TOOLS = ("Bash", "exec_command", "shell", "shell_command", "local_shell", "container.exec")
