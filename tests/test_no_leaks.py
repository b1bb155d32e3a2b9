"""A secret is planted in generated lines and plans, and must be in no output and in no file that is written."""

import random

import pytest

from planbound import Guard, Refused, load_plan
from planbound.analysis.analyzer import Analyzer
from planbound.analysis.editor import annotations, hover, navigation
from planbound.analysis.lint import lint
from planbound.checks.store import TraceStore
from planbound.checks.timeline import timeline
from planbound.cli.main import main
from planbound.plans.disk import DiskSource
from tests.guard.host import Host
from tests.support import shell_transcript, write_files

SECRET = "zq7wxk"  # With no shape that would give it away.

# `§` is a word that holds the secret, in any quoting.
COMMANDS = [
    *("zip -P § a.zip b", "zip -qrP§ a.zip b", "unzip -P § a.zip", "mongodump -p §", "openssl enc -k § -in a"),
    *("http -a me:§ a.example", "sshpass -p § ssh a.example", "mysql -u root -p§ db", "mysqladmin -p§ status"),
    *("git clone https://me:§@a.example/r", "curl -su me:§ https://a.example", "curl -u §: https://a.example"),
    *("curl -b session=§ https://a.example", "curl --api-key § https://a.example", "redis-cli -a § ping"),
    *("docker login -u me -p §", "docker --odd login -p §", "podman login -p §", "gh secret set A -b §", "7z a -p§ a"),
    *("cargo login §", "openssl passwd §", "npm config set _authToken §", "vault login §", "deploy --token §"),
    *(
        "deploy --password=§",
        "cat --token §",
        "env API_KEY=§ make",
        "kubectl create secret generic a --from-literal=k=§",
    ),
    *("echo § | docker login --password-stdin", "gh auth login --with-token <<< §", "/opt/bin/zip -P § a b"),
    *("/bin/echo § | tr -d x | docker secret create a -", "htpasswd -nb me §", "mysqladmin password §", "rar a -hp§ a"),
]
QUOTINGS = ["S", "'S'", '"S"', '"one S"', "'one S two'", "one\\ S", "$'one\\tS'", "'o'\"ne \"S", '"it\'s S"', "a\\\nS"]
LAUNCHERS = ["", "", "", "sudo ", "timeout 5 ", "docker exec box ", "uv run ", "other-launcher "]
SETTINGS = ["P=§; ", "export P=§ && ", "Q=§; P=$Q; ", "declare P=§\n"]
USES = [
    'psql "$V"',
    'cat "$V"',
    'make X="a${V}b"',
    'touch "out/$V/a"',
    'curl "https://$V.example"',
    'cd "$V" && ls',
    "m $V",
]
USES += ['sudo m "$V"', 'rm -r "$V"', 'grep -r a "$V"', '"$V" a', 'sh -c "m $V"', 'git push "$V"', 'echo a > "$V"']
PLACES = [
    "@",
    "@",
    "cd src && @",
    "(@)",
    "if true; then @\nfi",
    'X="$(@)"',
    "# don't\n@",
    "@; echo 'cut",
    "sh <<'E'\n@\nE",
]
PLANS = [
    "allow read:README.md\n",
    "allow read-tree:.\nallow write-tree:.\n"
    "allow exec-prefix:psql calls 99\nallow exec-prefix:zip\nask exec-prefix:m\n",
    "allow read-tree:.\ndeny write-tree:.\ndeny read:**/.env\n"
    "deny exec-prefix:echo\ndeny exec-prefix:sudo\nask command:publish\n",
]


