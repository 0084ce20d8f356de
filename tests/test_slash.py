"""The slash commands that every chat shares, through the line chat."""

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
