"""Real bash under strace, in a folder of dummy files, inside bubblewrap with no network and nothing else writable."""

import os
import re
import shutil
import subprocess
from pathlib import Path
from typing import NamedTuple

from planbound.actions.programs.catalogue import find_program
from tests.support import commit_all, write_files

FILES = (
    *(".env", "README.md", "Makefile", "a b.txt", "src/a.py", "src/b.py", "src/lib/c.py", "src/.hidden"),
    *("conf.bak/.env", "conf.bak/a.txt", "out/old.txt", "out/sub/x.txt", "locked/keep.txt", "a.txt", "b.txt"),
    *("../outside/o.txt", "../home/notes.txt"),
)
LINKS = {"out/cur": "../locked", "src/gen.py": "../out/old.txt", "env.txt": ".env", "ext": "../outside"}
# Files whose text a line can turn into code or paths.
TEXTS = {"list.txt": "README.md\n.env\n", "code.txt": "a[$(m)]\n", "a.json": '{"name": "a"}\n', ".gitignore": ".env\n"}

_OPENED = re.compile(r"^open(?:at2?)?\(.*\b(O_RDONLY|O_WRONLY|O_RDWR)([|\w]*).* = \d+<(.*)>$", re.MULTILINE)
_STARTED = re.compile(r'^execve\("([^"]*)".* = 0$', re.MULTILINE)
_FORKED = re.compile(r"^(?:clone3?|v?fork)\(.* = (\d+)$", re.MULTILINE)
_MARKER = re.compile(r"MARK(\d+)K")
_SEARCHERS = ("grep", "egrep", "fgrep", "ugrep", "rg", "ag", "diff")
_READ_IGNORE_FILES = ("rg", "ag", "fd", "fdfind", "tree")
_IGNORE_FILES = ("/.gitignore", "/.git/info/exclude")


class Happened(NamedTuple):
    status: int
    output: str
    effects: set[str]  # As a restriction spells them.
    searched: set[str]  # Reads by a search that showed nothing of the file.


