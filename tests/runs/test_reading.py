import json
import pickle

import pytest

from planbound.base import limits
from planbound.base.errors import InputError
from planbound.checks.plain_runs import read_trace
from planbound.hosts.reading import read_runs
from tests.runs.recordings import answer, chat_call, claude, effects, problems, reading, run_of, save, use

RECORDS = [claude("user", "one\u2028two"), *reading("a", "/home/dev/app/é.py"), *reading("b", "b.py")]
LINES = [json.dumps(record, ensure_ascii=False) for record in RECORDS]
TEXT = "\n".join(LINES) + "\n"


def read_bytes(tmp_path, data, **options):
    (tmp_path / "run").write_bytes(data)
    (run,) = read_runs(str(tmp_path / "run"), **options)
    return run


@pytest.mark.parametrize(
    "data",
    [
        TEXT.encode("utf-8-sig"),
        TEXT.replace("\n", "\r\n").encode(),
        ("\n \n" + TEXT.replace("\n", "\n\n")).encode(),
        TEXT.rstrip().encode(),
        b"".join((line + "\n").encode("utf-8-sig") for line in LINES),
        TEXT.replace("one", "\\ud83d").encode(),
        TEXT.replace("one", "\ud83d").encode(errors="surrogatepass"),
        json.dumps(RECORDS).encode(),
        json.dumps(RECORDS, indent=2).replace("\n", "\r\n").encode("utf-8-sig"),
        "\n".join(json.dumps(record, indent=2) for record in RECORDS).encode(),
    ],
    ids=range(10),
)
def test_a_file_as_people_save_it(tmp_path, data):
    run = read_bytes(tmp_path, data)
    assert (effects(run), run.problems) == (["read:é.py", "read:b.py"], [])


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "is empty"),
        (b" \n\n", "is empty"),
        (b"[]", "is empty"),
        (b"hello\nworld\n", "not a JSON trace"),
        (b'{"a": 1}\n', "no known trace format"),
        (b"[\n 1,\n oops\n]", "on line 3"),
        (b"[\n 1,\n]", "not valid JSON"),
        (b"[" * 100_000, "nested too deeply"),
        (TEXT.encode("utf-16"), "not UTF-8"),
        (TEXT.encode("utf-16-le"), "not UTF-8"),
        (json.dumps(RECORDS, indent=1, ensure_ascii=False).encode("cp1252", errors="replace"), "not UTF-8"),
    ],
    ids=range(11),
)
def test_unusable_files_name_their_cause(tmp_path, data, cause):
    with pytest.raises(InputError, match=f"run.*{cause}"):
        read_bytes(tmp_path, data)


def test_a_missing_file_and_a_folder(tmp_path):
    for path in (tmp_path / "gone", tmp_path):
        with pytest.raises(InputError, match="cannot read"):
            read_runs(str(path))


def test_the_wrong_format_is_not_a_clean_run(tmp_path):
    with pytest.raises(InputError, match="looks like claude-code"):
        run_of(tmp_path, [claude("user", "hi")], input_format="codex")
    assert problems(run_of(tmp_path, RECORDS, input_format="openai-chat")) == [(2, "error"), (4, "error")]
    with pytest.raises(InputError, match="did you mean `claude-code`"):
        read_trace(tmp_path / "run.jsonl", input_format="claude")


@pytest.mark.parametrize(
    "odd",
    [
        "not json",
        '{"type": "assistant", "mess',
        '{"type": "assistant",',
        "7",
        # Newer Pythons parse this depth, so the call at the bottom must be found.
        '{"a":' * 50_000 + '{"type": "tool_use", "id": "n", "name": "Bash", "input": {}}' + "}" * 50_000,
        '{"n": ' + "9" * 5000 + "}",
        {"type": "novel", "blocks": [{"type": "tool_use", "id": "n", "name": "Bash", "input": {}}]},
        claude("assistant", [{"type": "future_tool_use", "id": "n"}]),
        claude("assistant", {"type": "tool_use", "id": "n", "name": "Bash", "input": {}}),
        use("n", None, {}),
        use("n", "mcp__a__b", ["rm"]),
        use("n", "mcp__a__b", {"deep": json.loads("[" * 300 + "]" * 300)}),
    ],
    ids=range(12),
)
@pytest.mark.parametrize("position", [0, 3])
def test_an_odd_record_is_reported_and_hides_nothing(tmp_path, odd, position):
    run = run_of(tmp_path, [*RECORDS[:position], odd, *RECORDS[position:]])
    assert [effect for effect in effects(run) if effect.startswith("read")] == ["read:é.py", "read:b.py"]
    assert problems(run) == [(position + 1, "error")]
    assert pickle.loads(pickle.dumps(run)) == run


def test_new_records_that_are_no_call_pass(tmp_path):
    quoting = {"type": "request-copy", "body": RECORDS[1]["message"]}
    assert run_of(tmp_path, [*RECORDS, {"type": "novel", "name": "x"}, quoting, {"type": ["x"]}]).problems == []


