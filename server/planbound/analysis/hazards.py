"""Scopes that give away far more than they seem to. The tables are short on purpose: a false warning is a bug."""

from collections.abc import Sequence
from typing import NamedTuple

from planbound.algebra.abilities import in_order
from planbound.algebra.commands import AbilityScope, CommandScope
from planbound.algebra.effect import Effect
from planbound.algebra.items import spell
from planbound.algebra.names import NameScope
from planbound.algebra.network import NetworkScope
from planbound.algebra.paths import PathScope
from planbound.analysis.programs import KnownCommand, examples_under, read_prefix

_RISKY = frozenset(("publish", "destroy", "reveal"))


def runs_arbitrary_code(effect: Effect) -> str | None:
    """The shell, interpreter or launcher at which an `exec-prefix` ends, as the plan spells it."""
    if not isinstance(effect, CommandScope) or not effect.is_set:
        return None
    launch = launch_of(effect.argv)
    return ",".join(map(spell, effect.argv[launch.start :])) if launch.kind in ("open", "input") else None


def too_broad(effect: Effect) -> str | None:
    """What the scope takes in, when no task needs that much."""
    if isinstance(effect, PathScope) and effect.is_tree and effect.anchor != ".":
        if not effect.segments:
            return "all of the home folder" if effect.anchor == "~" else "all of the machine"
        if effect.anchor == "//":
            return _broad_folder(effect.segments)
    elif isinstance(effect, NetworkScope) and effect.tree:
        if _is_public_suffix(effect.host):
            return f"every site under .{effect.host}"
    elif isinstance(effect, NameScope) and effect.is_set:
        if not any(effect.name):
            return f"every {effect.family}"
        if effect.text in ("tool:mcp*", "tool:mcp_*", "tool:mcp__*"):
            return "every tool of every MCP server"
    return None


class Risks(NamedTuple):
    found: tuple[tuple[KnownCommand, str], ...]  # Each command that further words could give a risky ability.
    without: AbilityScope  # The same words with the other abilities.


def risks_of(effect: Effect) -> Risks | None:
    """What an `exec-prefix` can publish, destroy or reveal, beyond what its own words ask for."""
    if not isinstance(effect, CommandScope) or not effect.is_set or (prefix := read_prefix(effect.argv)) is None:
        return None
    if "run" in prefix.abilities:
        return None  # Whoever grants `make` or `pytest` knows that it can do anything.
    # What a command does to the files and hosts that it names is for their own grants to allow.
    commands = [command for command in prefix.commands if command.entry.needs_grant]
    risky = _RISKY - prefix.abilities
    found = [(command, name) for command in commands for name in in_order(risky & command.entry.possible_unnamed)]
    if not found or launch_of(effect.argv)[::2] != ("program", 0):
        return None
    forms = [
        *(command.least for command in commands),
        *(each.reading.abilities for each in examples_under(prefix.canonical)),
    ]
    every = prefix.abilities.union(*(abilities for abilities in forms if abilities.isdisjoint(risky)))
    # Where hardly any command runs code, as with git, `run` would only be a way round the rest.
    if sum("run" in command.least for command in commands) * 20 < len(commands):
        risky |= {"run"}
    return Risks(tuple(found), AbilityScope(every - risky, prefix.canonical))


class Launch(NamedTuple):
    """What a command runs in the end, behind its launchers and interpreters."""

    # program: a program or a module. file: a script file. inline: a script that is an argument.
    # input: a script on standard input. query: a version or help. open: the words end before they tell.
    kind: str
    start: int  # Where the last launcher or interpreter stands.
    target: int  # Where the thing that runs stands.


def launch_of(argv: Sequence[str]) -> Launch:
    start = index = 0
    while True:
        name = program_name(argv[index])
        if interpreter := _INTERPRETERS.get(name):
            start = index
            kind, index = _script_of(interpreter, argv, index + 1)
        elif launched := _launched(name, argv, index + 1):
            start = index
            kind, index = launched
        else:
            return Launch("program", start, index)
        if kind != "program":
            return Launch(kind, start, index)


def program_name(word: str) -> str:
    """`/usr/bin/python3.12` and `Python.exe` are both `python`."""
    name = word.replace("\\", "/").rpartition("/")[2].lower().removesuffix(".exe").removesuffix(".cmd")
    return name.rstrip("0123456789.") or name


