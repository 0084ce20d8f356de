import json
import os
import shutil
import signal
import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

from infer.host.checkpoints.merge import merge
from support.command import wait_until, write
from support.model import Http, bash, call

LINES = "".join(f"line {number}\n" for number in range(10))
FILE_TOOLS = {f"INFER_TOOLS_{name}_ENABLED": "true" for name in ("WRITE", "DELETE")}


def picture(folder):
    def content(path):
        return os.readlink(path) if path.is_symlink() else path.is_file() and path.read_bytes()

    return {path: (path.lstat().st_mode, content(path)) for path in folder.rglob("*")}


def git(folder, *words):
    subprocess.run(["git", *words], cwd=folder, env={"PATH": os.environ["PATH"], "HOME": str(folder)}, check=True)


@pytest.fixture
def turn(infer, model):
    def run(*steps, **options):
        model.play(*(bash(step) if isinstance(step, str) else step for step in steps))
        return infer("change things", **options)

    return run


@pytest.fixture
def text(workspace):
    return write(workspace / "a.txt", LINES)


def test_every_kind_of_change_is_undone_and_redone_byte_for_byte(infer, turn, workspace):
    for name in ("crlf", "script", "gone/deep/file", "becomes-folder", "becomes-file/inner", "caf\udce9\n"):
        write(workspace / name, b"\xef\xbb\xbfa\r\n\xff" * 500)
    (workspace / "link").symlink_to("crlf")
    before = picture(workspace)
    done = turn(
        "echo x > crlf; chmod +x script; rm -r gone becomes-* caf*; ln -sf script link",
        "mkdir -p becomes-folder/x new/empty; touch becomes-file",
    )
    after = picture(workspace)
    assert done.stderr.count("`infer undo` restores them") == 1
    infer("undo")
    assert picture(workspace) == before
    infer("undo", "redo")
    assert picture(workspace) == after


def test_turns_are_undone_one_by_one(infer, turn, text):
    turn("echo one > a.txt")
    turn("echo two > a.txt")
    assert turn("python3 -c pass").stderr == ""
    assert [row["files"] for row in json.loads(infer("undo", "list", "--format", "json").stdout)] == [["a.txt"]] * 2
    assert infer("undo", "--dry-run").stdout == "Would restore a.txt\n"
    for expected in ("one\n", LINES):
        infer("undo")
        assert text.read_text() == expected
    assert "nothing to undo" in infer("undo", status=1).stderr


def test_the_users_edits_during_and_after_the_turn_are_kept(infer, turn, workspace, text):
    def meanwhile(request):
        write(workspace / "new/mine", "mine")
        write(text, text.read_text().replace("line 4", "four"))
        return bash("sed -i s/line.7/Y/ a.txt")

    turn("sed -i s/line.1/X/ a.txt; mkdir new; touch new/its", meanwhile)
    write(text, text.read_text() + "more\n")
    assert "keeping later edits" in infer("undo").stdout
    assert text.read_text() == LINES.replace("line 4", "four") + "more\n"
    assert os.listdir(workspace / "new") == ["mine"]


def test_a_clashing_edit_is_left_until_forced_and_even_then_is_not_lost(infer, turn, text):
    turn("echo its > a.txt")
    write(text, "mine\n")
    assert "Left a.txt" in infer("undo", status=1).stdout
    assert (text.read_text(), infer("undo", "show", "a.txt").stdout) == ("mine\n", LINES)
    infer("undo", "--force")
    assert text.read_text() == LINES
    infer("undo", "redo")
    assert text.read_text() == "mine\n"


def test_skip_passes_over_a_turn(infer, turn, workspace):
    turn("touch first")
    turn("touch second")
    infer("undo", "skip")
    infer("undo")
    assert os.listdir(workspace) == ["second"]


def test_a_failed_turn_still_names_its_changes(turn):
    assert "Changed made." in turn("touch made", Http("{}", 400), status=1).stderr


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_a_turn_stopped_in_mid_command_can_be_undone(infer, model, text, how):
    model.play(bash("echo x > a.txt; sleep 30"))
    with infer.start("go") as process:
        wait_until(lambda: text.read_text() == "x\n")
        assert "still running" in infer("undo", status=1).stderr
        process.send_signal(how)
        process.wait(10)
        assert how == signal.SIGKILL or b"Changed a.txt" in process.stderr.read()
    infer("undo")
    assert text.read_text() == LINES


def test_a_background_commands_changes_are_covered(infer, turn, workspace, text):
    def once_it_has_written(request):
        write(workspace / "go", "")
        wait_until(lambda: text.read_text() == "late\n")
        return "Done."

    turn(bash("until [ -e go ]; do sleep 0.01; done; echo late > a.txt", background=True), once_it_has_written)
    infer("undo")
    assert text.read_text() == LINES


