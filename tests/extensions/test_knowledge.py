import pytest

from support.command import write


@pytest.fixture(autouse=True)
def bases(home):
    write(home / ".infer/kb/docker", "DOCKER " * 100)
    write(home / ".infer/kb/git.md", "\ufeffGIT\r\n")


def systems(model):
    return [request.messages[0]["content"] for request in model.requests if request.tool_names]


def test_the_flag_adds_to_those_that_always_load(infer, model):
    infer.configure({"knowledge_base": {"auto_load": ["docker", "gone"]}})
    assert "no knowledge base gone" in infer("--kb", "git", "go").stderr
    assert "DOCKER" in systems(model)[0]
    assert systems(model)[0].endswith("\nGIT\n</knowledge_base>")


def test_a_wrong_name_stops_the_run(infer, model):
    assert "docker, git.md" in infer("--kb", "dokcer", "go", status=2).stderr
    assert not model.requests


def test_a_chat_loads_counts_and_unloads(infer, model):
    lines = "one\n/kb load docker git\n/kb\ntwo\n/kb unload git.md\nthree\n/kb unload --all\nfour\n"
    assert "Loaded: 2, with 201 tokens" in infer("repl", stdin=lines).stdout
    seen = [[word for word in ("DOCKER", "GIT") if word in system] for system in systems(model)]
    assert seen == [[], ["DOCKER", "GIT"], ["DOCKER"], []]
