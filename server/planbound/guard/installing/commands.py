"""The shell commands that an agent's settings hold for the hook: writing them, and knowing them again."""

import os
import shlex
from itertools import pairwise, takewhile
from typing import NamedTuple

from planbound.hosts.hook_settings import Project
from planbound.monitor.own_commands import LAUNCHER_NAME, is_our_program

# Only status 2 blocks, and in some agents only with a message. A missing or killed program gives neither.
_OR_BLOCK = "|| { echo Planbound could not decide this call. Run planbound doctor. >&2; exit 2; }"


class InstalledHook(NamedTuple):
    python: str
    launcher: str
    plan: str
    log_folder: str
    outside: str
    observes: bool
    top: str | None  # The project that it tests for, in settings that all projects share.

    def words(self, host: str) -> list[str]:
        # `-I` keeps out the modules of the working folder and of PYTHONPATH, and `-S` those of any `.pth` file.
        words = [self.python, "-I", "-S", self.launcher, "hook", self.plan, "--host", host]
        words += ["--log-dir", self.log_folder, *(["--outside", "deny"] if self.outside == "deny" else [])]
        return [word.replace(os.sep, "/") for word in words] + ["--observe"] * self.observes

    def command(self, host: str, project: Project, *, may_block: bool) -> str:
        line = f"{shlex.join(self.words(host))} {_OR_BLOCK if may_block and not self.observes else '|| true'}"
        if self.top is None:
            return line
        leave = "exec cat >/dev/null"  # An agent may take an unread event for a failure.
        if project.repository:
            common = '"$(git rev-parse --git-common-dir 2>/dev/null)"'
            leave = f"[ {common} -ef {shlex.quote(project.repository)} ] || {leave}"
        script = f'case "$(pwd -P)/" in {shlex.quote(self.top + "/")}*) ;; *) {leave} ;; esac; {line}'
        return shlex.join(["/bin/sh", "-c", script])  # The agent may use the person's own shell, of any kind.


def installed_hook_in(command: str) -> InstalledHook | None:
    """The hook that `install` wrote this command for, even if it was edited since."""
    words = _words_of(command) if LAUNCHER_NAME in command else []
    top = None
    if words[:2] == ["/bin/sh", "-c"] and len(words) == 3:
        words = _words_of(words[2])
        top = words[3].removesuffix("/*") if len(words) > 3 and words[0] == "case" else None
    at = next((at for at, word in enumerate(words) if os.path.basename(word) == LAUNCHER_NAME), 0)
    if at < 3 or words[at + 1 : at + 2] != ["hook"] or len(words) < at + 3:
        return None
    rest = list(takewhile(lambda word: word != "||", words[at + 3 :]))
    options = dict(pairwise(rest))
    outside = options.get("--outside", "ask")
    return InstalledHook(
        words[at - 3], words[at], words[at + 2], options.get("--log-dir", ""), outside, "--observe" in rest, top
    )


def runs_our_hook(command: str) -> bool:
    words = _words_of(command) if "planbound" in command.lower() else []
    return any(is_our_program(program) and word == "hook" for program, word in pairwise(words))


def is_only_our_hook(command: str) -> bool:
    """A line that a person pasted, with nothing of their own in it that would be lost with it."""
    if not runs_our_hook(command):
        return False
    words = _words_of(command)
    words = words[:-3] if words[-3:] == ["||", "exit", "2"] else words
    return not any(word and set(word) <= set("();<>|&") for word in words) and "\n" not in command.strip()


def denies_outside(command: str) -> bool:
    words = _words_of(command)
    return "--outside=deny" in words or ("--outside", "deny") in pairwise(words)


def _words_of(command: str) -> list[str]:
    lexer = shlex.shlex(command, posix=True, punctuation_chars=True)
    lexer.whitespace_split, lexer.commenters = True, ""
    try:
        return list(lexer)
    except ValueError:
        return []
