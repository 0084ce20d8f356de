import pytest

from support.command import write
from support.files import after, edit, read, results
from support.model import Reply, call

KEY = "q8Zr4Lm2Xv9Tb7Nc5Kd3"
CASES = {
    "crlf": (b"a\r\nb\r\n", "a\nb", "a\nc", b"a\r\nc\r\n"),
    "added crlf line": (b"a\r\nb", "b", "b\nc", b"a\r\nb\r\nc"),
    "mixed ends": (b"a\r\nb\nc\rd", "b", "B", b"a\r\nB\nc\rd"),
    "bom": (b"\xef\xbb\xbfa\n", "a", "b", b"\xef\xbb\xbfb\n"),
    "latin-1 elsewhere": (b"caf\xe9\nx=1", "x=1", "x=2", b"caf\xe9\nx=2"),
    "latin-1 quoted": (b"caf\xe9\n", "café", "café thé", b"caf\xe9 th\xe9\n"),
    "stray byte": (b"\xc3\xa9\ncaf\xe9 1\n", "café 1", "café 2", b"\xc3\xa9\ncaf\xe9 2\n"),
    "utf-16": ("é\r\nb\r\n".encode("utf-16"), "é\nb", "é\n→", "é\r\n→\r\n".encode("utf-16")),
    "no final newline": (b"a\nb", "b\n", "c\n", b"a\nc"),
    "indent lost": (
        b"    if a:\n        b\n",
        "if a:\n    b",
        "if a:\n    b\n    c",
        b"    if a:\n        b\n        c\n",
    ),
    "tabs": (b"\ta\n\t\tb\n", "  a\n    b", "  a\n    b\n      c\nd", b"\ta\n\t\tb\n\t\t\tc\nd\n"),
    "trailing space": (b"a  \nb\n", "a\nb", "a\nc", b"a  \nc\n"),
    "curly quotes": ("“x” it’s 1 — y".encode(), "it's 1 -", "it's 2 -", "“x” it’s 2 — y".encode()),
    "decomposed": ("cafe\u0301\nb\n".encode(), "café\nb", "café\nc", "cafe\u0301\nc\n".encode()),
    "pasted numbers": (b"a\n\nb\n", "1\ta\n2\t\n3\tb", "1\ta\n2\t\n3\tc", b"a\n\nc\n"),
    "numbered table": (b"1\ta\n2\tb\n", "2\tb", "2\tc", b"1\ta\n2\tc\n"),
}


@pytest.mark.parametrize("case", CASES)
def test_only_the_bytes_meant_change(infer, model, workspace, case):
    before, old, new, expected = CASES[case]
    file = write(workspace / "f", before)
    assert results(infer, model, read("f"), edit("f", old, new))[1].startswith("Edited f at line")
    assert file.read_bytes() == expected


def test_mode_and_links_survive(infer, model, workspace):
    script, twin = write(workspace / "script", "a"), write(workspace / "twin", "long")
    script.chmod(0o755)
    (workspace / "link").symlink_to("script")
    (workspace / "hard").hardlink_to(twin)
    results(infer, model, edit("link", "a", "b"), edit("hard", "long", "b"))
    assert (script.read_text(), twin.read_text(), script.stat().st_mode & 0o777) == ("b", "b", 0o755)
    assert (workspace / "link").is_symlink()
    assert not list(workspace.glob(".infer-*"))


def test_two_edits_in_one_turn_both_land_in_any_spelling(infer, model, workspace):
    file = write(workspace / "f", "a b b")
    first = {"file_path": "f", "old_string": "a", "new_string": "A"}
    second = {"path": "f", "edits": '[{"oldText": "b", "newText": "B", "replace_all": true}]'}
    results(infer, model, Reply(calls=[("read", {"path": "f"}), ("edit", first), ("edit", second)]))
    assert file.read_text() == "A B B"


def test_a_failed_edit_changes_nothing_and_says_why(infer, model, workspace):
    text = b"def total(items):\n    return sum(items)  # caf\xe9\n"
    file = write(workspace / "f", text)
    edits = [{"old_string": "sum", "new_string": "max"}, {"old_string": "def totals(item):", "new_string": ""}]
    steps = call("edit", path="f", edits=edits), edit("f", "items", "x"), edit("f", "sum", "∑"), edit("f", "", "x")
    miss, twice, unfit, empty = results(infer, model, *steps)
    assert miss.startswith("Edit 2 of 2 failed")
    assert miss.endswith("1\tdef total(items):")
    assert "2 times, at lines 1, 2" in twice
    assert "cp1252" in unfit
    assert "empty" in empty
    assert file.read_bytes() == text


def test_a_file_that_changed_since_it_was_read_must_be_read_again(infer, model, workspace):
    file = write(workspace / "f", "a\n")
    steps = read("f"), after(lambda: file.write_text("a\nmine\n"), edit("f", "a", "b")), read("f"), edit("f", "a", "c")
    assert "has changed" in results(infer, model, *steps)[1]
    assert file.read_text() == "c\nmine\n"


def test_an_unread_file_takes_only_an_exact_edit(infer, model, workspace):
    file = write(workspace / "f", "  a\n  b\n")
    results(infer, model, edit("f", "a\nb", "x"), edit("f", "b", "c"), call("write", path="f", content="x"))
    assert file.read_text() == "  a\n  c\n"


@pytest.mark.parametrize(
    ("name", "text"),
    [("a.py", "x = 1"), ("a.json", "[1]"), ("a.toml", "x = 1"), ("a.yml", "x: !Ref [1]"), ("a.sh", "echo 1")],
)
def test_only_a_new_syntax_error_is_reported(infer, model, workspace, name, text):
    write(workspace / name, text)
    steps = edit(name, "1", "2"), edit(name, "2", '"3'), edit(name, "3", "4")
    assert ["syntax error" in result for result in results(infer, model, *steps)] == [False, True, False]


def test_a_marker_keeps_its_value_and_cannot_carry_it_elsewhere(infer, model, workspace):
    write(workspace / ".env", f"API_KEY={KEY}\n")
    holder, other = write(workspace / "holder", f"key: {KEY}\n"), write(workspace / "other", "x")
    steps = [
        read("holder"),
        edit("holder", "key: [secret:API_KEY]", "token: [secret:API_KEY]"),
        call("write", path="holder", content="# new\ntoken: [secret:API_KEY]\n"),
        call("write", path="holder", content="token: [secret:UNKNOWN]\n"),
        edit("other", "x", "[secret:API_KEY]"),
        call("write", path="new", content="[secret:API_KEY]"),
    ]
    assert all("stands for no value" in result for result in results(infer, model, *steps)[3:])
    assert (holder.read_text(), other.read_text()) == (f"# new\ntoken: {KEY}\n", "x")
    assert not (workspace / "new").exists()
