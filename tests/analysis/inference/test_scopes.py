import shlex

import pytest
from hypothesis import given
from hypothesis import strategies as st

from planbound.algebra.commands import CommandScope
from planbound.algebra.expressions import parse_effect
from planbound.analysis.hazards import runs_arbitrary_code, too_broad
from planbound.analysis.inference.scopes import generalize
from planbound.analysis.inference.suggest import line_for
from planbound.analysis.inference.writing import plan_of_text
from planbound.checks.check import check_run
from tests.analysis.inference.runs import run_with


def scopes(effects, within=None):
    found = generalize(map(parse_effect, effects.split()), within=within and parse_effect(within))
    return " ".join(map(str, found))


@pytest.mark.parametrize(
    ("line", "scope"),
    [
        ("git commit -m 'fix it'", "exec-prefix:git,commit"),
        ("git show 4dfa520", "exec-prefix:git,show"),
        ("git --no-pager log -5", "exec-prefix:git,--no-pager,log"),
        ("git stash pop", "exec-prefix:git,stash,pop"),
        ("git", "exec:git"),
        ("gh pr create --fill", "exec-prefix:gh,pr,create"),
        ("kubectl -n prod get pods", "exec:kubectl,-n,prod,get,pods"),
        ("npm run build -- --watch", "exec-prefix:npm,run,build"),
        ("npm --version", "exec:npm,--version"),
        ("make -j4 test", "exec-prefix:make,-j4,test"),
        ("pytest tests -k slow", "exec-prefix:pytest"),
        ("uv run --with rich pytest tests", "exec-prefix:uv,run,--with,rich,pytest"),
        ("python3 -m pip install rich", "exec-prefix:python3,-m,pip,install,rich"),
        ("python manage.py migrate", "exec-prefix:python,manage.py"),
        ("sudo apt-get install jq", "exec-prefix:sudo,apt-get,install"),
        ("./tool sync --all", "exec-prefix:./tool,sync"),
        ("python -c pass", "exec:python,-c,pass"),
        ("docker compose exec db psql", "exec:docker,compose,exec,db,psql"),
        ("docker compose run --rm web sh", "exec:docker,compose,run,--rm,web,sh"),
        ("uv --quiet run pytest -x", "exec-prefix:uv,--quiet,run,pytest"),
        ("uv run --only-group dev -- x", "exec:uv,run,--only-group,dev,--,x"),
        ("docker run --rm ubuntu /bin/x", "exec:docker,run,--rm,ubuntu,/bin/x"),
        ("java -jar app.jar --port 1", "exec-prefix:java,-jar,app.jar"),
        ("python -u run.py 1", "exec-prefix:python,-u,run.py"),
        ("rbenv exec rake", "exec:rbenv,exec,rake"),
        ("dotenv python -c pass", "exec:dotenv,python,-c,pass"),
        ("yarn node -e 1", "exec:yarn,node,-e,1"),
        ("git submodule foreach pwd", "exec:git,submodule,foreach,pwd"),
        ("find . -exec rm {} +", "exec:find,.,-exec,rm,{},+"),
        ("scp a.txt host:", "exec:scp,a.txt,host:"),
        ("curl --odd -u dev:hunter2 a.example", "exec-prefix:curl,--odd,-u"),
    ],
)
def test_a_command_keeps_its_job(line, scope):
    assert list(map(str, generalize([CommandScope(shlex.split(line))]))) == [scope]