def test_precious_ignored_files_are_covered_and_output_and_git_are_not_touched(infer, turn, workspace):
    write(workspace / ".gitignore", "local.ini\nbuild/\ndist/\nnotes/\n")
    precious = [write(workspace / name, "old") for name in ("local.ini", "notes/a", "dist/tracked", "nested/file")]
    output = [write(workspace / name, "old") for name in ("build/out", "node_modules/x/index.js")]
    git(workspace, "init", "-q")
    git(workspace, "add", "-f", "dist")
    git(workspace / "nested", "init", "-q")
    repository = picture(workspace / ".git")
    turn("rm .gitignore; echo new | tee " + " ".join(map(str, precious + output)))
    infer("undo")
    assert [path.read_text() for path in precious + output] == ["old"] * 4 + ["new\n"] * 2
    assert picture(workspace / ".git") == repository


def test_file_tools_are_covered_wherever_they_write(infer, turn, workspace):
    write(workspace / "node_modules/x/index.js", "old")
    before = picture(workspace)
    steps = call("delete", path="node_modules", recursive=True), call("write", path="a/b/c", content="new")
    assert "Changed a/b/c, node_modules/x/index.js." in turn(*steps, env=FILE_TOOLS).stderr
    infer("undo")
    assert picture(workspace) == before


def test_restoring_follows_no_link(infer, turn, workspace, tmp_path):
    write(workspace / "folder/file", "old")
    turn("rm folder/file")
    shutil.move(workspace / "folder", tmp_path / "elsewhere")
    (workspace / "folder").symlink_to(tmp_path / "elsewhere")
    assert "Left folder/file" in infer("undo", "--force", status=1).stdout
    assert os.listdir(tmp_path / "elsewhere") == []


def test_a_file_too_big_to_save_is_named_and_left(infer, turn, workspace):
    infer.configure({"checkpoints": {"max_file_mb": 1}})
    write(workspace / "big", bytes(1_000_001))
    assert "big, too big to save" in turn("echo x > big").stderr
    assert "Left big" in infer("undo", status=1).stdout


def test_a_workspace_too_big_gets_one_notice(infer, turn, workspace, text):
    infer.configure({"checkpoints": {"max_files": 1}})
    write(workspace / "b.txt", "")
    assert turn("touch c", "touch d").stderr.count("checkpoints.max_files") == 1


def test_the_oldest_turns_go_when_the_store_is_full(infer, turn):
    infer.configure({"checkpoints": {"max_store_mb": 1}})
    for _ in range(4):
        turn("head -c 400000 /dev/urandom > noise")
    assert len(json.loads(infer("undo", "list", "--format", "json").stdout)) == 1
    assert infer("undo").stdout == "Restored noise\n"


def test_a_change_that_cannot_be_saved_first_is_refused_unless_checkpoints_are_off(turn, model, home, workspace):
    turn("touch first")
    write(next(home.glob(".infer/checkpoints/*/store.sqlite")), "rubbish" * 100)
    done = turn("touch second", call("write", path="third", content=""), "ls", env=FILE_TOOLS | {"INFER_QUIET": "true"})
    assert done.stderr.count("set checkpoints.enabled to false") == 2
    assert ["out of order" in result for result in model.results] == [True, True, False]
    assert os.listdir(workspace) == ["first"]
    turn("touch second", env={"INFER_CHECKPOINTS_ENABLED": "false"})
    assert (workspace / "second").exists()


def test_a_hook_that_cannot_be_checkpointed_fails_and_the_turn_goes_on(infer, home, workspace):
    write(home / ".infer/checkpoints", "a file in the way")
    hooks = [{"name": "tidy", "hook": "post_session", "command": "touch tidied"}]
    infer.configure({"hooks": {"enabled": True, "hooks": hooks}})
    assert "The hook tidy failed" in infer("agent", "go").stderr
    assert not os.listdir(workspace)


def test_commands_that_only_read_need_no_checkpoint(turn, home):
    turn("ls")
    assert not (home / ".infer/checkpoints").exists()


def test_undo_in_chat(infer, model, text):
    model.play(bash("rm a.txt"))
    assert "Restored a.txt" in infer("repl", "--mode", "auto", stdin="go\n/undo\n").stdout
    assert text.read_text() == LINES


def test_rewinding_with_files_undoes_every_turn_since(infer, model, text):
    model.play(*(step for word in ("one", "two", "three") for step in (bash(f"echo {word} > a.txt"), "Done.")))
    infer("repl", "--mode", "auto", stdin="first\nsecond\nthird\n/rewind 2 files\n")
    assert text.read_text() == "one\n"


def test_the_home_folder_gets_one_notice(turn, home):
    assert turn("touch /dev/null", "touch /dev/null", cwd=home).stderr.count("home folder or above") == 1


@given(*[st.lists(st.sampled_from([b"a\n", b"b\r\n", b"\n", b"c"])).map(b"".join)] * 2)
def test_merging_one_change_gives_that_change(base, changed):
    assert merge(base, changed, base) == merge(base, base, changed) == merge(base, changed, changed) == changed
