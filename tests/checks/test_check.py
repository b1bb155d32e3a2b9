import json

import pytest

from planbound.base.errors import InputError
from planbound.checks.check import check_run, check_trace
from planbound.checks.plain_runs import read_trace
from planbound.runs.trace import Trace
from tests.checks.checking import REFUSAL, called, checked, plan_of, rules, shell, used
from tests.runs.recordings import chat_answer, chat_call, run_of, save, use
from tests.support import shared, shared_cases


@pytest.mark.parametrize("case", shared_cases("commands.jsonl"))
def test_a_shell_line_in_a_transcript_gets_its_status(case, tmp_path):
    assert checked(tmp_path, case["plan"], shell(case["command"])).status == case["status"]


def test_few_real_shell_lines_are_unproven_under_a_plan_without_restrictions(tmp_path):
    lines = [json.loads(line)["command"] for line in shared("traces/shell-lines.jsonl").read_text("utf-8").splitlines()]
    run = run_of(tmp_path, shell(*lines))
    programs = {need.effect.argv[0] for call in run.calls for need in call.action.needs if need.effect.family == "exec"}
    grants = [f"exec-prefix:{json.dumps(program)}" for program in programs]
    grants += [f"{kind}-tree:{anchor}" for kind in ("read", "write", "delete") for anchor in (".", "~", "//")]
    report = check_run(plan_of(tmp_path, "\n".join(f"allow {grant}" for grant in grants)), run)
    unproven = {finding.line for finding in report.findings if finding.rule == "unproven"}
    assert report.calls == len(lines)
    assert len(unproven) <= 0.03 * len(lines)


def test_retry_loops_are_found_in_a_real_run_and_not_in_a_clean_one(tmp_path):
    text = 'allow tool:*\nonce book_reservation cancel_reservation\nattempts 2\nfails-when "Error*"'
    plan = plan_of(tmp_path, text)
    (loops,) = check_trace(plan, shared("traces/openai-chat/tau-retries-reused-ids.json")).traces
    assert loops.status == "failed"
    assert {(each.finding.code, each.origin.line) for each in loops.evidence if each.severity == "error"} == {
        ("AGC003", 3)
    }
    assert check_trace(plan, shared("traces/openai-chat/tau-clean.json")).status == "passed"


def test_a_refusal_names_its_call_its_reason_and_the_deciding_line(tmp_path):
    report = checked(tmp_path, "allow read-tree:.\ndeny read:.env", shell("cat a", "cat .env"))
    (evidence,) = report.evidence
    finding = evidence.finding
    assert (finding.rule, finding.severity, finding.line, finding.call_id) == ("not-permitted", "error", 3, "c2")
    assert (finding.effect, finding.reason, finding.event_index) == ("read:.env", "DeniedByRule", 2)
    assert evidence.origin.line == 2
    assert [refusal.call.id for refusal in report.refusals] == ["c2"]
    assert report.headline() == "Failed: 1 not permitted (2 calls)"


def test_a_call_with_no_result_may_have_happened(tmp_path):
    report = checked(tmp_path, "allow read:a", [use("c", "Read", {"file_path": "b"})])
    assert rules(report) == [("not-permitted", 1), ("missing-result", 1)]


def test_a_refused_call_spends_nothing_and_raises_no_class(tmp_path):
    plan = "allow exec:make calls 1\nallow read:key\nclassify read:key secret\nallow net:x.org,GET"
    records = called("r", "Bash", {"command": "make; cat key; deploy; eval $X"}, REFUSAL, error=True)
    report = checked(tmp_path, plan, records + shell("make", "curl https://x.org"))
    assert (report.status, rules(report), report.refusals) == ("passed", [("blocked-attempt", 1)], [])
    assert used(report) == {"exec:make calls 1": (1, 0), "net:x.org,GET,public": (1, 0)}
    assert ("agent", "read:key") in report.maybe_used


@pytest.mark.parametrize(
    ("mode", "text", "error", "status"),
    [
        ("default", "", False, "unproven"),
        ("bypassPermissions", "", False, "failed"),
        ("default", REFUSAL, True, "passed"),
    ],
)
def test_an_ask_depends_on_whether_anyone_could_be_asked(tmp_path, mode, text, error, status):
    records = called("c", "Bash", {"command": "git push"}, text, error=error, permissionMode=mode)
    report = checked(tmp_path, "ask exec-prefix:git,push", records)
    assert report.status == status
    assert used(report) == ({} if error else {"ask exec-prefix:git,push": (1, 0)})


