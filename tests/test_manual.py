"""The manual's examples run, its settings load and its links lead somewhere."""

import json
import re
import runpy
import shutil
import sys
import tomllib
from contextlib import suppress
from urllib.parse import unquote, urlsplit

import pytest

from infer.cli.arguments import UnknownFlag
from infer.cli.commands import COMMANDS, module_of
from infer.cli.help import help_for
from infer.cli.main import _find_command
from infer.core.errors import UsageError
from infer.host.settings.layers import checked
from infer.host.settings.load import load
from infer.kits.news.categories import read_categories
from support.command import need, write
from support.manual import PAGES, ROOT, infer_commands, statements
from support.offline import run_offline

ONLY_PARSED = {
    "installs something": r"\b(pipx?|npm|tool|skills) (un)?install",
    "takes the whole screen, or never ends": r"^infer( (chat|pair|daemon|acp)\b|$)",
    "needs the real local model": r"-m local\b",
    "needs an account": r"^(gh|copilot) |claude-code|github-copilot|--telegram|--user \w",
    "needs another server": r"infer mcp tools|copy jsonl postgres|schedules run",
    "needs a recording": r"\.(mp4|m4a)\b",
    "runs this project's tests or measurements": r"^(\S*/)?(pytest|python3?) (?!2>)",
}
ONLY_SHOWN = ("text", "markdown", "ini", "dockerfile", "lua")
READERS = {  # of the files that do not hold settings
    "agents.yaml": "infer agents list",
    "keybindings.yaml": "infer keybindings validate",
    "shortcuts": "echo /help | infer repl",
    "users.yaml": "infer tools list",
}

PNG = b"\x89PNG\r\n\x1a\n"
PROPS = {  # the files that the examples speak of
    **dict.fromkeys(("crash.log", "main.py", "auth.py", "notes.md", "src/parser.py"), "# TODO\n"),
    **dict.fromkeys(("before.png", "after.png", "invoice.png", "screenshot.png"), PNG),
    "invoice.schema.json": '{"total": 0}',
    "reviews.csv": "id,text\n7,Broke at once\n",
    ".infer/skills/pdf/SKILL.md": "---\ndescription: Read PDF files\n---\nUse pdftotext.\n",
}
SCENE = """
git init -q
git -c user.name=test -c user.email=test@example.com commit -q --allow-empty -m Begin
pytest() { echo "1 failed"; }
"""
ANSWERS = {
    "current date and time": '{"date": "2030-05-31"}',
    "with sizes": '[{"file": "main.py", "size": 7}]',
    "extract the totals": '{"total": 12}',
    "Rate this": '{"stars": 1}',
}


def every_block(*languages):
    return [block for page in PAGES.values() for block in page.blocks(*languages)]


def script_of(block):
    """A console block shows output too."""
    return "\n".join(re.findall(r"(?m)^\$ (.*)", block.text)) if block.language == "console" else block.text


def why_not_run(line):
    return next((reason for reason, pattern in ONLY_PARSED.items() if re.search(pattern, line)), "")


def runnable(page):
    return [line for block in page.blocks("sh") for line in statements(block.text) if not why_not_run(line)]


def save(block, home):
    return write(home / ".infer" / (block.file.rpartition(".infer/")[2] or "config.yaml"), block.text)


@pytest.fixture
def offline(infer):
    need(shutil.which("bwrap"), "bubblewrap is not installed")

    def run(*command):
        done = run_offline(infer, command, ANSWERS)
        assert done.returncode == 0, done.stdout + done.stderr
        assert not re.search("Traceback|unknown key", done.stderr), done.stderr
        return done

    return run


@pytest.mark.parametrize("page", list(filter(runnable, PAGES.values())), ids=lambda page: page.name)
def test_the_shell_examples_run_in_order(page, offline, home, workspace):
    for name, content in PROPS.items():
        write(workspace / name, content)
    for block in page.blocks("python"):
        if block.file.startswith("~/"):
            save(block, home)
    offline("bash", "-exo", "pipefail", "-c", "\n".join([SCENE, *runnable(page)]))


@pytest.mark.parametrize(
    "block",
    [each for each in every_block("python") if not each.file.startswith(("src/", "tests/"))],
    ids=lambda b: b.place,
)
def test_a_python_example_runs(block, offline):
    """Those that change the repository are left to test_contributing.py."""
    offline(sys.executable, "-c", block.text)


