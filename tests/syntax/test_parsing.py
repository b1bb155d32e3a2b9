import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from planbound.algebra.budget import Budget
from planbound.base import limits
from planbound.syntax.document import Document
from planbound.syntax.lines import parse_line
from planbound.syntax.run_statements import Gate, TraceLine
from planbound.syntax.statements import Define, Delegate, Header, Once, OnlyTools
from tests.syntax.strategies import any_text, plans


@pytest.mark.parametrize(
    ("text", "statement"),
    [
        ("plan allow", Header("allow")),
        ('plan "a b # c"', Header("a b # c")),
        ("DELEGATE calls{ # why", Delegate("calls")),
        ("once once a.b-c:d", Once(("once", "a.b-c:d"))),
        ("only-tools", OnlyTools(())),
        ("define as as NOTHING", Define("as", ())),
        ("define save as Write:r/{name} tool:x", Define("save", ("write:r/{name}", "tool:x"))),
        ("gate findings 3 errors 1", Gate(1, None, 3)),
        (
            'trace "a" tag required tag b expect fail root "/r" optional',
            TraceLine("a", "/r", ("required", "b"), False, True),
        ),
        ("\ufeff\tplan\u00a0x ", Header("x")),
    ],
)
def test_keywords_count_only_by_position(text, statement):
    line = parse_line(text, "plan")
    assert (line.problem, type(line.statement), line.statement) == (None, type(statement), statement)


@pytest.mark.parametrize(
    ("limits_text", "budget"),
    [
        ("bytes 2kB", Budget(bytes=2000)),
        ("BYTES 2kib", Budget(bytes=2048)),
        ("bytes 3GiB expires 2D", Budget(bytes=3 * 2**30, expires=172800)),
        ("expires 90 calls 007", Budget(7, None, 90)),
    ],
)
def test_units(limits_text, budget):
    assert parse_line(f"allow read:a {limits_text}", "plan").statement.budget == budget


def test_a_comment_starts_after_white_space_and_outside_strings():
    line = parse_line('allow exec:git,a#b,"fix #12" # planbound: ignore[a, B] "', "plan")
    assert (line.statement.effect.argv, line.ignores) == (("git", "a#b", "fix #12"), ("a", "b"))


def test_no_message_repeats_a_credential():
    line = parse_line("allow exec:deploy --token=hunter2hunter2", "plan")
    assert "hunter2" not in line.problem.message


@given(any_text, st.sampled_from(["plan", "effects"]))
def test_any_text_parses_and_problems_lie_on_their_lines(text, language):
    document = Document(text, language)
    for number, problem in document.problems:
        assert 0 <= problem.span.start <= problem.span.end <= len(document.lines[number].text)
        assert problem.message.isprintable()
    for line in document.lines:
        assert line.statement is not None or line.problem or line.keyword in ("", "}")


@given(plans(), st.data())
def test_a_half_typed_line_costs_only_itself(text, data):
    lines = text.split("\n")
    number = data.draw(st.integers(0, len(lines) - 1))
    cut = lines[number][: data.draw(st.integers(0, len(lines[number])))]
    if lines[number].strip() == "}" or (lines[number].endswith("{") and len(cut.strip()) < len("delegate")):
        return
    before, after = Document(text, "plan"), Document("\n".join([*lines[:number], cut, *lines[number + 1 :]]), "plan")
    assert {at for at, _ in after.problems} <= {number, *(at for at, _ in before.problems)}


@settings(max_examples=400)
@given(
    any_text,
    st.sampled_from(["\n", "\r\n"]),
    st.integers(0, 200),
    st.integers(0, 20),
    any_text | st.text("\r\na", max_size=3),
)
def test_reusing_lines_changes_nothing(first, line_end, start, removed, typed):
    first = first.replace("\n", line_end)
    start %= len(first) + 1
    second = first[:start] + typed + first[start + removed :]
    reused, fresh = Document(second, "plan", Document(first, "plan")), Document(second, "plan")
    assert reused.problems == fresh.problems
    assert [line.text for line in reused.lines] == [line.text for line in fresh.lines]
    blocks = [[(each.end, each.grants, each.grant_lines) for each in one.blocks] for one in (reused, fresh)]
    assert blocks[0] == blocks[1]


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("deny read:“.env”", "deny read:.env"),
        ("deny read:'.env'", "deny read:.env"),
        ("deny read:`.env`", "deny read:.env"),
        ("ask read:.env;", "ask read:.env"),
        ("deny read:'.env';", "deny read:.env"),
        ("deny read:.e\u200bnv", "deny read:.env"),
        ("deny read:.env\ufeff", "deny read:.env"),
        ("deny read:＊.pem", "deny read:*.pem"),
        ("deny exec-prefix:git,push with –force", "deny exec-prefix:git,push with --force"),
        ("deny exec-prefix:git,push with –f", "deny exec-prefix:git,push with -f"),
        ("deny exec-prefix:git,push with '--force*'", "deny exec-prefix:git,push with --force*"),
        ("deny exec-prefix:git,push,—force", "deny exec-prefix:git,push,--force"),
        ("deny exec-prefix:'git,push'", "deny exec-prefix:git,push"),
        ("deny exec-prefix:docker–compose", "deny exec-prefix:docker-compose"),
        ("deny read:*.pem except read:‘a.pem’", "deny read:*.pem except read:a.pem"),
        ("classify read:“a” secret", "classify read:a secret"),
    ],
)
def test_a_mistyped_restriction_is_an_error_with_a_fix(typed, meant):
    [(_, problem)] = Document(typed, "plan").problems
    assert "would stop nothing" in problem.message
    assert typed[: problem.span.start] + problem.replacement + typed[problem.span.end :] == meant
    assert Document(meant, "plan").problems == []


@pytest.mark.parametrize(
    "line",
    [
        *('deny read:"“a”"', 'deny read:"a;"', "deny read:bob's", "deny read:é/名前", "allow read:'a'"),
        *("deny exec:find,-exec,rm,{},;", "deny exec-prefix:find with ;"),
    ],
)
def test_a_name_may_really_have_such_a_character(line):
    assert Document(line, "plan").problems == []


def test_limits_on_a_line_and_on_nesting():
    long = Document("allow read:" + "a" * limits.PLAN_LINE_CHARACTERS + "\nallow read:b", "plan")
    assert "longer than the limit" in long.problems[0][1].message and len(long.root.grants) == 1
    deep = Document("delegate d {\n" * 2000 + "}\n" * 2000, "plan")
    assert [number for number, _ in deep.problems] == [limits.DELEGATE_DEPTH]