def test_a_last_line_cut_anywhere_is_unproven(tmp_path):
    last = json.dumps(answer("c", 'é "\x01', error=False, second=1, size=-1.5e-7), ensure_ascii=False).encode()
    for size in range(1, len(last)):
        assert problems(read_bytes(tmp_path, TEXT.encode() + last[:size])) == [(6, "warning")], last[:size]
    assert problems(read_bytes(tmp_path, TEXT.encode() + b'{"a": oops}\n')) == [(6, "error")]
    assert read_bytes(tmp_path, TEXT.encode() + last[:9]).problems[0].rule == "unproven"


def test_calls_in_a_document_have_their_own_lines(tmp_path):
    text = json.dumps([{"role": "user", "content": '{ \\" }\n\\'}, chat_call("a", "x", {"k": {}})], indent=1)
    (call,) = read_bytes(tmp_path, b"\n" + text.encode()).calls
    assert text.split("\n")[call.line - 1].strip() == '"id": "a",'


def test_a_large_result_is_measured_and_not_kept(tmp_path):
    run = run_of(tmp_path, [use("a", "Read", {"file_path": "a"}), answer("a", "x" * 20_000_000 + "é")])
    assert run.calls[0].result_size == 20_000_002
    assert len(pickle.dumps(run)) < 5000


def test_limits(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "TRACE_DOCUMENT_BYTES", 500)
    with pytest.raises(InputError, match="save it as JSON Lines"):
        read_bytes(tmp_path, json.dumps(RECORDS, indent=1).encode())
    monkeypatch.setattr(limits, "TRACE_LINE_BYTES", 100)
    with pytest.raises(InputError, match="line 1 is over"):
        read_bytes(tmp_path, TEXT.encode())


def test_progress_counts_bytes_and_can_cancel(tmp_path):
    path = save(tmp_path / "run.jsonl", [claude("user", "x" * 700_000)] * 5)
    seen = []
    read_runs(path, progress=seen.append)
    assert len(seen) > 2 and seen == sorted(seen) and seen[-1] == (tmp_path / "run.jsonl").stat().st_size

    def cancel(size):
        raise TimeoutError

    with pytest.raises(TimeoutError):
        read_runs(path, progress=cancel)


@pytest.mark.parametrize(
    ("folder", "root", "path", "effect"),
    [
        ("C:\\Users\\dev\\app", None, "c:\\users\\dev\\app\\src\\a.py", "read:src/a.py"),
        ("/home/dev/app/src", "/home/dev/app", "a.py", "read:src/a.py"),
        ("/home/dev/app/src", "..", "a.py", "read:src/a.py"),
        ("/home/dev/app/src", "~/app", "a.py", "read:src/a.py"),
        ("/home/dev/app", "/srv", "/home/dev/.netrc", "read:~/.netrc"),
    ],
)
def test_root_and_home_come_from_the_trace(tmp_path, folder, root, path, effect):
    assert effects(run_of(tmp_path, reading("a", path, cwd=folder), root=root)) == [effect]


def test_a_line_in_another_encoding_costs_only_itself(tmp_path):
    run = read_bytes(tmp_path, TEXT.encode("cp1252", errors="replace"))
    assert (effects(run), problems(run)) == (["read:b.py"], [(2, "error")])
    assert "not UTF-8" in run.problems[0].message


@pytest.mark.parametrize("wrap", ["{}", "[{}]"])
def test_damaged_first_lines_cost_only_themselves(tmp_path, wrap):
    run = run_of(tmp_path, ["{", "oops", *map(wrap.format, LINES)])
    assert (effects(run), problems(run)) == (["read:é.py", "read:b.py"], [(1, "error"), (2, "error")])


def test_a_damaged_document_is_refused(tmp_path):
    values = [json.dumps(record, indent=1) for record in RECORDS]
    with pytest.raises(InputError, match="not valid JSON on line 6"):
        read_bytes(tmp_path, "\n".join(['{\n\n "a": 1\n}', '{\n "b": oops\n}', *values]).encode())


@pytest.mark.parametrize("between", ["", "\r", "\ufeff"])
def test_records_that_share_a_line_are_all_read(tmp_path, between):
    run = read_bytes(tmp_path, between.join(LINES).encode())
    assert (effects(run), problems(run)) == (["read:é.py", "read:b.py"], [])
    run = read_bytes(tmp_path, (between.join(LINES[:3]) + "oops\n" + "\n".join(LINES[3:])).encode())
    assert (effects(run), problems(run)) == (["read:b.py"], [(1, "error")])


def test_calls_are_alike_only_with_equal_arguments(tmp_path):
    spellings = ['{"a": 1, "b": "x"}', '{"b":"\\u0078","a":1}', '{"a": true, "b": "x"}', '{"a": "1", "b": "x"}']
    run = run_of(tmp_path, [chat_call("", "look", arguments) for arguments in spellings])
    assert [call.fingerprint == run.calls[0].fingerprint for call in run.calls] == [True, True, False, False]
