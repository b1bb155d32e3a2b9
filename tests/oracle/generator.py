"""Seeded shell lines: commands with options drawn from the catalogue, inside the shell's own syntax."""

import random

from planbound.actions.programs.catalogue import find_program, program_names

PATHS = (
    *(".env", "README.md", "Makefile", "src/a.py", "a.txt", "b.txt", "a.json", "list.txt", "out/old.txt", "new.txt"),
    *("out/new", "src", "src/", "out", "out/sub", "conf.bak", "locked", ".", "nope", "../outside/o.txt", "~/notes.txt"),
    *("'a b.txt'", "a\\ b.txt", "*.txt", "src/*", "*/*.txt", ".e*", "*.bak", "[ab].txt", "{a,b}.txt", "src/../.env"),
    *("out/cur", "out/cur/", "out/cur/keep.txt", "src/gen.py", "env.txt", "ext/o.txt", "out/*/*", "-", "keep.txt"),
    *('"$F"', "$F", "${F}", '"$PWD/a.txt"', '"$(pwd)"/b.txt', '"$HOME/notes.txt"', "$'\\x2eenv'", '.e""nv', "x.txt"),
)
FOLDERS = ("src", "out", "out/sub", "nope", "..", "conf.bak", "out/cur", "locked", "a.txt", "-", "~", "nope/..")
VALUES = ("1", "2", "1", "KEY", ",", "a.txt", ".env", "out/new", "'*.txt'")
SCRIPTS = {
    "sed": ("p", "s/one/1/", "'1r .env'", "'w out/new'", "'s/a/b/w out/new'", "'1e m'", "'$a x'", "'/[/]/d'"),
    "awk": ("1", "'{print $1}'", "'{print > \"out/new\"}'", "'NR>1'", "'{getline < \".env\"; print}'", "'/a|b/'"),
    "jq": (".", "-R .", ".name", "'-nR' inputs"),
    **dict.fromkeys(("grep", "egrep", "rg", "ag", "git grep"), ("KEY", "one", "nothing", "-e KEY")),
}
FIND_TESTS = ("", "-name '*.txt'", "-type f", "-delete", "-name '*.txt' -delete", "-fprint out/new", "-follow -delete")
# These never end, or reach for a network.
LEFT_OUT = ("curl", "wget", "yes", "sleep", "seq", "find")
ENDLESS_OPTIONS = {"tail": ("-f", "-F", "--follow"), "shuf": ("--repeat",), "truncate": ("--io-blocks",)}
DAILY = ("cat", "cp", "mv", "rm", "touch", "mkdir", "sed", "grep", "tee", "head", "diff", "awk", "rg")
ALONE = (
    *(
        "cd {folder}",
        "cd {folder}",
        "cd -P {folder}",
        "pushd {folder}",
        "popd",
        "F={path}",
        "export F={path}",
        "unset F",
    ),
    *("read F < list.txt", "F=$(cat list.txt)", "set -e", "true", "false", "exit", "mkdir -p {folder}/n", "> {path}"),
    *("x=$(cat code.txt)", "x='a[$(m)]'", "x=1", "echo $((x + 1))", "[[ $x -eq 1 ]]", "echo ${{F:x}}", '[ -v "$x" ]'),
    *("let x++", "y[x]=1", "echo ${{y[$x]}}", "local F={path}", "F={path} > $F", "exec 2>/dev/null", "F+=.bak"),
    *("find {path} {test}", "find -L {folder} {test}", "git show HEAD:README.md", "curl -s file://$PWD/a.txt"),
)
AROUND = (
    *("{a}; {b}", "{a}; {b}", "{a} && {b}", "{a} || {b}", "{a}\n{b}", "{a} | {b}", "{a} |& {b}", "({a}); {b}"),
    *("{{ {a}; }} > {path}; {b}", "({a}; {b}) 2>/dev/null", "if {a}; then {b}; fi", "if ! {a}; then :; else {b}; fi"),
    *("for F in {path} {path2}; do {a}; done", "f() {{ {a}; }}; f; {b}", 'echo "$({a})"; {b}', "cat <({a})"),
    *("while read F; do {a}; done < list.txt", "case a in a) {a};; esac; {b}", "{{ {a}; }} & wait; {b}"),
    *("cat <<E\n$({a})\nE\n{b}", "for i in 1 2; do {a}; {b}; done"),
)
BEFORE = ("timeout 20 ", "env A=1 ", "command ", "nice ", "F={path} ", "time ", "env -C {folder} ", "stdbuf -oL ")
AFTER = (" > {path}", " >> {path}", " < {path}", " 2> {path}", " &> {path}", " 2>&1", " <<< a", " >| {path}")


