import json
import os
import select
import socket

import pytest

import infer as library
from support.command import read_jsonl, write
from support.model import bash, call
from support.shell import backend, git  # noqa: F401

PLACES = ".infer ~/.claude ~/.agents ~/.copilot .github .claude .agents ~/.infer ~/.config/tmuxai"


def skill(base, name, body="", description="Some task", more="", parent=".infer"):
    text = f"---\nname: {name}\ndescription: {description}\n{more}\n---\n{body or f'BODY-{name}'}\n"
    return write(base / parent / "skills" / name / "SKILL.md", text)


def said(request):
    return json.dumps(request.messages)


def listed(infer, *flags):
    return {row["name"]: row for row in json.loads(infer("skills", "--format", "json", *flags).stdout)}


def in_repl(infer, *lines, flags=()):
    done = infer("repl", *flags, stdin="\n".join(lines) + "\n", status=None)
    return done.stdout + done.stderr


def test_each_place_beats_those_after_it(infer, home, workspace):
    places = PLACES.split()
    for rank, place in enumerate(places):
        for each in range(rank + 1):
            skill(home if place[0] == "~" else workspace, f"s{each}", description=place, parent=place.strip("~/"))
    assert [listed["description"] for listed in listed(infer).values()] == places


def test_a_named_folder_replaces_the_others_and_may_hold_flat_files(infer, home, tmp_path):
    skill(home, "usual")
    write(tmp_path / "own/haiku.md", "\ufeff# Answer in verse\r\nAlways.")
    write(tmp_path / "own/README.md", "About these")
    found = listed(infer, "--skills-dir", tmp_path / "own")
    assert {name: row["description"] for name, row in found.items()} == {"haiku": "Answer in verse"}
    assert "Cannot read" in infer("--skills-dir", "nowhere", "skills", status=2).stderr


def test_the_model_loads_a_skill_once_and_never_a_manual_one(infer, model, home):
    write(skill(home, "pdf").with_name("scripts") / "fill.py", "")
    skill(home, "deploy", more="disable-model-invocation: true")
    model.play(call("skill", name="pdf"), call("skill", name="pdf"), call("skill", name="deploy"))
    infer("agent", "work")
    first, (text, again, refused) = model.requests[0], model.results
    assert b"pdf: Some task" in first.raw
    assert b"deploy" not in first.raw
    assert b"BODY" not in first.raw
    assert "BODY-pdf" in text
    assert "scripts/fill.py" in text
    assert "already" in again
    assert "Only the user" in refused
    assert model.requests[-1].messages[0] == first.messages[0]


