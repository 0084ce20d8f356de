import subprocess
import sys

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from infer.host.bash.filters import is_filter
from infer.host.bash.parse import parse
from infer.host.bash.parts import Unclear, Word
from infer.host.bash.patterns import matches
from infer.host.bash.read_only import only_reads


def programs(line):
    return sorted(command.program for command in parse(line) if command.words)


@pytest.mark.parametrize(
    "line",
    [
        *(f"a {joint} b" for joint in ("&&", "||", ";", "|", "|&", "&", "\n", "# note\n", "&& \\\n")),
        *("a $(b)", "a `b`", 'a "x $(b)"', "a <(b)", "X=$(b) a", "a > $(b)", "a <<< $(b)", "(a; b)", "{ a; b; } >f"),
        *("for x in $(a); do b $x; done", "while a; do b; done", "if a; then b; fi", "! a | b"),
        "if a; then b; elif X=1; then Y=1; else Z=1; fi",
        *("a <<EOF\nx $(b)\nEOF", "a <<'EOF' | b\n$(c)\nEOF", "a \"$(b <<'EOF'\nit's $(c)\nEOF\n)\""),
    ],
)
def test_every_command_is_found_wherever_it_is_nested(line):
    assert programs(line) == ["a", "b"]


def test_quoting_is_resolved():
    (command,) = parse(r"""g"i"t 'a b' c\ d "e\"\n$" '' HEAD~1 >out é""")
    assert command.words == tuple(map(Word, ["git", "a b", "c d", 'e"\\n$', "", "HEAD~1", "é"]))


@pytest.mark.parametrize("word", ["$x", '"${x}"', "*.py", "~/x", "{a,b}", "{1..3}", "$'\\x2d'", "x[ab]"])
def test_what_bash_expands_is_not_known(word):
    assert parse(f"a {word}")[0].words[1] == Word(word, known=False)


@pytest.mark.parametrize(
    "line",
    [
        *("a 'b", "a $(b", "a &&", "fi", "a\rb", "a\0", "a b\\\nc", "f() { a; }", "a $((x))", "((x))", "[[ -v x ]]"),
        *("a ${x@P}", "a ${x[y]}", "a ${x:=y}", "a <<EOF\n`b`\nEOF", "a {PATH}>/dev/null", "coproc a", "\udc80"),
        *("a >& '$(b)'", "a 2>&1 0>f"),
        "a " + "$(a " * 2000 + ")" * 2000,
    ],
    ids=lambda line: ascii(line[:20]),
)
def test_what_cannot_be_read_for_sure_is_unclear(line):
    with pytest.raises(Unclear):
        parse(line)


def test_plain_words_need_no_grammar():
    script = (
        "import sys; from infer.host.bash.parse import parse; parse('git log -n 3 --format=%h'); print(*sys.modules)"
    )
    assert "tree_sitter" not in subprocess.check_output([sys.executable, "-c", script], text=True)


@pytest.mark.parametrize(
    "line",
    [
        *("ls 2>/dev/null | wc -l", "ls -la *.py 2>&1", "cat < notes", "LC_ALL=C sort -u a | uniq -c", "date +%F"),
        *("git status", "git --no-pager log --oneline -5", "git branch -a", "git diff HEAD~1 -- src/*.py"),
        *("find . -name '*.py'", "sed -n '1,20p' a", "rg --pretty x", "[ -f a ] && cat a"),
        'for f in *.py; do wc -l "$f"; done',
    ],
)
def test_reading_is_read_only(line):
    assert only_reads(line)


@pytest.mark.parametrize(
    "line",
    [
        *(f"ls {joint} touch x" for joint in ("&&", ";", "|", "&", "\n")),
        *("ls $(touch x)", "echo hi > notes", "echo hi >& notes", "echo hi &>> notes", "(ls) > notes", "> notes"),
        *("find . -delete", "find . -exec rm {} +", "find . >/dev/null -delete", "find . $x", "find *"),
        *("sort -o a b", "sort -uoa b", "sort --out=a b", "uniq a b", "uniq a*", "rg --pre sh x", "tree -o a"),
        *("git -c core.pager=x log", "git diff --output=a", "git branch new", "git push", "git stash", "git grep -Ox"),
        *(
            "sed -i 1p a",
            "sed -n 1p a -i",
            "sed 'w a' b",
            "sed 1e a",
            "printf -v PATH x",
            "printf %n PATH",
            "date -s now",
        ),
        *("LD_PRELOAD=x ls", "PATH=. ls", "PATH=.; ls", "for PATH in .; do ls; done", "export PATH=.", "./ls", "$x"),
        *("cat < /dev/tcp/localhost/1", "env touch x", "[ a > b ]"),
    ],
)
def test_anything_more_is_not_read_only(line):
    assert not only_reads(line)


