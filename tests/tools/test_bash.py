import json
import os
import re
import signal
import threading
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

from infer.core.errors import Cancelled, ToolError
from infer.host.sandbox.output import Output
from infer.host.sandbox.shell import Shell
from infer.kits.shell import bash
from support.command import wait_until
from support.model import bash as bash_call
from support.shell import is_running, nap, repository

pytest_plugins = ["support.shell"]


def test_the_definition_is_small():
    function = {"name": bash.name, "description": bash.description, "parameters": bash.parameters}
    assert len(json.dumps({"type": "function", "function": function}, separators=(",", ":"))) < 560


def test_both_streams_come_in_order_with_the_status(sh):
    result = sh("echo one; echo two >/dev/stderr; echo three; exit 3")
    assert (result.text, result.error) == ("one\ntwo\nthree\n[Exit status 3]", True)


def test_silence_is_spelled_out(sh):
    assert sh.ok("true") == "[The command succeeded and printed nothing.]"


def test_each_command_gets_a_fresh_shell_in_the_workspace(sh, workspace):
    sh.ok("cd /; export LEFT=over")
    assert sh.ok("echo $PWD$LEFT") == str(workspace)


def test_invalid_utf8_is_replaced(sh):
    assert sh.ok(r"printf 'caf\351'") == "caf\ufffd"


def test_impossible_commands_are_explained(sh):
    with pytest.raises(ToolError, match="NUL"):
        sh("echo \0")
    assert "could not start" in sh("echo " + "x" * 3_000_000).text
    assert sh.ok("yes | head -1") == "y"


def test_long_output_keeps_whole_lines_at_both_ends_and_the_rest_in_a_file(sh):
    text = sh.ok("seq 100000")
    head, path, tail = re.fullmatch(r"(.*)\n\[.* is in (\S+)\]\n(.*)", text, re.DOTALL).groups()
    assert head.split() == [str(n + 1) for n in range(len(head.split()))]
    assert tail.split()[::-1] == [str(100000 - n) for n in range(len(tail.split()))]
    assert sh.ok(f"seq 100000 | cmp - {path} && echo same") == "same"


def test_huge_output_takes_little_memory_and_bounded_disk(sh, home):
    tracemalloc.start()
    text = sh.ok("head -c 200000000 /dev/zero")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    [file] = (home / ".cache/infer/output").iterdir()
    assert (peak < 5 * 2**20, len(text) < 17000, file.stat().st_size) == (True, True, 64 * 2**20)
    file.unlink()


@given(st.lists(st.text(max_size=100), max_size=20))
def test_short_output_is_exact_however_it_is_chopped(pieces):
    output, data = Output("unused"), "".join(pieces).encode()
    for start in range(0, len(data), 7):
        output.add(data[start : start + 7])
    assert output.read() == "".join(pieces)


def test_a_timeout_ends_the_whole_tree_but_no_earlier_server(sh):
    server, piped, daemon = nap(), nap(), nap()
    sh.ok(f"{server} &")
    result = sh(f"echo partial; (setsid {daemon} &); {piped} | cat", timeout=1)
    assert result.error
    assert result.text.startswith("partial\n[Timed out after 1 s")
    wait_until(lambda: not is_running(piped) and not is_running(daemon))
    assert is_running(server)


@pytest.mark.parametrize("interruption", [Cancelled, KeyboardInterrupt])
def test_an_interruption_ends_the_command_and_the_next_one_runs(sh, interruption):
    command = nap()
    ctrl_c = lambda: signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)  # noqa: E731
    interrupt = sh.ctx.cancel.set if interruption is Cancelled else ctrl_c
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Thread(target=lambda: (wait_until(lambda: is_running(command)), interrupt())).start()
    with pytest.raises(interruption):
        sh(f"trap '' INT TERM; {command} | cat")
    signal.signal(signal.SIGINT, previous)
    wait_until(lambda: not is_running(command))
    sh.ctx.cancel.clear()
    assert sh.ok("echo next") == "next"


def test_what_a_command_leaves_running_lives_until_the_conversation_closes(sh, workspace):
    command = nap()
    assert sh.ok(f"(until [ -e go ]; do sleep .01; done; seq 200000 && {command}) & echo hi") == "hi"
    (workspace / "go").touch()
    wait_until(lambda: is_running(command))
    sh.ctx.close()
    wait_until(lambda: not is_running(command))


@pytest.mark.parametrize("enabled", ["true", "false"])
def test_nothing_outlives_a_killed_infer(infer, model, backend, enabled):
    daemon, command = nap(), nap()
    model.play(bash_call(f"(setsid env -i {daemon} &); {command}"))
    with infer.start("go", env={"INFER_SANDBOX_BACKEND": backend, "INFER_SANDBOX_ENABLED": enabled}) as process:
        wait_until(lambda: is_running(daemon) and is_running(command))
        os.kill(process.pid, signal.SIGKILL)
    assert wait_until(lambda: not is_running(daemon) and not is_running(command))


def test_a_background_job_can_be_read_and_stopped(sh):
    command = nap()
    path = sh.ok(f"echo started; {command}", background=True).split()[-1]
    job = sh.ctx.use(Shell).jobs["1"]
    assert wait_until(job.output.read) == "started\n"
    assert (job.output.read(), job.state, sh.ok(f"cat {path}")) == ("", "running", "started")
    job.stop()
    wait_until(lambda: job.state == "stopped" and not is_running(command))


def test_nothing_waits_for_a_keyboard(sh, workspace):
    repository(workspace)
    assert "editor" in sh("git commit --allow-empty").text
    assert sh.ok("cat; echo done") == "done"
    assert sh("echo x > /dev/tty").error


def test_threads_run_commands_side_by_side(sh):
    with ThreadPoolExecutor(4) as pool:
        commands = [f"touch {n}; until [ $(ls | wc -l) = 4 ]; do sleep .01; done; echo {n}" for n in range(4)]
        assert list(pool.map(sh.ok, commands)) == ["0", "1", "2", "3"]


def test_a_command_that_kills_its_parent_does_not_break_the_next(sh):
    command = nap()
    sh(f"{command} & kill -9 $PPID")
    assert sh.ok("echo next") == "next"
    sh.ctx.close()
    wait_until(lambda: not is_running(command))


@pytest.mark.parametrize(
    "line", ["cat a,b.txt", "./no-shebang x", "missing-program", "echo -e a", "X=1 printenv X", "ls ."]
)
def test_a_line_of_plain_words_does_what_bash_would(sh, workspace, line):
    (workspace / "a,b.txt").write_text("text\n")
    (workspace / "no-shebang").write_text("echo ran $1\n")
    (workspace / "no-shebang").chmod(0o755)
    assert sh(line) == sh(f"{line};")
