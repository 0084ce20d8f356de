import pexpect

from support.command import wait_until
from support.model import Broken, Http, Reply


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