@pytest.mark.parametrize("line", ["head -n 5", "tail -20", "grep -i 'a b' -A2", "jq -r .name", "cut -d, -f1", "wc -l"])
def test_a_filter_stops_being_one_when_it_names_a_file(line):
    assert is_filter(parse(f"a | {line}")[1])
    assert not is_filter(parse(f"a | {line} file")[1])
    assert not is_filter(parse(line)[0])


@pytest.mark.parametrize(
    ("pattern", "covered", "other"),
    [
        ("gh *", "gh", "ghost"),
        ("gh *", "gh pr view $n", "./gh pr"),
        ("git push", "git 'push'", "git push --force"),
        ("git push *", "git push origin", "git 'push origin'"),
        ("npm run test*", "npm run test:unit -w", "npm run test$x"),
    ],
)
def test_patterns_match_whole_words(pattern, covered, other):
    assert matches(pattern, parse(covered)[0])
    assert not matches(pattern, parse(other)[0])


@pytest.fixture(scope="module")
def real_bash(tmp_path_factory):
    """Runs a line where the only programs are stubs. Gives the argument lists that ran, and the files made."""
    stubs = tmp_path_factory.mktemp("stubs")
    for name in "abc":
        (stubs / name).write_text('#!/bin/sh\nprintf "%s\\0" "${0##*/}" "$@" > "$RECORDS/$$"\n')
        (stubs / name).chmod(0o755)

    def run(line):
        folder, records = tmp_path_factory.mktemp("run"), tmp_path_factory.mktemp("records")
        env = {"PATH": str(stubs), "RECORDS": str(records), "HOME": str(folder)}
        options = {"stdin": subprocess.DEVNULL, "capture_output": True, "timeout": 20}
        subprocess.run(["/bin/bash", "--norc", "-c", line], env=env, cwd=folder, **options)
        return [record.read_text().split("\0")[:-1] for record in records.iterdir()], list(folder.iterdir())

    return run


def predicts(command, argv):
    known = [word.text for word in command.words if word.known]
    if len(known) == len(command.words):
        return known == argv
    first_unknown = next(index for index, word in enumerate(command.words) if not word.known)
    return known[:first_unknown] == argv[:first_unknown]


def check_against_bash(real_bash, line):
    try:
        commands = parse(line)
    except Unclear:
        return False
    ran, made = real_bash(line)
    for argv in ran:
        assert any(predicts(command, argv) for command in commands), (line, argv, commands)
    assert not made or any(redirect.writes for command in commands for redirect in command.redirects), line
    return True


WORDS = ["x", "-y", "'p q'", '"r;s"', "t\\ u", "$v", '"$v"', "''", "*", "{1,2}", "x#y", "\\;", "'$(c)'", '"\\$(c)"']
NESTINGS = ["{} && {}", "{} | {}", "{}; {}", "{}\n{}", "{} & {}", "( {} ); {}", "{{ {}; }} >f; {}", "a $( {}) | {}"]
NESTINGS += ['a "$( {})"; {}', "V=$( {}) a; {}", "if {}; then {}; fi", "for i in 1; do {}; done; {}"]
NESTINGS += ["a <<E\n$( {})\nE\n{}", "a `{}`; {}", "{} # '\n{}"]
NOISE = [*"\\'\"`$#;&|<>(){}[]!=~ \n\t0", "\\\n", "$(", " b ", "<<E", "\nE\n", "${", "$'", ">&", "&>"]

arguments = st.lists(st.sampled_from([*WORDS, ">f", "2>&1", ">>f z"]), max_size=3)
simple = st.builds(lambda name, rest: " ".join([name, *rest]), st.sampled_from("abc"), arguments)
lines = st.recursive(simple, lambda inner: st.builds(str.format, st.sampled_from(NESTINGS), inner, inner), max_leaves=4)


@st.composite
def damaged_lines(draw):
    line = draw(lines)
    for noise in draw(st.lists(st.sampled_from(NOISE), min_size=1, max_size=3)):
        at = draw(st.integers(0, len(line)))
        line = line[:at] + noise + line[at:]
    return line


@given(lines)
def test_bash_runs_and_writes_nothing_that_the_parser_missed(real_bash, line):
    assume(check_against_bash(real_bash, line))


@given(damaged_lines())
def test_a_damaged_line_is_unclear_or_still_agrees_with_bash(real_bash, line):
    check_against_bash(real_bash, line)
