from planbound.analysis.editor import navigation
from planbound.analysis.editor.completion import complete
from planbound.analysis.editor.hover import hover
from planbound.analysis.editor.moving import edits_for_moves
from planbound.analysis.edits import apply_edits
from planbound.analysis.used_lines import writing_out
from planbound.plans.shipped_sets import set_names, set_path
from tests.analysis.markers import snapshot_of

FILES = {
    "team/a.plan": '# For reviews.\nallow read-tree:src  # all of it\nuse "b.plan"\n',
    "team/b.plan": "deny  read:src/key\n",
    "task.plan": 'use "team/a.plan"\r\ndelegate d {\r\n  use go\r\n  use protected\r\n'
    "  allow read:src/x\r\n}\r\nuse go\r\n",
}


def test_hover_lists_the_lines_and_says_what_running_code_means(tmp_path):
    snapshot = snapshot_of(tmp_path, "task.plan", FILES)
    assert "For reviews.\n\n- `allow read-tree:src`\n- `deny read:src/key`" in hover(snapshot, 0, 6).markdown
    assert "can do anything" in hover(snapshot, 2, 7).markdown


def test_definitions_lead_to_the_file_the_set_and_the_used_line_that_covers(tmp_path):
    snapshot = snapshot_of(tmp_path, "task.plan", FILES)
    found = [navigation.definitions(snapshot, number, 7)[0][:2] for number in (0, 2, 4)]
    assert found == [(f"{tmp_path}/team/a.plan", 0), (set_path("go"), 0), (f"{tmp_path}/team/a.plan", 1)]


def test_completion_offers_sets_and_files(tmp_path):
    snapshot = snapshot_of(tmp_path, "new.plan", FILES | {"new.plan": 'use \nuse "team/'})
    assert [each.text for each in complete(snapshot, 0, 4)[1]] == [*set_names(), '"task.plan"', '"team/"']
    assert [each.text for each in complete(snapshot, 1, 10)[1]] == ['"team/a.plan"', '"team/b.plan"']


def test_writing_out_keeps_the_permit_or_says_that_it_needs_approval(tmp_path):
    snapshot = snapshot_of(tmp_path, "task.plan", FILES)
    for number in (0, 2):
        fix = writing_out(snapshot, number)
        after = snapshot.with_text(apply_edits(snapshot.document.text, fix.edits))
        assert after.plan.top.permit == snapshot.plan.top.permit and len(after.plan.uses) == 3
        assert "approval" not in fix.title and "\n" not in after.document.text.replace("\r\n", "")
    assert writing_out(snapshot, 3).title == "Write out the lines of `protected` (needs approval)"


def test_a_moved_file_is_followed_and_a_set_is_no_file(tmp_path):
    snapshot = snapshot_of(tmp_path, "task.plan", FILES)
    moves = {f"{tmp_path}/team": f"{tmp_path}/shared", f"{tmp_path}/go": f"{tmp_path}/gone"}
    text = apply_edits(snapshot.document.text, edits_for_moves(snapshot.document, snapshot.path, moves))
    assert text == FILES["task.plan"].replace("team/", "shared/")
