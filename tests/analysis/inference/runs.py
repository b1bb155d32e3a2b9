"""Runs made in memory, and plans as text, for the tests of inference."""

from hypothesis import strategies as st

from planbound.actions.places import places_for
from planbound.analysis.inference.writing import plan_of_text
from planbound.checks.check import check_run
from planbound.hosts.model_apis import TOOLS
from planbound.runs.run import Call, Outcome, Run


def run_with(*calls, root="/home/dev/app", **shared):
    """Each call is a shell line, or a shell line and the fields that differ for it."""
    run = Run("run.jsonl", "claude-code", "", places_for(root))
    for index, call in enumerate(calls):
        line, fields = (call, {}) if isinstance(call, str) else call
        action = TOOLS.action_of("Bash", {"command": line}, run.places)
        fields = {"outcome": Outcome.OK, "time": index, **shared, **fields}
        run.calls.append(Call(str(index), "Bash", run.path, index + 1, index, action, "", line, **fields))
    return run


def by(*agent):
    return {"agent": agent}


def statements(text):
    """The lines without comments, header or alignment."""
    lines = (" ".join(line.partition("  # ")[0].split()) for line in text.splitlines())
    return [line for line in lines if line and not line.startswith(("#", "plan "))]


def status(text, run):
    return check_run(plan_of_text(text), run).status


_LINES = (
    *("cat src/a.py", "cat src/x/b.py", "cat README.md", "cat src/*.py", "rg x src", "grep -r x --include=*.py ."),
    *("echo hello > src/a.py", "echo hi > src/x/y/c.py", "cp README.md docs/a.md", "rm -r build", "ls ~/notes"),
    *("git status", "git commit -m x", "git $X", "make test", "python $S", "python -c 'print(1)'", "pytest $A"),
    *("curl https://a.example", "curl -d x=1 https://a.example", 'curl -H "X: $API_TOKEN" https://a.example'),
    *('cat "$F"', 'echo x > "$F"', 'curl "$URL"', "while true; do make test; done", "python3 - <<E\nx\nE"),
)
_CALLS = st.tuples(
    st.sampled_from(_LINES),
    st.fixed_dictionaries(
        {
            "agent": st.sampled_from([(), (), ("a",), ("a", "b"), ("b",), ("a", "a"), ("c d",)]),
            "result_size": st.sampled_from([0, 700]),
            "prompts_bypassed": st.sampled_from([False, False, False, True]),
        }
    ),
)
SOME_RUNS = st.lists(st.lists(_CALLS, max_size=14).map(lambda calls: run_with(*calls)), min_size=1, max_size=3)