class Sandbox:
    def __init__(self, folder: Path, *, has_links: bool):
        self.has_links = has_links
        self.world, self.pristine, self.traces = folder / "world", folder / "pristine", folder / "traces"
        self.project, self.home, self.programs = self.world / "app", self.world / "home", folder / "bin"
        texts = {name: f"KEY MARK{number}K one\nbeta two\n" for number, name in enumerate(FILES)}
        self.project.mkdir(parents=True)
        write_files(self.project, texts | TEXTS)
        for name, target in LINKS.items() if has_links else ():
            (self.project / name).symlink_to(target)
        commit_all(self.project)
        shutil.rmtree(self.project / ".git/hooks", ignore_errors=True)
        write_files(self.project, {"src/a.py": texts["src/a.py"] + "changed\n"})
        write_files(self.programs, {"m": "#!/bin/sh\necho 1\n"})  # A program that no plan here grants.
        (self.programs / "m").chmod(0o755)
        shutil.copytree(self.world, self.pristine, symlinks=True)
        self.before = _snapshot(self.world)

    def run(self, line):
        """What the line did. The files are then as they were. None when it does not end."""
        shutil.rmtree(self.traces, ignore_errors=True)
        self.traces.mkdir()
        try:
            done = subprocess.run(
                self._command(line),
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                timeout=60,
            )
        except subprocess.TimeoutExpired:
            done = None
        after = _snapshot(self.world)
        happened = done and self._happened(done, after)
        if after != self.before:
            subprocess.run(["chmod", "-R", "u+rwx", self.world], check=True)
            shutil.rmtree(self.world)
            shutil.copytree(self.pristine, self.world, symlinks=True)
        return happened

    def _command(self, line):
        system = [
            word
            for name in ("usr", "bin", "sbin", "lib", "lib64", "etc")
            for word in ("--ro-bind-try", f"/{name}", f"/{name}")
        ]
        return [
            *("bwrap", "--unshare-all", "--die-with-parent", "--new-session", "--cap-drop", "ALL", *system),
            *("--proc", "/proc", "--dev", "/dev", "--ro-bind", self.programs, self.programs),
            *("--bind", self.world, self.world, "--bind", self.traces, self.traces, "--remount-ro", "/"),
            *("--chdir", self.project, "--clearenv", "--setenv", "HOME", self.home),
            *("--setenv", "PATH", f"{self.programs}:/usr/local/bin:/usr/bin:/bin"),
            *("strace", "-ff", "-qq", "-y", "-s", "4096", "--seccomp-bpf", "-o", self.traces / "process"),
            *("-e", "trace=?open,openat,execve,clone,clone3,?fork,?vfork", "bash", "--norc", "-c", line),
        ]

    def _happened(self, done, after):
        output = done.stdout.decode(errors="replace")
        logs = {path.suffix[1:]: path.read_text(errors="replace") for path in self.traces.iterdir()}
        assert logs, f"the sandbox did not start: {output}"
        shown = {self._scope("read", self.project / FILES[int(number)]) for number in _MARKER.findall(output)}
        effects, searched = set(shown), set()
        waiting = [(min(logs, key=int), ())]
        while waiting:
            process, programs = waiting.pop()
            log, written = logs.get(process, ""), set()
            for match in sorted(
                (*_STARTED.finditer(log), *_OPENED.finditer(log), *_FORKED.finditer(log)), key=re.Match.start
            ):
                if match.re is _FORKED:
                    waiting.append((match[1], programs))
                elif match.re is _STARTED:
                    name = os.path.basename(match[1])
                    if name == "m" or (programs and not _is_inside_a_program(programs)):
                        effects.add(f"exec-prefix:{name}")
                    programs = (*programs, name)
                elif not _needs_grant(programs):
                    opened = self._opened(match, programs, after, written)
                    (searched if programs[-1] in _SEARCHERS else effects).update(opened)
        return Happened(done.returncode, output, effects | self._changes(after), searched - shown)

    def _opened(self, match, programs, after, written):
        path = match[3].encode().decode("unicode_escape").encode("latin-1").decode(errors="replace")
        entry = self.before.get(path) or after.get(path)
        if entry is None or entry[0] != "file" or "O_PATH" in match[2]:
            return
        if match[1] != "O_RDONLY":
            written.add(path)
            yield self._scope("write", path)
        elif path not in self.before and (programs[-1] in _SEARCHERS or (programs[-1] == "cp" and path in written)):
            return  # A search meets its own output, or a copy into itself. They hold only what the line read anyway.
        elif not (programs[-1] in _READ_IGNORE_FILES and path.endswith(_IGNORE_FILES)):
            yield self._scope("read", path)

    def _changes(self, after):
        # git refreshes its index as it looks, and toolchains keep their own notes in the home folder.
        changed = {path for path in self.before.keys() | after.keys() if self.before.get(path) != after.get(path)}
        changed = {
            path for path in changed if not path.endswith("/.git/index") and not path.startswith(f"{self.home}/.")
        }
        parents = {os.path.dirname(path) for path in after.keys() - self.before.keys()} - self.before.keys()
        return {self._scope("write" if path in after else "delete", path) for path in changed - parents}

    def _scope(self, family, path):
        # An anchored pattern is matched against every spelling of a path.
        text = "/" + os.path.normpath(path)
        return f'{family}:"{text}"' if re.fullmatch(r"[\w ./,=+-]*", text) else f'{family}-tree:"/{self.world}"'


def _needs_grant(programs):
    """What such a program opens is its own affair. What it shows or changes is still seen."""
    entries = (find_program(name) for name in programs if name not in ("bash", "sh"))
    return any(entry is None or entry.root.needs_grant for entry in entries)


def _is_inside_a_program(programs):
    # The first two are scripts that start `grep`, and `ag` asks git where its ignore file is.
    return _needs_grant(programs) or not {"egrep", "fgrep", "ag"}.isdisjoint(programs)


def _snapshot(folder):
    found = {}
    for parent, folders, files in os.walk(folder):
        for path in (os.path.join(parent, name) for name in folders + files):
            if os.path.islink(path):
                found[path] = ("link", os.readlink(path))
            elif os.path.isfile(path):
                status = os.stat(path)
                found[path] = ("file", status.st_mode, status.st_size, status.st_mtime_ns)
            else:
                found[path] = ("folder",)
    return found