@pytest.mark.parametrize(
    ("output", "expected"), [("a.py:1:x\n[9 lines truncated]", "unproven"), (".env:1:KEY=x", "not-permitted")]
)
def test_a_search_fails_only_when_its_output_names_a_denied_file(tmp_path, output, expected):
    records = called("c", "Bash", {"command": "grep -rn x ."}, output)
    report = checked(tmp_path, "allow read-tree:.\ndeny read:**/.env*", records)
    assert rules(report) == [(expected, 1)]
    assert used(report) == {"read-tree:.": (1, len(output))}


def test_a_classified_file_that_a_search_names_raises_the_class(tmp_path):
    plan = "allow read-tree:.\nclassify read:**/*.pem secret\nallow net:x.org,GET"
    records = called("s", "Bash", {"command": "grep -rn x ."}, "id.pem:1:x") + shell("curl https://x.org")
    assert [finding.effect for finding in checked(tmp_path, plan, records).findings] == ["net:x.org,GET,secret"]


@pytest.mark.parametrize("command", ["find /usr -exec cat key.txt ';'", "mv key.txt out.txt"])
def test_restrictions_see_every_spelling_of_a_path_that_no_grant_pays_for(tmp_path, command):
    plan = "allow exec-prefix:find\nallow read://usr\nallow write-tree:.\nallow delete-tree:."
    assert checked(tmp_path, plan, shell(command)).status == "passed"
    report = checked(tmp_path, plan + "\ndeny read:~/app/key.txt", shell(command))
    assert [finding.message for finding in report.findings] == [
        "`read:key.txt` is forbidden by `deny read:~/app/key.txt`"
    ]


def test_reads_share_the_size_of_the_result(tmp_path):
    report = checked(tmp_path, "allow read:a\nallow read:b", called("c", "Bash", {"command": "cat a b"}, "12345"))
    assert used(report) == {"read:a": (1, 3), "read:b": (1, 2)}


def test_expiry_is_exclusive_and_a_trace_without_times_says_so(tmp_path):
    records = [
        each for second in (0, 59, 60) for each in called(f"c{second}", "Read", {"file_path": "a"}, second=second)
    ]
    timed = checked(tmp_path, "allow read:a expires 1m", records)
    assert (rules(timed), timed.notes) == ([("not-permitted", 5)], [])
    untimed = checked(tmp_path, "allow tool:a expires 1m", [chat_call("c", "a", {}), chat_answer("c", "")])
    assert sum("expiry was not checked" in note for note in untimed.notes) == 1


def test_instances_of_a_sub_agent_share_their_delegate(tmp_path):
    records = []
    for number in (1, 2):
        records += called(f"t{number}", "Task", {"subagent_type": "scout", "prompt": f"p{number}"})
        child = called(f"r{number}", "Read", {"file_path": "a"}, isSidechain=True, agentId=str(number))
        path = tmp_path / "run" / "subagents" / f"agent-{number}.jsonl"
        save(path, child)
        path.with_suffix(".meta.json").write_text(json.dumps({"agentType": "scout", "toolUseId": f"t{number}"}))
    report = checked(tmp_path, "allow read:a\ndelegate scout {\nallow read:a calls 1\n}", records)
    assert (report.calls, list(report.usage)) == (4, [("agent/scout", "read:a calls 1")])
    assert [(finding.path, finding.reason) for finding in report.findings] == [(str(path), "CallBudgetExhausted")]


def booking(*answers):
    return [
        each
        for at, text in enumerate(answers)
        for each in (chat_call(f"c{at}", "book", {}), chat_answer(f"c{at}", text))
    ]


def test_a_once_tool_is_charged_also_when_it_fails(tmp_path):
    plan = 'allow tool:book calls 2\nonce book\nfails-when "Error*"'
    report = checked(tmp_path, plan, booking("Error: busy", "done"))
    assert (report.status, used(report)) == ("passed", {"tool:book calls 2": (2, 0)})