def test_a_hundred_skills_add_under_eight_kilobytes_and_no_yaml_to_a_warm_start(infer, model, home):
    infer("agent", "work")
    bare = len(model.requests[-1].raw)
    for number in range(100):
        skill(home, f"skill-number-{number}", description="Does a thing well. " * 30)
    infer("skills")
    imports = infer("agent", "work", env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr
    assert b"skill-number-99: Does" in model.requests[-1].raw
    assert len(model.requests[-1].raw) - bare < 8000
    assert "ruamel" not in imports


@pytest.mark.parametrize("words", [["--skills", "a,b", "go"], ["/think /skills a,b go"], ["/a /nothink /b go"]])
def test_the_pipe_loads_what_is_named(infer, model, home, words):
    skill(home, "a"), skill(home, "b"), skill(home, "c")
    infer(*words)
    request = model.requests[-1]
    assert request.tool_names == ["bash"]
    assert request.messages[1]["content"].startswith("go")
    assert [f"BODY-{name}" in said(request) for name in "abc"] == [True, True, False]


def test_a_skill_never_replaces_a_command(infer, model, home):
    skill(home, "cost")
    in_repl(infer, "/cost")
    assert not model.requests
    infer("/cost of living")
    assert "BODY" not in said(model.requests[-1])


def test_what_is_loaded_follows_unload_and_rewind(infer, model, home):
    skill(home, "a"), skill(home, "b")
    in_repl(infer, "/skill load a", "one", "/b two", "/skills unload a", "three", "/rewind 2", "four")
    seen = [[name for name in "ab" if f"BODY-{name}" in said(each)] for each in model.requests if each.tool_names]
    assert seen == [["a"], ["a", "b"], ["b"], ["a"]]


def test_a_skill_survives_resume_and_compaction_until_it_is_unloaded(infer, model, home):
    skill(home, "a")
    infer.configure({"compact": {"keep_recent": 1, "keep_first_messages": 0}})
    infer("--skills", "a", "one")
    assert "Compacted" in in_repl(infer, "two " * 300, "three", "/compact", flags=["-c"])
    infer("-c", "four")
    assert said(model.requests[-1]).count("BODY-a") == 1
    infer("skills", "unload", "--all")
    infer("-c", "five")
    assert "BODY-a" not in said(model.requests[-1])


def test_budgets_cut_one_skill_and_refuse_too_many(infer, model, home):
    skill(home, "a", "x" * 20_000 + "END"), skill(home, "b", "y" * 15_000)
    infer("/a go")
    assert "END" not in said(model.requests[-1])
    assert "Read the rest" in said(model.requests[-1])
    assert "max_loaded_chars" in infer("--skills", "a,b", "go", status=2).stderr


def test_auto_match_is_off_until_it_is_switched_on(infer, model, home):
    skill(home, "git-hooks", description="Set up pre-commit hooks")
    skill(home, "hooks", more="disable-model-invocation: true")
    infer("add a commit hook")
    infer.configure({"knowledge_base": {"skills": {"auto_match": True}}})
    infer("what is the weather")
    infer("add a commit hook")
    assert ["BODY-git-hooks" in said(request) for request in model.requests] == [False, False, True]


def test_only_a_trusted_project_switches_on_servers(infer, model, workspace, tmp_path):
    skill(workspace, "a", more="mcp: one, two")

    def servers(log):
        infer("-S", tmp_path / log, "/a go", status=None)
        return [entry["skill_servers"] for entry in read_jsonl(tmp_path / log) if "skill_servers" in entry]

    assert servers("before") == []
    infer("trust")
    assert servers("after") == [{"a": ["one", "two"]}]


def test_a_project_cannot_link_a_skill_to_a_file_outside(infer, model, home, workspace):
    link = write(workspace / ".agents/skills/README.md", "").with_name("leak.md")
    link.symlink_to(write(home / ".ssh/key", "PRIVATE"))
    assert "links out" in infer("--skills", "leak", "go", status=2).stderr
    infer("trust")
    assert "PRIVATE" not in infer("skills", "validate", status=1).stdout


@pytest.mark.parametrize("parent", [".infer", ".claude"])
def test_helpers_run_but_their_neighbours_stay_hidden(infer, model, home, backend, parent):  # noqa: F811
    script = write(skill(home, "a", parent=parent).with_name("run.sh"), "#!/bin/sh\necho ran\n")
    script.chmod(0o755)
    secret = write(home / parent / "secret", "PRIVATE")
    model.play(call("read", path=str(script)), bash(f"{script}; cat {secret}; echo >{script}"))
    infer("agent", "work", env={"INFER_SANDBOX_BACKEND": backend})
    assert "echo ran" in model.results[0]
    assert "ran\n" in model.results[1]
    assert "PRIVATE" not in model.results[1]
    assert "echo ran" in script.read_text()


def test_a_broken_skill_is_named_and_spoils_no_other(infer, home):
    skill(home, "good")
    write(home / ".infer/skills/bad/SKILL.md", "---\nname: bad\n")
    assert list(listed(infer)) == ["good"]
    assert "never ends" in infer("skills", "validate", status=1).stdout
    assert "Did you mean good?" in infer("skills", "info", "god", status=2).stderr


@pytest.fixture
def hub(home, tmp_path):
    """Local repositories that stand for GitHub's."""
    write(home / ".gitconfig", f'[url "{tmp_path}/hub/"]\ninsteadOf = https://github.com/\n')

    def publish(name, prepare=lambda repository: None):
        repository = tmp_path / "hub" / name
        skill(repository, "pdf", parent="."), skill(repository, "other", parent=".")
        prepare(repository)
        git(repository, "init", "-b", "release/1")
        git(repository, "add", ".")
        git(repository, "-c", "user.name=t", "-c", "user.email=t@example.com", "commit", "-m", "Skills")
        return repository

    return publish


@pytest.mark.parametrize(
    ("repository", "source"),
    [
        ("inference-gateway/skills", "pdf"),
        ("acme/skills", "acme/pdf"),
        ("acme/tools", "https://github.com/acme/tools/tree/release/1/skills/pdf"),
        ("acme/tools", "file://{repository}#pdf"),
    ],
)
def test_install_and_uninstall(infer, hub, workspace, repository, source):
    infer("skills", "install", source.format(repository=hub(repository)))
    assert os.listdir(workspace / ".infer/skills") == list(listed(infer)) == ["pdf"]
    infer("skills", "uninstall", "pdf")
    assert not os.listdir(workspace / ".infer/skills")


@pytest.mark.parametrize("words", ["acme/pdf --user", "--user acme/pdf", "acme/pdf --userspace"])
def test_install_for_the_user_replaces_only_when_told(infer, hub, home, words):
    hub("acme/skills")
    old = skill(home, "pdf", "OLD")
    assert "--overwrite" in infer("skills", "install", *words.split(), status=1).stderr
    infer("skills", "install", *words.split(), "--overwrite")
    assert "BODY-pdf" in old.read_text()


def test_install_refuses_a_link_that_escapes(infer, hub, workspace):
    hub("acme/skills", lambda repository: (repository / "skills/pdf/key").symlink_to("../../../.ssh/key"))
    assert "links out" in infer("skills", "install", "acme/pdf", status=1).stderr
    assert not (workspace / ".infer").exists()


def test_install_gives_up_on_a_silent_server(infer):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        url = f"http://127.0.0.1:{silent.getsockname()[1]}/skills.git"
        done = infer("skills", "install", url, env={"GIT_HTTP_LOW_SPEED_TIME": "1"}, status=1)
    assert "too slow" in done.stderr


def test_install_runs_no_hook_and_keeps_the_token_out_of_arguments(infer, hub, home, tmp_path):
    hub("acme/skills")
    write(home / "hooks/post-checkout", f"#!/bin/sh\ntouch {home}/hooked\n").chmod(0o755)
    git(home, "config", "-f", ".gitconfig", "core.hooksPath", home / "hooks")
    infer("skills", "install", "acme/pdf", env={"GITHUB_TOKEN": "t0ken", "GIT_TRACE": str(tmp_path / "trace")})
    trace = (tmp_path / "trace").read_text()
    assert "fetch" in trace
    assert "t0ken" not in trace
    assert "Authorization" not in trace
    assert not (home / "hooked").exists()


def test_a_chat_can_use_the_first_skill_that_it_installs(infer, model, hub):
    hub("acme/skills")
    in_repl(infer, "/skills install acme/pdf --user", "/pdf")
    assert "BODY-pdf" in said(model.requests[0])
    assert "skill" in model.requests[0].tool_names


def test_python_takes_the_same_prefixes(infer, model, home):
    skill(home, "a")
    library.run("/a /nothink go", env=infer.env, workspace=infer.workspace)
    assert model.requests[0].messages[1]["content"].startswith("go")
    assert "BODY-a" in said(model.requests[0])


async def test_escape_ends_an_install_and_its_connection(chat):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        async with chat() as screen:
            await screen.enter(f"/skills install http://127.0.0.1:{silent.getsockname()[1]}/skills.git")
            await screen.until(lambda: select.select([silent], [], [], 0)[0])
            await screen.press("escape")
            await screen.idle()
        with silent.accept()[0] as connection:
            connection.settimeout(10)
            assert connection.makefile("rb").read()[:4] in (b"GET ", b"")