@pytest.mark.parametrize("block", every_block("yaml"), ids=lambda block: block.place)
def test_a_yaml_example_loads_as_the_file_that_it_names(block, infer, offline):
    path = save(block, infer.home)
    infer.env |= dict.fromkeys(re.findall(r"\$\{(\w+)", block.text), "a-made-up-value")
    settings = load(infer.workspace, infer.env)
    assert (settings.faults, settings.notices) == ([], [])
    if reader := READERS.get(path.name) or READERS.get(path.parent.name):
        assert re.sub(r"(?m)^infer repl .*\n", "", offline("bash", "-c", reader).stderr) == ""  # but for its greeting
    elif path.name == "news.yaml":
        assert read_categories(settings)
    else:
        assert any(layer.values for layer in settings.layers if layer.source == str(path))


def test_every_other_block_parses_or_is_only_shown():
    for block in every_block():
        if block.language == "json":
            assert all(json.loads(record) for record in re.split(r"\n(?=\{)", block.text)), block.place
        elif block.language == "toml":
            assert tomllib.loads(block.text), block.place
        else:
            assert block.language in ("sh", "console", "python", "yaml", *ONLY_SHOWN), block.place


def fault_in(argv):
    """A mistyped command or verb would pass for a prompt, so the manual quotes its prompts."""
    try:
        command, arguments = _find_command(argv)
        checked(arguments.overrides)
    except UsageError as error:
        return str(error)
    first = "".join(arguments.words[:1])
    if command and re.fullmatch("[a-z-]+", first) and first not in re.findall(r"[\w-]+", help_for(command)):
        return f"its help has no {first}"
    return "there is no such command" if not command and arguments.words[1:] else ""


def shell_lines():
    """`pytest -v` names each with the reason why it is not run, if it is not."""
    for block in every_block("sh", "console"):
        for line in statements(script_of(block)):
            reason = "shows its output" if block.language == "console" else why_not_run(line)
            yield pytest.param(line, id=f"{block.place} {reason or 'is run too'}")


@pytest.mark.parametrize("line", list(shell_lines()))
def test_the_parser_takes_a_line(line):
    assert [fault for argv in infer_commands(line) if (fault := fault_in(argv))] == [], line


def test_commands_in_the_text_have_only_flags_that_exist():
    unknown = []
    for page in PAGES.values():
        for argv in (span.split()[1:] for span in page.spans if span.startswith("infer ")):
            with suppress(UsageError):  # prose may leave a value out
                try:
                    _find_command([word.strip("[]") for word in argv])
                except UnknownFlag as error:
                    unknown.append((page.name, str(error)))
    assert unknown == []


def test_every_link_leads_to_a_file_and_a_heading():
    broken = []
    for page in PAGES.values():
        for link in (link for link in map(urlsplit, page.links) if not link.scheme):
            target = (page.path.parent / unquote(link.path)).resolve() if link.path else page.path
            if not target.exists() or (link.fragment and link.fragment not in PAGES[target].anchors):
                broken.append((page.name, link.geturl()))
    assert broken == []


def test_every_page_can_be_reached_from_the_readme():
    reached, waiting = set(), [ROOT / "README.md"]
    while waiting:
        if (path := waiting.pop()) in PAGES.keys() - reached:
            reached.add(path)
            waiting += [(path.parent / urlsplit(link).path).resolve() for link in PAGES[path].links]
    assert PAGES.keys() - reached == set()


@pytest.mark.parametrize("command", [name for name in COMMANDS if hasattr(module_of(name), "dispatch")] + ["mcp"])
def test_the_reference_has_every_verb_that_a_command_takes(infer, command):
    complaint = infer(command, "nonsense", status=2).stderr
    verbs = re.findall(r"[a-z_-]+", re.split("Usage:|Verbs:", complaint)[1].replace("(no verb)", ""))
    assert set(verbs) <= set(re.findall(r"[a-z_-]+", help_for(command)))


def test_the_generated_tables_are_current():
    outdated = runpy.run_path(str(ROOT / "scripts/reference.py"))["outdated"]
    assert [page.name for page, _ in outdated()] == [], "run: python scripts/reference.py"