@pytest.mark.parametrize(
    ("effects", "expected"),
    [
        ("write:src/parser/a.py write:README.md", "write-tree:src/parser write:README.md"),
        ("read:src/a/1 read:src/b/1", "read-tree:src/a read-tree:src/b"),
        ("read:src/a/1 read:src/b/1 read:src/c/1", "read-tree:src"),
        ("read:src/a read:src/a/1", "read-tree:src/a"),
        ("read:a/1 read:b/1 read:c/1 read:d/1 read:e", "read-tree:."),
        ("write:a.md write:b.md write:c.md write:d.md write:e.py", "write:*.md write:e.py"),
        ("write:.git/hooks/pre-commit", "write:.git/hooks/pre-commit"),
        ("write:packages/app/.claude/notes.md", "write:packages/app/.claude/notes.md"),
        ("delete:src/a.py", "delete:src/a.py"),
        ("read:~/.ssh/a read:~/.ssh/b read:~/.ssh/c", "read:~/.ssh/a read:~/.ssh/b read:~/.ssh/c"),
        ("read:~/work/lib/a read:~/work/lib/b", "read-tree:~/work/lib"),
        ("read://etc/hosts read://etc/os-release", "read://etc/hosts read://etc/os-release"),
        ("write://tmp/a write://tmp/b", "write-tree://tmp"),
        ("net:a.example,GET net:a.example,POST", "net:a.example,GET+POST,public"),
        ("net:a.example,GET,secret net:a.example,POST", "net:a.example,GET,secret net:a.example,POST,public"),
        ("tool:mcp__a__x tool:mcp__a__y", "tool:mcp__a__x tool:mcp__a__y"),
    ],
)
def test_scopes_that_a_person_would_write(effects, expected):
    assert scopes(effects) == expected


def test_tightening_stays_inside_the_grant():
    assert scopes("write:src/p/a.py write:docs/x", "write:src/**/*.py") == "write:src/p/**/*.py"
    assert scopes("exec:git,commit,-m,x", "exec-prefix:git,commit,-m") == "exec-prefix:git,commit,-m"
    assert scopes("exec:python,-c,API_TOKEN=hunter2", "exec-prefix:python") == "exec-prefix:python"


_FOLDERS = st.lists(st.sampled_from(["home", "Users", "c", "root", "dev", "tmp", "src"]), max_size=3)
_PATHS = st.builds(
    lambda kind, anchor, folders, name: parse_effect(f"{kind}:{anchor}{'/'.join([*folders, name])}"),
    st.sampled_from(["read", "write"]),
    st.sampled_from(["", "~/", "//"]),
    _FOLDERS,
    st.sampled_from([*"defghijk", "*.py"]),
)
_WORDS = "sudo uv run python bash npx docker exec ssh -c -m -u - x.py pytest git --token abcdefgh1 A=1"
_COMMANDS = st.lists(st.sampled_from(_WORDS.split()), min_size=1, max_size=6).map(CommandScope)


@given(st.lists(_PATHS | _COMMANDS, max_size=60))
def test_everything_is_contained_and_nothing_hazardous_is_made_up(effects):
    found = generalize(effects)
    assert all(any(scope.contains(effect) for scope in found) for effect in effects)
    assert not any(too_broad(scope) or runs_arbitrary_code(scope) or scope.text == "write-tree:." for scope in found)
    assert found == generalize(reversed(effects))


@pytest.mark.parametrize(
    ("plan", "lines", "expected"),
    [
        ("allow read:x", ["git commit -m x"], "allow command:write,git,commit"),
        ("allow exec:make calls 2", ["make"] * 3, "allow exec:make calls 4"),
        ("allow write:a bytes 2", ["echo hello > a"], "allow write:a bytes 1kB"),
        ("allow exec:make expires 0", ["make"], "allow exec:make expires 1m"),
        ("allow write-tree:src/a calls 9", ["touch src/b"], "allow write:src/b"),
        ("allow read:x", ["mysql -phunter2 db"], None),
        ("allow read:x", ["python -c 'password=\"hunter2\"'"], None),
        ("allow read:x", ["python $SCRIPT"], None),
        ("allow read:x", ["python -c 'print(1)'"], None),
        ("allow read:x", ["cat .env"], None),
        ("allow read:x", ["planbound apply"], None),
        ("allow read:x", ['touch "$F"'], None),
        ("deny exec-prefix:git", ["git push"], None),
    ],
)
def test_the_line_that_would_permit_it(plan, lines, expected):
    (refusal,) = check_run(plan_of_text(plan), run_with(*lines)).refusals
    assert line_for(refusal.ruling) == expected
