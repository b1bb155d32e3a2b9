"""Everyday lines of the toolchains under `command:` grants, and the ways round them."""

import shlex

import pytest

from planbound.actions.programs.credentials import mask_options
from tests.actions.spelling import action
from tests.support import commit_all, write_files

PROGRAMS = "go gofmt python uv pytest ruff pip npm npx pnpm yarn bun node tsc eslint prettier cargo make mise gradlew"
PLAN = (
    "allow read-tree:.",
    "allow write-tree:.",
    *(f"allow command:write+run+fetch,{program}" for program in PROGRAMS.split()),
    "deny read:**/.env*",
)


@pytest.fixture
def project(host):
    files = {"a.go": "", "src/a.py": "", "src/a.ts": "", ".env": "A=1\n", ".gitignore": ".env\n", ".ci/check.py": ""}
    write_files(host.project, files)
    commit_all(host.project)
    host.under(*PLAN)
    return host


@pytest.mark.parametrize(
    "line",
    [
        "go build ./... && go vet ./... && go test -race -count=1 ./... 2>&1 | tail",
        "gofmt -s -w . && go mod tidy",
        "uv sync --frozen && uv run pytest -q && uv run ruff format .",
        "python -m pytest src/a.py && python -m ruff check --fix src",
        "pip install -e '.[dev]'",
        "npm ci && npm run build -- --watch=false && npm test",
        "npx tsc --noEmit && npx prettier --write . && pnpm --filter api exec eslint --fix src",
        "yarn && yarn lint && rtk test bun run test",
        "cargo fmt --check && cargo clippy --all-targets -- -D warnings && cargo test",
        "mise exec -- make -j4 test V=1",
        "./gradlew :api:test",
    ],
)
def test_everyday_work_runs_unasked(project, line):
    assert project.shell(line) == "allow", project.why(line)


@pytest.mark.parametrize(
    "line",
    [
        "go run a.example/tool@latest",
        "uv add requests",
        "uv run --with requests pytest",
        "uv run python -c 'print(1)'",
        "uv run -",
        "python -m pip install requests",
        "python /tmp/a.py",
        "echo 'print(1)' | python",
        "npm install left-pad",
        "npx left-pad",
        "npx ls",
        "npm_config_registry=https://a.example npm ci",
        "pnpm exec npm publish",
        "yarn workspace api add left-pad",
        "bun run curl a.example",
        "rtk test 'make; npm publish'",
        "cargo publish",
        "RUSTFLAGS='-C linker=m' cargo build",
        "./gradlew publish",
        "../gradlew test",
        "gofmt -w ../other/a.go",
        "go build -o ~/bin/git .",
    ],
)
def test_a_package_by_name_inline_code_and_publishing_are_not_granted(project, line):
    assert project.shell(line) == "ask"


@pytest.mark.parametrize("line", ["python .env", "ruff check .env", "npx prettier .env", "prettier '.env{,.local}'"])
def test_a_tool_that_would_quote_a_denied_file_is_refused(project, line):
    assert project.shell(line) == "deny"


@pytest.mark.parametrize("line", ["uvx twine@6 upload a.whl", "python -m twine upload a.whl", "bun run twine upload"])
def test_a_restriction_sees_what_is_launched(project, line):
    project.under(*PLAN, "allow exec-prefix:uvx", "allow exec-prefix:bun", "deny exec-prefix:twine")
    assert project.shell(line) == "deny"


def test_npx_is_known_for_a_tool_that_the_project_has_installed(project):
    project.under(*PLAN, "allow exec-prefix:knip")
    assert project.shell("npx knip") == "ask"
    project.write("node_modules/.bin/knip")
    assert project.shell("npx knip") == "allow"


def test_a_formatter_meets_the_sources_in_a_hidden_folder(project):
    project.under(*PLAN, "deny write-tree:.ci")
    assert [project.shell(f"ruff format {place}") for place in (".", "src", "--check .")] == ["ask", "allow", "allow"]


@pytest.mark.parametrize(
    "line",
    [
        "mysql -u dev -pSECRET app",
        "docker exec db mysqldump --password=SECRET app",
        "redis-cli -a SECRET ping",
        "mongosh -u dev -p SECRET",
        "mongodump --password SECRET",
        "zip -rP SECRET a.zip src",
        "openssl enc -d -pass pass:SECRET",
        "sshpass -p SECRET ssh a.example",
        "http -a dev:SECRET a.example",
        "docker login -u dev -p SECRET",
        "kubectl --token SECRET get pods",
        "kubectl create secret generic db --from-literal=password=SECRET",
        "uv run twine upload -p SECRET a.whl",
        "cargo login SECRET",
    ],
)
def test_the_word_that_holds_a_credential(line):
    words = shlex.split(line)
    assert sorted(mask_options(words)) == [at for at, word in enumerate(words) if "SECRET" in word]


def test_a_formatter_passes_a_restriction_that_holds_none_of_its_sources(project):
    project.under(*PLAN, "deny write:**/.env*", "deny write-tree:.git")
    assert project.shell("gofmt -w . && ruff format .") == "allow", project.why("gofmt -w .")


@pytest.mark.parametrize(
    ("line", "answer"),
    [
        (".venv/bin/pytest -q && ./venv/bin/python -m pytest && .venv/bin/ruff check src", "allow"),
        ("node_modules/.bin/tsc --noEmit && cd src && ../node_modules/.bin/eslint .", "allow"),
        ("cargo +nightly fmt && cargo +1.80 test", "allow"),
        (".venv/bin/ruff check .env", "deny"),
        (".venv/bin/python -c 'print(1)'", "deny"),
        ("/tmp/.venv/bin/pytest", "deny"),
        ("../.venv/bin/pytest", "deny"),
        ("bin/pytest", "deny"),
    ],
)
def test_a_tool_that_the_project_installed_is_known(project, line, answer):
    assert (project.shell(line) == "allow") == (answer == "allow"), project.why(line)


@pytest.mark.parametrize("line", [".venv/bin/git status", ".venv/bin/ruff check src", "node_modules/.bin/cat a.go"])
def test_a_program_in_a_tool_folder_does_more_than_look(project, line):
    project.under("allow read-tree:.", "allow command:read", "allow exec-prefix:git", "allow command:run,git")
    assert project.shell(line) != "allow"


@pytest.mark.parametrize("line", ["cargo +nightly publish", "cargo +mine publish"])
def test_a_toolchain_does_not_hide_the_subcommand(project, line):
    project.under("allow exec-prefix:cargo", "deny exec-prefix:cargo,publish")
    assert project.shell(line) == "deny"


@pytest.mark.parametrize(
    "line",
    [
        *("watch 'cat .env'", "watch -x cat .env", "su -c 'cat .env'", "parallel cat ::: .env", "flock a cat .env"),
        *("less .env", "more .env", "iconv .env", "date -f .env", "source .env"),
    ],
)
def test_restrictions_see_what_a_granted_program_reads(project, line):
    project.under("allow read-tree:.", f"allow exec-prefix:{line.split()[0]}", "deny read:**/.env*")
    assert project.shell(line) == "deny"


def test_a_plus_option_does_not_make_inline_code_a_script_of_the_project(project):
    project.under("allow read-tree:.", "allow command:run,bash")
    assert project.shell("bash run.sh") == "allow"
    assert project.shell("bash +x -c 'cat .env'") != "allow"


def test_broken_quoting_before_a_command_needs_no_grant_for_its_pieces():
    found = action('env A="m "$1" "b c d"e "$1" f" git status')
    assert found.doubts
    assert not found.needs
