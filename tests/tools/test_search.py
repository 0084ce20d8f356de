import json
import os

import pytest
from hypothesis import given
from hypothesis import strategies as st

from infer.app.profiles import CODING
from infer.app.without_model import open_without_model
from infer.core.errors import Cancelled
from infer.fronts.lines import Lines
from infer.host.settings.load import load
from infer.kits.search import globs
from infer.kits.search.ripgrep import Ripgrep
from support.command import write
from support.shell import git


@pytest.fixture
def use(infer):
    def execute(name, status=0, env=None, **arguments):
        return infer("tools", "execute", name, json.dumps(arguments), status=status, env=env).stdout.splitlines()

    return execute


@pytest.fixture
def project(workspace):
    files = {
        "a.py": "one\nNeedle\nneedle two\nlast\n",
        "src/b.py": "needle\r\n",
        "src/deep/c.ts": "needle\nneedle\n",
        ".github/ci.yml": "needle\n",
        "build/out.py": "needle\n",
        "skipped.py": "needle\n",
        ".gitignore": "build/\nskipped.py\n",
    }
    for age, (name, text) in enumerate(files.items()):
        os.utime(write(workspace / name, text), (1000 + age, 1000 + age))
    return workspace


@pytest.mark.parametrize("in_git", [False, True])
def test_grep_gives_lines_in_order_of_path_with_dotfiles_and_without_what_git_ignores(use, project, in_git):
    if in_git:
        git(project, "init")
        write(project / ".git/note", "needle\n")
    expected = [".github/ci.yml:1:needle", "src/b.py:1:needle", "src/deep/c.ts:1:needle", "src/deep/c.ts:2:needle"]
    assert use("grep", pattern="^needle$") == expected


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"glob": "*.py", "output_mode": "files_with_matches"}, ["a.py", "src/b.py"]),
        ({"glob": "src/**/*.{py,ts}", "output_mode": "count"}, ["src/b.py:1", "src/deep/c.ts:2"]),
        ({"path": "src", "glob": "!*.ts"}, ["src/b.py:1:needle"]),
        ({"type": "ts", "output_mode": "count"}, ["src/deep/c.ts:2"]),
        ({"path": "a.py", "ignore_case": True}, ["a.py:2:Needle", "a.py:3:needle two"]),
        ({"path": "a.py", "context": 1}, ["a.py-2-Needle", "a.py:3:needle two", "a.py-4-last"]),
        ({"path": "build"}, ["build/out.py:1:needle"]),
        ({"pattern": "two.last", "multiline": True}, ["a.py:3:needle two", "a.py:4:last"]),
        ({"pattern": "--version"}, ["No matches."]),
    ],
)
def test_grep_takes_options(use, project, options, expected):
    assert use("grep", **{"pattern": "needle"} | options) == expected


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"pattern": "f("}, "not a valid regex: unclosed group"),
        ({"pattern": "a\\nb"}, "Set multiline"),
        ({"type": "nonesuch"}, "Use glob"),
        ({"path": "missing"}, "no file or folder missing"),
        ({"glob": "*.{py"}, "braces"),
    ],
)
def test_grep_explains_bad_arguments_in_a_line(use, project, options, words):
    [line] = use("grep", status=1, **{"pattern": "x"} | options)
    assert words in line


def test_grep_says_when_it_cuts_matches_or_lines(use, workspace):
    write(workspace / "big.log", ("hit " + "x" * 5000 + "\n") * 50)
    *lines, remark = use("grep", pattern="hit", head_limit=3)
    assert [len(line) < 400 and line.endswith("[line cut]") for line in lines] == [True] * 3
    assert "Cut after 3 lines" in remark


def test_a_secret_is_masked_before_its_line_is_cut(use, workspace):
    write(workspace / ".env", "API_TOKEN=q7Zr81mXw04LpT55vNc2\n")
    write(workspace / "long.txt", "x" * 283 + " q7Zr81mXw04LpT55vNc2 and more\n")
    assert "q7Zr" not in "".join(use("grep", pattern="x|API"))