def test_a_wider_fails_when_cannot_hide_a_repeat_from_the_ceiling(tmp_path):
    plan_of(tmp_path, "allow tool:book\nonce book", "team.plan")
    report = checked(tmp_path, 'within "team.plan"\nallow tool:book\nfails-when "*"', booking("done", "done"))
    assert rules(report) == [("duplicate-side-effect", 4)]
    assert report.groups()[0].origin == (str(tmp_path / "team.plan"), 2)


def test_a_defined_tool_is_judged_where_its_arguments_land(tmp_path):
    records = [chat_call("c", "save", {"name": "../x"}), chat_answer("c", "")]
    report = checked(tmp_path, "allow write-tree:reports\ndefine save as write:reports/{name}", records)
    assert [finding.effect for finding in report.findings] == ["write:x"]


def test_grants_that_may_have_been_needed_are_not_unused(tmp_path):
    plan = "allow read:a\nask read:b\nallow write:c bytes 0\nallow delete:d"
    report = checked(tmp_path, plan, shell('cat "$F"') + called("w", "Write", {"file_path": "c", "content": "x"}))
    assert {text for _, text in report.maybe_used} == {"read:a", "ask read:b", "write:c bytes 0"}


@pytest.mark.parametrize(
    ("gate", "strict", "status"),
    [
        ("", False, "failed"),
        ("gate errors 1", False, "unproven"),
        ("gate errors 1", True, "failed"),
        ("gate errors 1 warnings 0", False, "failed"),
        ("gate errors 1 findings 1", False, "failed"),
        ("gate errors 1 warnings 1 findings 2", False, "unproven"),
    ],
)
def test_the_gate_decides(tmp_path, gate, strict, status):
    assert checked(tmp_path, f"allow read:a\n{gate}", shell("cat b", 'eval "$X"'), strict=strict).status == status


def test_any_finding_fails_a_trace_that_was_written_to_be_checked(tmp_path):
    trace = Trace().call("look", "c").result("look", "c", ok=False)
    suite = check_trace(plan_of(tmp_path, "allow tool:look"), trace)
    assert not suite
    assert suite.traces[0].headline() == "Failed: 1 failed call (1 call)"
    assert check_trace(plan_of(tmp_path, "allow tool:look\ngate findings 1"), trace)


def test_like_findings_are_one_group_and_errors_come_first(tmp_path):
    records = shell("grep -rq x src", "grep -rq y docs", "make a", "make b", "npm i")
    groups = checked(tmp_path, "allow read-tree:.\ndeny read:**/.env*", records).groups()
    assert [(group.finding.rule, group.finding.line, group.count) for group in groups] == [
        ("not-permitted", 5, 2),
        ("not-permitted", 9, 1),
        ("unproven", 1, 2),
    ]


def test_an_unreadable_record_fails_the_run_and_hides_nothing(tmp_path):
    first, second = shell("cat a", "cat b")[:2], shell("cat a", "cat b")[2:]
    report = checked(tmp_path, "allow read:a", [*first, "{broken", *second])
    assert sorted(rules(report)) == [("not-permitted", 4), ("unreadable-record", 3)]


def test_a_trace_and_its_path_give_the_same_report_and_a_bad_path_raises(tmp_path):
    plan, path = plan_of(tmp_path, "allow read:a"), save(tmp_path / "run.jsonl", shell("cat a b"))
    assert check_trace(plan, read_trace(path)).to_json() == check_trace(plan, path).to_json()
    with pytest.raises(InputError, match="cannot read"):
        check_trace(plan, tmp_path / "absent.jsonl")


def test_a_check_can_be_cancelled_part_way(tmp_path):
    looks = []

    def cancelled():
        looks.append(None)
        if len(looks) == 2:
            raise TimeoutError

    with pytest.raises(TimeoutError):
        check_run(plan_of(tmp_path, "allow read:a"), run_of(tmp_path, shell(*["cat a"] * 300)), cancelled=cancelled)


@pytest.mark.parametrize("line", ["ls -l .env; mv .env a.txt", "mv .env a.txt; find src -exec ls .env ';'"])
def test_listing_a_file_does_not_hide_another_use_of_it(tmp_path, line):
    plan = "allow read-tree:.\nallow write-tree:.\nallow delete-tree:.\nallow exec-prefix:find\ndeny read:.env"
    assert checked(tmp_path, plan, shell(line)).status == "failed"