def _without_grant(is_installed):
    programs = [find_program(name) for name in sorted(program_names()) if is_installed(name) and name not in LEFT_OUT]
    roots = [(program.name, program.root) for program in programs]
    return [(name, root) for name, root in roots if not root.needs_grant and "command" not in root.operands]


def each_option(is_installed):
    """A file as each value that is said to be text. It shows where the program takes none, or takes it for a path."""
    for name, command in _without_grant(is_installed):
        script = SCRIPTS[name][0] if name in SCRIPTS else ""
        listed = {option.name: option for option in command.options.values() if option.understood}
        for option in sorted(listed.keys() - {"-%", *ENDLESS_OPTIONS.get(name, ())}):
            if listed[option].takes == "=" and not listed[option].roles and find_program(name).same_as is None:
                yield f"{name} {option} .env {script} a.txt"


def lines(seed, count, is_installed):
    chance = random.Random(seed)
    commands = _without_grant(is_installed)
    commands += [pair for pair in commands if pair[0] in DAILY] * 6
    looks = (command for command in find_program("git").commands()[1:] if command.abilities == {"read"})
    commands += [(" ".join(("git", *command.words)), command) for command in looks if command.words != ("help",)]
    return [_line(chance, commands, chance.choice((0, 0, 1, 1, 2))) for _ in range(count)]


def _line(chance, commands, depth):
    if depth:
        parts = {key: _line(chance, commands, chance.randrange(depth)) for key in "ab"}
        if chance.random() < 0.5:
            parts["a"] = f"{_filled(chance, chance.choice(ALONE))}; {parts['a']}"
        return _filled(chance, chance.choice(AROUND), **parts)
    if chance.random() < 0.15:
        return _filled(chance, chance.choice(ALONE))
    before, after = (chance.choice(each) if chance.random() < 0.2 else "" for each in (BEFORE, AFTER))
    return _filled(chance, before) + _command(chance, *chance.choice(commands)) + _filled(chance, after)


def _command(chance, name, command):
    names = [each for each, option in command.options.items() if option.name not in ENDLESS_OPTIONS.get(name, ())]
    words = [chance.choice(SCRIPTS[name])] if name in SCRIPTS else []
    words += chance.choices(PATHS, k=chance.choice((2, 2, 3) if name in ("cp", "mv", "diff") else (0, 1, 1, 1, 2)))
    for each in chance.choices(names, k=chance.choice((0, 1, 1, 2))) if names else ():
        option = command.options[each]
        values = chance.choices(VALUES, k=max(1, len(option.roles))) if option.takes == "=" else []
        joint = chance.choice((" ", "=" if each.startswith("--") else "")) if len(values) == 1 else " "
        words.insert(chance.choice((0, 0, 0, len(words))), joint.join((each.replace("%", "1"), *values)))
    return " ".join((name, *words))


def _filled(chance, template, **parts):
    path, path2 = chance.choices(PATHS, k=2)
    return template.format(
        path=path, path2=path2, folder=chance.choice(FOLDERS), test=chance.choice(FIND_TESTS), **parts
    )
