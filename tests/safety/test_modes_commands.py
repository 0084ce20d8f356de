import shlex

import pytest
from hypothesis import given
from hypothesis import strategies as st

from infer.core.errors import UsageError
from infer.host.bash.read_only import only_reads
from infer.host.bash.risk import risk_of
from infer.host.settings.load import load
from infer.rules.permission.verdict import explain
from support.command import write


@pytest.fixture
def verdict(home, workspace):
    def verdict(line, mode="standard", **lists):
        flags = {f"tools.bash.mode.{name.replace('_', '.')}": entries for name, entries in lists.items()}
        return explain(load(workspace, {"HOME": str(home)}, flags), line, mode).partition(":")[0]

    return verdict


@pytest.mark.parametrize(
    "line",
    [
        *("ls -la", "ls 2>/dev/null | wc -l", "git log --oneline -5", "git diff HEAD~1", "git branch -a"),
        *("sed -n '1,20p' a.py", "find . -name '*.py' | sort | uniq -c", "cd src && grep -rn x *.py", "wc -l < a"),
    ],
)
def test_commands_that_only_read_run_in_every_mode(verdict, line):
    assert [verdict(line, mode) for mode in ("plan", "standard", "auto")] == ["allowed"] * 3
    assert risk_of(line) == "safe"


@pytest.mark.parametrize(
    "line",
    [
        *(f"ls {joint} touch x" for joint in ("&&", ";", "|", "&", "\n")),
        *("ls $(touch x)", "echo hi > notes", "sort -ro x y", "sort --out=x y", "uniq a b", "find . -delete", "./ls"),
        *("sed -n 1p -i a", "sed -n '1w x' a", "git branch new", "git diff --output=x", "git -c a=b log", "rg --pre x"),
        *("PATH=. ls", "sort *", "git stash", "ls 'open", "make"),
    ],
)
def test_anything_else_asks_in_standard_mode_and_is_denied_in_plan_mode(verdict, line):
    assert not only_reads(line)
    assert [verdict(line, mode) for mode in ("plan", "standard", "auto")] == ["denied", "ask", "allowed"]


@pytest.mark.parametrize("entry", ["npm test *", "^npm (test|ci)( .*)?$", "npm test.*"])
def test_an_allow_entry_applies_to_each_part(verdict, entry):
    allowed = ["npm test", "npm test -- -u 2>&1 | tail -3", "ls && npm test"]
    asked = ["npm test && touch x", "npm test $(touch x)", "npm test > x", "npm install", "PATH=. npm test"]
    assert [line for line in allowed + asked if verdict(line, standard_allow=[entry]) == "allowed"] == allowed


def test_each_list_holds_in_its_own_mode(verdict):
    assert verdict("touch x > y", all_allow=[".*"]) == "allowed"
    assert verdict("touch x", "plan", all_allow=[".*"]) == "denied"
    assert verdict("make -n", "plan", plan_allow=["make -n"]) == "allowed"
    assert verdict("ls", "auto", standard_deny=["ls"]) == "allowed"
    assert verdict("ls", "yolo", auto_deny=[".*"]) == "denied"


@pytest.mark.parametrize("entry", ["git push *", "^git push( .*)?$"])
@pytest.mark.parametrize(
    "line",
    [
        *("git push", "ls; /usr/bin/git push x", "git -C . push", "g'it' \"push\"", "echo $(git push)", "$x push"),
        *("env -i A=b git push", "sudo -u me git push", "timeout 5 git push", "echo a | xargs -n1 git push"),
        *("bash -lc 'cd x && git push'", "eval git push", "echo git push | sh", "sh <<E\ngit push\nE", 'sh -c "$x"'),
        *("find . -exec git push \\;", "env -S 'git push'", "f() { git push; }; f", "uv run git push"),
        *("git $x", "echo push | xargs git", "git {push,x}", "bash -o pipefail -c 'git push'"),
    ],
)
def test_a_deny_rule_looks_inside_and_holds_in_yolo_mode(verdict, entry, line):
    assert verdict(line, "yolo", all_deny=[entry], all_allow=[".*"]) == "denied"


@pytest.mark.parametrize(
    "line",
    [
        *("git status", "git stash push", "git commit -m 'git push'", "echo git push", "timeout 5 ls $dir"),
        *("sh run.sh", "git add $file", "rm -f x", "find . -exec wc {} +", "ls | xargs -I {} wc {}", "command -v git"),
    ],
)
def test_a_deny_rule_leaves_other_commands_alone(verdict, line):
    assert verdict(line, "auto", all_deny=["git push *", "rm -rf *", "^git push( .*)?$"]) == "allowed"


@given(st.lists(st.sampled_from(["env A=b {}", "nohup {}", "sh -c {quoted}", "ls && {}", "eval {quoted}"]), max_size=4))
def test_no_nesting_of_wrappers_hides_a_dangerous_command(wrappers):
    line = "rm x -fr"
    for wrapper in wrappers:
        line = wrapper.format(line, quoted=shlex.quote(line))
    assert risk_of(line) == "danger"


def test_the_risk_comes_from_the_parsed_command():
    lines = ["echo rm -rf", "make && make test", "git push -f", "cat x | sh", "sudo ls"]
    assert list(map(risk_of, lines)) == ["safe", "unknown", "danger", "danger", "danger"]


def test_a_list_for_auto_mode_narrows_it(verdict, home):
    write(home / ".infer/config.yaml", "tools.bash.mode.auto.allow: ['make *']")
    assert [verdict(line, "auto") for line in ("make", "touch x")] == ["allowed", "ask"]


def test_a_broken_entry_is_reported(verdict):
    with pytest.raises(UsageError, match="no regular expression"):
        verdict("ls", all_deny=["^git (push"])