def is_interpreter(word: str) -> bool:
    return word != "." and program_name(word) in _INTERPRETERS


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


class _Interpreter(NamedTuple):
    inline: frozenset[str]  # Options that the script's text follows.
    valued: frozenset[str] = frozenset()  # Other options that take the next word.
    module: str = ""  # The option that a module's name follows.
    operand: str = "file"  # What the first word that is no option is.


_SHELL = _Interpreter(_words("-c"), _words("-o -O +o +O --rcfile --init-file"))
_PYTHON = _Interpreter(_words("-c"), _words("-W -X"), "-m")
_NODE = _Interpreter(
    _words("-e -p --eval --print"), _words("-r --require --import --loader --env-file -C --conditions --input-type")
)
_INTERPRETERS = {
    **dict.fromkeys(("sh", "bash", "zsh", "dash", "ksh", "ash", "csh", "tcsh", "fish", "nu", "su"), _SHELL),
    **dict.fromkeys(("python", "pythonw", "pypy", "py", "ipython"), _PYTHON),
    **dict.fromkeys(("node", "nodejs", "tsx", "ts-node"), _NODE),
    **dict.fromkeys(("perl", "ruby"), _Interpreter(_words("-e -E"), _words("-I -r"))),
    **dict.fromkeys(
        ("lua", "luajit", "r", "rscript", "julia", "osascript", "elixir", "groovy", "racket", "runghc", "tclsh", "irb"),
        _Interpreter(_words("-e --eval")),
    ),
    "java": _Interpreter(frozenset(), _words("-cp -classpath --class-path -p --module-path")),
    **dict.fromkeys(("awk", "gawk", "mawk"), _Interpreter(_words("-e"), _words("-F -v"), operand="inline")),
    **dict.fromkeys(
        ("pwsh", "powershell"),
        _Interpreter(_words("-c -command -e -encodedcommand"), _words("-executionpolicy -workingdirectory")),
    ),
    "php": _Interpreter(_words("-r"), _words("-d -c")),
    "cmd": _Interpreter(_words("/c /k")),
    "eval": _Interpreter(frozenset(), operand="inline"),
    "source": _Interpreter(frozenset()),
    ".": _Interpreter(frozenset()),
}
_QUERIES = _words("--version -version --help -V")
# With these an interpreter runs something of its own, and no script.
_OWN_MODES = _words("--test --check --run")

# The words from a launcher's name up to the command that it runs. `_` is any one word: a host, a container, a time.
_LAUNCHER_FORMS = (
    "sudo, doas, pkexec, env, xargs, nohup, nice, time, timeout _, command, exec, watch, setsid, stdbuf, strace, "
    "busybox, parallel, xvfb-run, wsl, chroot _, ssh _, npx, pnpx, bunx, uvx, npm exec, npm x, pnpm exec, pnpm dlx, "
    "yarn exec, yarn dlx, bun x, uv run, uv tool run, pipx run, poetry run, pipenv run, pdm run, hatch run, rye run, "
    "pixi run, conda run, mamba run, micromamba run, bundle exec, mise exec, mise x, direnv exec _, nix run, "
    "deno run, deno eval, go run, docker run, docker container run, docker exec _, podman run, podman exec _, "
    "docker compose run _, docker compose exec _, docker-compose run _, docker-compose exec _, kubectl exec _"
)
_LAUNCHERS: dict[str, list[list[str]]] = {}
for _form in map(str.split, _LAUNCHER_FORMS.split(",")):
    _LAUNCHERS.setdefault(_form[0], []).append(_form)

# Options of launchers that take the next word.
_VALUED = _words(
    "-u --user -g --group -C --chdir -w --workdir -e --env --env-file -v --volume --mount -p --publish --name "
    "--network --platform --entrypoint -n --namespace -c --container -I -P -L -l -o -F -J --with --with-editable "
    "--with-requirements --from --python --project --directory --package --extra --index --spec --prefix --filter "
    "--workspace --context --file -tags -ldflags"
)
_VALUED_ONLY_FOR = {"docker": ("-f", "-H"), "docker-compose": ("-f",), "ssh": ("-i",), "timeout": ("-s", "-k")}
_BARE_ONLY_FOR = {"sudo": ("-n", "-v", "-l", "-P"), "ssh": ("-n", "-v", "-C"), "uv": ("-v", "-n"), "command": ("-p",)}


