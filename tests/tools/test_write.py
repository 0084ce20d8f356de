import resource

import pytest

from infer.host.editing import disk
from support.command import write
from support.files import FILE_TOOLS, edit, read, results
from support.model import call


def put(path, content):
    return call("write", path=path, content=content)


def test_a_new_file_gets_its_folders_and_can_be_written_again(infer, model, workspace):
    assert results(infer, model, put("a/b/c", "x\r\n"), put("a/b/c", "y\nz\n"))[0] == "Created a/b/c (1 line)."
    assert (workspace / "a/b/c").read_bytes() == b"y\r\nz\r\n"


@pytest.mark.parametrize(
    ("codec", "start"), [("utf-8-sig", ""), ("utf-8-sig", "\ufeff"), ("utf-16", ""), ("cp1252", "")]
)
def test_a_rewrite_keeps_the_bom_the_encoding_and_the_line_ends(infer, model, workspace, codec, start):
    file = write(workspace / "f", "é\r\n".encode(codec))
    results(infer, model, read("f"), put("f", f"{start}à\nb\n"))
    assert file.read_bytes() == "à\r\nb\r\n".encode(codec)


def test_a_file_is_replaced_only_once_read_even_in_an_earlier_run(infer, model, workspace):
    file, session = write(workspace / "f", "mine"), ("--session", workspace.parent / "log.jsonl")
    assert "have not read it" in results(infer, model, put("f", "x"), read("f"), flags=session)[0]
    assert file.read_text() == "mine"
    results(infer, model, put("f", "x"), flags=session)
    assert file.read_text() == "x"


def test_content_with_pasted_line_numbers_is_refused(infer, model, workspace):
    file = write(workspace / "f", "a\nb\n")
    assert "line numbers" in results(infer, model, read("f"), put("f", "1\ta\n2\tc\n"))[1]
    assert file.read_text() == "a\nb\n"


def test_nothing_is_written_outside_the_workspace_or_over_a_read_only_file(infer, model, workspace, home):
    (workspace / "out").symlink_to(home)
    write(workspace / "locked", "a").chmod(0o444)
    outside, locked = results(infer, model, put("out/f", "x"), edit("locked", "a", "b"))
    assert "read-only" in locked
    assert not (home / "f").exists(), outside


def test_a_write_that_runs_out_of_room_leaves_the_file_whole(infer, model, workspace):
    file = write(workspace / "f", "x\n" * 100_000 + "a")

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (200_100, 200_100))

    assert "Cannot change f" in results(infer, model, edit("f", "a", "b" * 200), preexec_fn=limit)[0]
    assert file.read_text() == "x\n" * 100_000 + "a"
    assert not list(workspace.glob(".infer-*"))


def test_a_link_swapped_in_after_the_check_is_not_followed(workspace, home):
    (workspace / "folder").symlink_to(home)
    with pytest.raises(NotADirectoryError):
        disk.save(str(workspace / "folder/f"), None, b"x")
    assert not list(home.iterdir())


@pytest.mark.parametrize("step", [edit("f", "old", "new"), call("delete", path="f")], ids=["edit", "delete"])
def test_what_the_user_saves_during_the_question_survives(infer, model, workspace, step):
    file = write(workspace / "f", "old\n")
    model.play(step)
    terminal = infer.on_terminal("repl", env=FILE_TOOLS)
    terminal.sendline("work")
    terminal.expect("-old")
    terminal.expect(r"\[y")
    file.write_text("old\nmine\n")
    terminal.sendline("y")
    terminal.expect("All done")
    terminal.close()
    assert "has changed" in model.results[0]
    assert file.read_text() == "old\nmine\n"


def test_delete_removes_a_link_and_not_its_target(infer, model, workspace, home):
    kept = write(home / "folder/kept", "x")
    (workspace / "link").symlink_to(kept.parent)
    assert results(infer, model, call("delete", path="link/", recursive=True)) == ["Deleted link/."]
    assert kept.exists()
    assert not (workspace / "link").is_symlink()


def test_delete_needs_recursive_for_a_folder_with_files(infer, model, workspace):
    write(workspace / "a/b/c", "x")
    steps = call("delete", path="a"), call("delete", path="a", recursive=True)
    assert "set recursive" in results(infer, model, *steps)[0]
    assert not (workspace / "a").exists()


def test_delete_spares_the_workspace_and_git(infer, model, workspace):
    kept = [write(workspace / name, "x") for name in (".git/HEAD", "vendor/lib/.git/HEAD")]
    steps = [call("delete", path=path, recursive=True) for path in (".", "..", ".git", ".git/HEAD", "vendor")]
    assert all("only the user" in result for result in results(infer, model, *steps))
    assert all(file.exists() for file in kept)
