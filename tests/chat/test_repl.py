import pexpect

from support.command import wait_until, write
from support.model import Broken, Http, Reply, bash, call


def test_a_session_goes_on_in_the_repl(infer, model):
    model.play("one", "two", "three")
    infer("-S", "s.jsonl", "first")
    done = infer("-S", "s.jsonl", "repl", stdin="second\n\nthird\n")
    assert "2 messages loaded from" in done.stderr
    assert done.stdout == "two\nthree\n"
    assert len(model.requests[-1].messages) == 6


def test_a_failed_turn_does_not_end_the_chat(infer, model):
    model.play(Http('{"error": "nope"}', 400), "fine")
    done = infer("repl", stdin="a\nb\n", status=1)
    assert (done.stdout, "nope" in done.stderr) == ("fine\n", True)


def test_a_paste_is_one_draft_and_ctrl_c_ends_only_the_turn(infer, model):
    model.play(Broken(Reply("Half a reply"), stall=True), "Second reply")
    terminal = infer.on_terminal("repl")
    terminal.expect(">")
    terminal.send("\x1b[200~one\rtwo\rthree\x1b[201~")
    terminal.expect("three")
    assert not model.requests
    terminal.send("\r")
    terminal.expect("Half a rep")
    terminal.sendintr()
    terminal.expect("Interrupted")
    wait_until(model.hung_up.is_set)
    terminal.expect(">")
    terminal.send("again\r")
    terminal.expect("Second reply")
    terminal.expect(">")
    terminal.sendeof()
    terminal.expect(pexpect.EOF)
    assert terminal.wait() == 0
    assert model.requests[0].messages[-1]["content"] == "one\ntwo\nthree"


def test_a_mode_typed_in_mid_turn_holds_at_once_and_other_commands_wait(infer, model, workspace):
    kept = write(workspace / "kept.txt", "x")

    def type_meanwhile(seen):
        terminal.send("/mode nonsense\n/todos\n/mode plan\n")
        return bash("ls")

    model.play(type_meanwhile, call("delete", path="kept.txt"))
    terminal = infer.on_terminal("repl", "--mode", "auto", "go")
    terminal.expect("Mode: plan")
    terminal.expect("All done")
    terminal.expect("to-do list is empty")
    terminal.close()
    assert kept.exists()
    assert b"/todos" not in model.requests[-1].raw


def test_a_command_is_shown_once_and_the_words_of_a_refusal_reach_the_model(infer, model):
    model.play(bash("touch q"))
    terminal = infer.on_terminal("repl", "go")
    terminal.expect(r"\[n\]o")
    assert terminal.before.count("touch q") == 1
    terminal.sendline("no, use R instead")
    terminal.expect("All done")
    terminal.close()
    assert b"no, use R instead" in model.requests[1].raw  # the request for a title may follow


def test_a_failed_call_is_shown_in_plain_words(infer, model, workspace):
    write(workspace / "a.txt", "one\n")
    model.play(call("edit", path="a.txt", edits=[{"old_string": "zzz", "new_string": "y"}]))
    assert "edit a.txt\n  failed: old_string is not in" in infer("repl", "--mode", "auto", stdin="go\n").stderr


def test_the_first_message_may_be_a_command(infer, model):
    assert "/model" in infer("repl", "/help").stdout
    assert not model.requests


def test_the_first_message_runs_no_shell_command(infer, model, workspace):
    infer("repl", "!touch made")
    assert (model.requests[0].messages[-1]["content"], (workspace / "made").exists()) == ("!touch made", False)


def test_a_first_message_with_a_prefix_keeps_its_files(infer, model, workspace):
    write(workspace / "notes.txt", "a note")
    infer("repl", "-f", "notes.txt", "/nothink explain")
    assert "a note\n\nexplain" in model.requests[0].messages[-1]["content"]


def test_one_step_is_singular(infer, model):
    model.play(bash("true"))
    assert "limit of 1 step." in infer("repl", "-n", "1", "go", status=1).stderr