def test_odd_files_do_not_garble_the_output(use, workspace):
    write(workspace / "blob", b"needle\0\1")
    write(workspace / os.fsdecode(b"caf\xc3\xa9 1:2.txt"), b"needle \xe9\n")
    os.mkfifo(workspace / "pipe")
    assert use("grep", pattern="needle") == ["café 1:2.txt:1:needle \ufffd"]
    assert use("grep", pattern="needle", path="blob") == ["The file is binary, and it matches."]


def test_nothing_comes_from_credentials_protected_paths_or_links(infer, use, home, workspace):
    infer.configure({"tools": {"sandbox": {"protected_paths": ["*.pem"]}}})
    for path in (home / ".ssh/id", home / "key.pem", home / "notes", workspace / "a [1].pem"):
        write(path, "needle\n")
    (workspace / "link").symlink_to(home / ".ssh")
    assert use("grep", pattern="needle", path="~") == [f"{home}/notes:1:needle"]
    assert use("grep", pattern="needle") == ["No matches."]
    assert use("glob", pattern="~/**/{id,*.pem,notes}") == [f"{home}/notes"]
    assert not {"id", "key.pem", ".ssh/"} & set(" ".join(use("tree", path="~", show_hidden=True)).split())
    assert "closed" in use("grep", pattern="needle", path="link", status=1)[0]


def test_the_users_ripgrep_settings_do_not_apply(use, project, home):
    env = {"RIPGREP_CONFIG_PATH": str(write(home / "rgrc", "--invert-match\n"))}
    assert use("grep", pattern="last", env=env) == ["a.py:4:last"]


@pytest.mark.parametrize(
    ("pattern", "expected"),
    [
        ("*.py", ["src/b.py", "a.py"]),
        ("src/*", ["src/b.py"]),
        ("[ab].*", ["src/b.py", "a.py"]),
        ("**/*", [".gitignore", ".github/ci.yml", "src/deep/c.ts", "src/b.py", "a.py"]),
        ("*.rs", ["No files match."]),
    ],
)
def test_glob_lists_the_newest_first_without_what_git_ignores(use, project, pattern, expected):
    assert use("glob", pattern=pattern) == expected


def test_glob_says_when_it_cuts(use, workspace):
    for number in range(201):
        write(workspace / f"{number}.txt", "")
    assert "newest 200" in use("glob", pattern="*")[-1]


@given(st.text(st.characters(exclude_characters="\n"), min_size=1).filter(lambda name: "/" not in name))
def test_an_escaped_name_matches_itself(name):
    assert globs.compiled(globs.escaped(name)).fullmatch(f"folder/{name}")


def test_tree_shows_folders_with_their_sizes_down_to_a_depth(use, project):
    assert use("tree", max_depth=2) == ["./", "  a.py", "  src/ (2 files)", "    b.py", "    deep/ (1 file)"]
    everything = use("tree", max_depth=1, show_hidden=True, respect_gitignore=False)
    assert {"  .github/ (1 file)", "  build/ (1 file)"} < set(everything)


def test_tree_cuts_the_deepest_entries_first(use, project):
    *lines, remark = use("tree", max_files=2)
    assert lines == ["./", "  a.py", "  src/ (2 files)"]
    assert "3 entries" in remark


def test_a_search_stops_when_the_turn_is_cancelled(home, workspace):
    write(workspace / "big.log", "hit\n" * 200_000)
    with open_without_model(load(workspace, {"HOME": str(home)}, {}), CODING, Lines()) as agent:
        output = Ripgrep(agent.ctx, ".").run("hit")
        seen = [next(output)]
        agent.ctx.cancel.set()
        with pytest.raises(Cancelled):
            seen.extend(output)
    assert len(seen) < 200_000
