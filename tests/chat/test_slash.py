"""The slash commands that every chat shares, through the line chat."""

import re

from support.command import wait_until
from support.model import bash


def chat(infer, *lines, status=0):
    return infer("repl", stdin="".join(f"{line}\n" for line in lines), status=status)


def test_commands_stay_away_from_the_model_and_paths_do_not(infer, model):
    done = chat(
        infer, "/help", "/help squash", "/tools", "/modle", "/etc/hosts is what?", "/quit", "never read", status=1
    )
    assert "/compact [FOCUS]" in done.stdout
    assert "bash" in done.stdout
    assert "Did you mean /mode" in done.stderr
    assert [seen.messages[-1]["content"] for seen in model.requests] == ["/etc/hosts is what?"]


def test_the_model_changes_for_good_or_for_one_prompt(infer, model):
    done = chat(infer, "/model second", "a", "/model third b", "c", "/model", "/models", "/cost")
    assert [seen.body["model"] for seen in model.requests] == ["second", "third", "second"]
    assert done.stdout.count("Model: second") == 2
    assert "third: " in done.stdout


def test_a_model_that_cannot_be_opened_changes_nothing(infer, model):
    infer.without_model()
    infer.configure({"models": {"mine": {"base_url": model.url}}})
    done = chat(infer, "/model openai/gpt-5", "/model", "/config agent.model", status=1)
    assert ("OPENAI_API_KEY" in done.stderr, done.stdout) == (True, 'Model: mine\nagent.model = ""\n')


def test_the_system_prompt_is_shown_and_replaced(infer, model):
    done = chat(infer, "a", "/system Speak like a pirate.", "/system", "b")
    assert "Speak like a pirate." in done.stdout
    assert [seen.messages[0]["content"].startswith("Speak") for seen in model.requests] == [False, True]


def test_a_setting_lasts_for_the_chat_and_secrets_are_masked(infer, model, home):
    done = chat(infer, "/config set tools.bash.enabled false", "/config", "hi")
    assert "bash" not in model.requests[0].tool_names
    assert "tools.bash.enabled = false" in done.stdout
    assert "key-for-the-tests" not in done.stdout
    assert not (home / ".infer/config.yaml").exists()


def test_hitl_switches_between_standard_and_auto(infer):
    modes = [
        line.split()[-1] for line in chat(infer, "/hitl", "/hitl off", "/mode plan", "/hitl on").stdout.splitlines()
    ]
    assert modes == ["standard", "auto", "plan", "standard"]


def test_compress_works_under_the_threshold(infer, model):
    model.play("long " * 400, "long " * 400, "The summary.")
    done = chat(infer, "first", "second", "/compress", "/context")
    assert "tokens" in done.stdout.splitlines()[-1]
    assert model.requests[-1].tool_names == []


def test_a_line_typed_in_mid_run_arrives_at_the_next_step(infer, model, workspace):
    model.play(bash("touch started; until [ -e go ]; do sleep 0.01; done"), "Steered.")
    terminal = infer.on_terminal("--mode", "auto", "repl", "work")
    wait_until((workspace / "started").exists)
    terminal.sendline("use tabs instead")
    terminal.expect("use tabs instead")
    (workspace / "go").touch()
    terminal.expect("Steered.")
    terminal.close()
    assert [message["role"] for message in model.requests[1].messages[-2:]] == ["tool", "user"]
    assert model.requests[1].messages[-1]["content"] == "use tabs instead"


def test_a_command_may_be_cut_short_while_no_other_begins_so(infer, model):
    done = chat(infer, "/sys Be a pirate.", "/comp", "/co", "ahoy", status=1)
    assert "nothing to compact" in done.stdout
    assert "There is no command /co." in done.stderr
    assert model.requests[0].messages[0]["content"].startswith("Be a pirate.")


def test_an_entry_is_chosen_by_its_provider_and_model_too(infer, model):
    infer.without_model()
    entry = {"provider": "openai-compatible", "base_url": model.url}
    infer.configure({"models": {"a": entry | {"model": "one"}, "b": entry | {"model": "two", "api_key": "key-of-b"}}})
    assert "Model: b" in chat(infer, "/model openai-compatible/two", "hello").stdout
    assert (model.requests[0].body["model"], model.requests[0].headers["Authorization"]) == ("two", "Bearer key-of-b")


def test_info_says_what_knowledge_skills_and_servers_are_loaded(infer):
    infer.configure("word " * 400, "kb/docker.md")
    infer.configure("Tag it.", "skills/release.md")
    infer.configure({"on": {"command": "true"}, "off": {"command": "true", "disabled": True}}, "mcp.json")
    before, after = chat(infer, "/info", "/kb load docker", "/skills load release", "/info").stdout.split("Version")[1:]
    assert "Knowledge" not in before
    assert re.search(r"Knowledge +docker: about \d{3} tokens.*\nSkills +release: 7 characters", after)
    assert "MCP servers   on\n" in after
    least, most = (int(re.search(r"Preamble +about ([\d,]+)", text)[1].replace(",", "")) for text in (before, after))
    assert most - least > 300