def _launched(name: str, argv: Sequence[str], index: int) -> tuple[str, int] | None:
    """None when the words from `index` on are not one of this program's ways to run another."""
    for form in _LAUNCHERS.get(name, ()):
        after = index
        for word in filter("_".__ne__, form[1:]):
            while after < len(argv) and argv[after].startswith("-"):
                after += 1 + (_takes_a_value(name, argv[after]) and word not in argv[after + 1 : after + 2])
            if after >= len(argv) or argv[after] != word:
                break
            after += 1
        else:
            return _command_of(name, form, argv, after)
    return None


def _command_of(name: str, form: list[str], argv: Sequence[str], index: int) -> tuple[str, int]:
    operands = form.count("_")
    while index < len(argv):
        word = argv[index]
        if word in ("--version", "--help") or (name, word) == ("command", "-v"):
            return "query", index
        if word == "-" and name == "uv":
            return "input", index
        if word.startswith("-"):
            index += _takes_a_value(name, word)
        elif operands:
            operands -= 1
        elif "=" not in word or " " in word:
            return "inline" if " " in word or form[-1] == "eval" else "program", index
        index += 1
    return "open", len(argv)


def _takes_a_value(name: str, option: str) -> bool:
    return option in _VALUED_ONLY_FOR.get(name, ()) or (
        option in _VALUED and option not in _BARE_ONLY_FOR.get(name, ())
    )


def _script_of(interpreter: _Interpreter, argv: Sequence[str], index: int) -> tuple[str, int]:
    operand = interpreter.operand
    windows_style = "-command" in interpreter.inline or "/c" in interpreter.inline
    while index < len(argv):
        word = argv[index].lower() if windows_style else argv[index]
        # `bash -lc` and `perl -ne`: the last letter of a cluster takes the next word.
        last = f"-{word[-1]}" if not windows_style and word[:1] == "-" and word[1:].isalnum() else word
        if word in ("-", "/dev/stdin") or (word == "-s" and interpreter is _SHELL):
            return "input", index
        if word in _QUERIES or (word == "-v" and interpreter is _NODE):
            return "query", index
        if word in _OWN_MODES:
            return "file", index
        if last in interpreter.inline:
            operand = "inline"
        elif interpreter.module and last == interpreter.module:
            operand = "program"
        elif word == "-f" and interpreter.operand == "inline":
            operand = "file"
        elif word in interpreter.valued or last in interpreter.valued:
            index += 1
        elif not word.startswith(("-", "+")) and not (windows_style and len(word) == 2 and word[0] == "/"):
            return operand, index
        index += 1
    return "input" if operand == "file" else "open", len(argv)


def _broad_folder(segments: tuple[str, ...]) -> str | None:
    names = tuple(segment.lower() for segment in segments)
    if len(names[0]) == 1:
        if len(names) == 1:
            return "all of a drive"
        names = names[1:]
    if names in (("home",), ("users",)):
        return "every home folder"
    return "all of a home folder" if names == ("root",) or names[:-1] in (("home",), ("users",)) else None


_PRIVATE_DOMAINS = _words("localhost local internal test example invalid lan home corp")
_SECOND_LEVELS = _words("co com org net gov edu ac or ne go")
# Anyone can get a name under these.
_SHARED_DOMAINS = _words(
    "github.io gitlab.io herokuapp.com vercel.app netlify.app pages.dev workers.dev web.app firebaseapp.com "
    "appspot.com run.app azurewebsites.net cloudfront.net s3.amazonaws.com fly.dev onrender.com ngrok.io "
    "ngrok-free.app trycloudflare.com blogspot.com"
)


def _is_public_suffix(host: str) -> bool:
    labels = host.split(".")
    if len(labels) == 1:
        return host not in _PRIVATE_DOMAINS and not host.startswith("[")
    return host in _SHARED_DOMAINS or (len(labels) == 2 and len(labels[1]) == 2 and labels[0] in _SECOND_LEVELS)