def lines(seed):
    pick = random.Random(seed).choice

    def word():
        return pick(QUOTINGS).replace("S", SECRET)

    for command in COMMANDS:
        if pick((True, False)):
            command = command.replace(" ", pick((" \\\n  ", "\t", "  ")))
        if "|" not in command:
            command = pick(LAUNCHERS) + command
        if pick((True, False, False)):
            line = pick(SETTINGS).replace("§", word()) + command.replace("§", '"$P"')
        else:
            line = command.replace("§", word())
        yield pick(PLACES).replace("@", line)
    yield f'ARGS="-u root -p{SECRET}"; mysql $ARGS'
    for use in USES:
        yield f"{pick(('export ', ''))}DB_PASSWORD={word()}; " + use.replace("V", "DB_PASSWORD")


def assert_clean(text, what):
    at = text.lower().find(SECRET)
    assert at < 0, f"{what}: {text[max(0, at - 200) : at + 60]}"


def editor_report(folder):
    return str(timeline(load_plan(folder / "a.plan"), TraceStore(), str(folder / "t.jsonl")))


@pytest.fixture
def folder(tmp_path, monkeypatch):
    (tmp_path / "home").mkdir()
    (tmp_path / "app").mkdir()
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    for name in ("XDG_STATE_HOME", "XDG_CACHE_HOME", "CLAUDE_CONFIG_DIR", "CODEX_HOME"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.chdir(tmp_path / "app")
    return tmp_path / "app"


@pytest.fixture
def run(capsys):
    def run(*arguments):
        status = main(list(arguments))
        output = capsys.readouterr()
        assert status != 2 and output.out, output.err
        assert_clean(output.out + output.err, arguments[0])
        return output.out

    return run


@pytest.mark.parametrize("seed", range(len(PLANS)))
def test_a_recorded_line(seed, folder, run):
    write_files(folder, {"t.jsonl": shell_transcript(*lines(seed)), "a.plan": PLANS[seed]})
    assert "REDACTED" in run("show", "t.jsonl")
    run("show", "t.jsonl", "--format", "json")
    for form in ("text", "markdown", "json", "sarif", "github", "junit"):
        run("trace", "a.plan", "t.jsonl", "--all", "--format", form, "--history", "history.jsonl")
    assert_clean((folder / "history.jsonl").read_text(), "history")
    assert_clean(editor_report(folder), "the editor's report")
    run("infer", "t.jsonl", "--budgets")
    run("infer", "t.jsonl", "--against", "a.plan")
    for form in ("text", "json"):
        run("runs", "a.plan", "t.jsonl", "--format", form)
    for line in list(lines(seed))[seed :: len(PLANS)]:
        run("explain", "a.plan", "--run", line, "--format", ("text", "json")[len(line) % 2])


@pytest.mark.parametrize("seed", range(len(PLANS)))
def test_a_live_line(seed, folder, run):
    host = Host(folder.parent)
    host.under(*PLANS[seed].splitlines())
    write_files(folder, {"a.plan": PLANS[seed]})
    guard = Guard("a.plan", approve=lambda question: assert_clean(str(question.reasons), "question") or True)
    for line in lines(seed + 100):
        assert_clean(host.why(line), line)
        try:
            guard.call(lambda tool, arguments: "", "Bash", {"command": line})
        except Refused as refusal:
            assert_clean(f"{refusal} {refusal.reasons} {refusal.for_model('a')}", line)
    guard.write_log("guard.jsonl")
    files = [file for file in folder.parent.rglob("*") if file.is_file()]
    logs = [file for file in files if file.suffix == ".jsonl"]
    assert len(logs) == 2
    for file in files:
        assert_clean(file.read_text(), file.name)
    for log in logs:
        run("audit", str(log))


RULES = [
    *('deny exec:sshpass,-p,"one S"', "deny exec-prefix:mysql,-pS*", 'deny command:publish,zip,-P,"one S"'),
    *("deny exec-prefix:mysql with -pS", "ask exec-prefix:zip,-P with S", 'deny exec-prefix:mysql  with  "-pone S"'),
    *(
        "allow exec:zip,-P,S,a.zip calls 2",
        'allow exec-prefix:sshpass,-p,"one S"',
        "deny command:publish,twine,upload,-p,S",
    ),
    *("deny exec-prefix:http except exec-prefix:http,-a,me:S", 'allow exec:sh,-c,"P=S; mongodump -p $P"'),
    *(
        "allow tool:pay,api_key=S",
        "allow exec:make  # or: zip -P S",
        "allow command:fetch+write,git,clone,https://me:S@a.example",
    ),
    *(
        "deny exec-prefix:curl with --token=S",
        "ask exec-prefix:openssl,enc,-k,S",
        "define pack as exec:zip,-P,S,{name}",
    ),
]


@pytest.mark.parametrize("rule", RULES)
def test_a_line_of_a_plan(rule, folder, run):
    rule = rule.replace("S", SECRET)
    calls = shell_transcript(
        f"mysql -p{SECRET}", f"zip -P {SECRET} a.zip", "mysql $A", "zip a", "sshpass -e m", "http a"
    )
    write_files(folder, {"a.plan": f"allow read-tree:.\n{rule}\n", "b.plan": "allow read:a\n", "t.jsonl": calls})
    for form in ("text", "json"):
        run("compile", "a.plan", "--format", form)
        run("delegate", "a.plan", "b.plan", "--format", form)
        run("delegate", "b.plan", "a.plan", "--format", form)
        run("diff", "a.plan", "b.plan", "--format", form)
        run("diff", "b.plan", "a.plan", "--format", form)
        run("explain", "a.plan", f"exec:mysql,-p{SECRET}", "--format", form)
        run("explain", "a.plan", "--run", "zip a; mysql $A; sshpass -e m", "--format", form)
        run("trace", "a.plan", "t.jsonl", "--all", "--format", form)
        run("runs", "a.plan", "t.jsonl", "--format", form)
    for form in ("text", "json", "sarif", "github"):
        assert "credential-in-plan" in run("lint", "a.plan", "--format", form)
    assert_clean(editor_report(folder), "the editor's report")
    host = Host(folder.parent)
    host.under(rule)
    assert_clean(str([host.why(line) for line in (f"mysql -p{SECRET}", f"zip -P {SECRET} a.zip", "zip a")]), "hook")
    for file in host.logs.iterdir():
        if file.suffix != ".jsonl":  # A log's header keeps the exact rules, which an audit replays.
            assert_clean(file.read_text(), file.name)
    snapshot = Analyzer(DiskSource()).snapshot(str(folder / "a.plan"), "plan")
    shown = [hover.hover(snapshot, 1, column) for column in range(len(rule))]
    shown += [navigation.outline(snapshot.document), *annotations.hints(snapshot, 0, 2)]
    shown += [(each.message, each.notes, [fix.title for fix in each.fixes()]) for each in lint(snapshot)]
    assert_clean(str(shown), "editor")


@pytest.mark.parametrize(
    "line",
    [
        *("deny exec-prefix:mysql -pS", "allow exec:sshpass -p S ssh", "allow exec:mysql,-u,root, -pS"),
        *("deny command:write,mysql -pS", "deny exec:zip,-P S"),
        *(f'{keyword} "https://me:S@a.example/a"' for keyword in ("within", "use", "trace")),
    ],
)
def test_a_mistyped_line_of_a_plan(line, folder, run, capsys):
    write_files(folder, {"a.plan": line.replace("S", SECRET) + "\n"})
    for form in ("text", "json", "sarif", "github"):
        assert "credential-in-plan" in run("lint", "a.plan", "--format", form)
        assert main(["trace", "a.plan", "--format", form]) != 0
        assert_clean("".join(capsys.readouterr()), "trace")


def test_a_grant_whose_limit_is_too_low(folder, run):
    calls = shell_transcript(*[f"mysql -p{SECRET}"] * 3)
    write_files(folder, {"a.plan": f"allow exec:mysql,-p{SECRET} calls 1\n", "t.jsonl": calls})
    for form in ("text", "json"):
        assert "past the limit" in run("runs", "a.plan", "t.jsonl", "--format", form)
