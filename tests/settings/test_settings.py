import json
import subprocess
import sys

import pytest

from infer.core.errors import InferError, UsageError
from infer.host.settings import keys, values
from infer.host.settings.load import load, reload
from infer.host.settings.schema import SCHEMA
from infer.host.settings.schema.setting import Setting
from infer.host.settings.trust import trust
from infer.host.users import current_user
from support.command import write


@pytest.fixture
def settings_from(home, workspace):
    def make(config=None, flags=None, **env):
        if config is not None:
            write(home / ".infer/config.yaml", config)
        return load(workspace, {"HOME": str(home), **env}, flags or {})

    return make


def test_each_source_beats_those_before_it(settings_from, home, workspace):
    write(home / ".config/infer/profiles/work.json", '{"model": "profile"}')
    write(home / ".config/infer/config.json", '{"profile": "work"}')
    seen = [settings_from()]
    for path, text in [
        (home / ".config/infer/config.json", '{"profile": "work", "model": "json"}'),
        (home / ".infer/config.yaml", "agent: {model: user}"),
        (home / ".infer/agent.yaml", "model: section"),
        (workspace / ".infer.json", '{"model": "plain"}'),
        (workspace / ".infer/config.yaml", "agent.model: project"),
    ]:
        write(path, text)
        trust(settings_from())
        seen.append(settings_from())
    write(workspace / "other.yaml", "model: named")
    seen.append(settings_from(INFER_CONFIG="other.yaml"))
    seen.append(settings_from(INFER_CONFIG="other.yaml", INFER_MODEL="variable"))
    seen.append(settings_from(flags={"agent.model": "flag", "config": "other.yaml"}, INFER_MODEL="variable"))
    expected = ["profile", "json", "user", "section", "plain", "project", "named", "variable", "flag"]
    assert [each["agent.model"] for each in seen] == expected
    assert [each.strength("agent.model") for each in seen] == list(range(1, 10))
    assert (seen[-1].strength("url"), seen[-1].source("agent.model")) == (0, "a flag")


def test_a_section_comes_with_its_defaults_and_names_may_have_dots(settings_from):
    settings = settings_from("models:\n  openai/gpt-4.1: {temperature: 1}", INFER_MODELS_OPENAI_GPT_4_1_MAX_TOKENS="9")
    entry = settings["models.openai/gpt-4.1"]
    assert settings["models"] == {"openai/gpt-4.1": entry}
    assert (entry["temperature"], entry["max_tokens"], entry["headers"]) == (1.0, 9, {})
    assert settings["models.openai/gpt-4.1.max_tokens"] == 9


def test_variables_take_the_kind_of_their_setting(settings_from):
    settings = settings_from(
        INFER_SANDBOX_ALLOW="gh *, npm *",
        INFER_TOOLS_BASH_ENABLED="off",
        INFER_MODEL="alias",
        INFER_AGENT_MODEL="proper",
        INFER_AGENT_MAX_TURNS="",
        INFER_MODELS_NEW_ONE_API_KEY="k",
    )
    assert settings["sandbox.allow"] == ["gh *", "npm *"]
    assert (settings["tools.bash.enabled"], settings["agent.model"]) == (False, "proper")
    assert (settings["agent.max_turns"], settings["models.new_one.api_key"]) == (None, "k")


def test_a_list_flag_adds_to_the_configured_list(settings_from):
    assert settings_from("sandbox: {allow: [a]}", {"sandbox.allow": ["b,c"]})["sandbox.allow"] == ["a", "b,c"]


def test_a_blank_in_a_generated_file_hides_nothing(settings_from, workspace):
    write(workspace / ".infer/config.yaml", 'agent: {model: ""}\ngateway: {api_key: ""}')
    trust(settings_from("model: mine\ngateway.api_key: key"))
    assert (settings_from()["model"], settings_from()["gateway.api_key"]) == ("mine", "key")


def test_values_expand_variables(settings_from):
    config = 'url: ${A}/${B:-v1}/$${C}\nagent.max_turns: ${N:-7}\napi_key: ${NONE}\nmodel: "${GONE}"'
    settings = settings_from(config, A="http://a")
    assert (settings["url"], settings["agent.max_turns"], settings["api_key"]) == ("http://a/v1/${C}", 7, "")
    assert ["${GONE}" in notice for notice in settings.notices] == [True]


@pytest.mark.parametrize(("theirs", "ours"), [("WebFetch", "web_fetch"), ("MultiEdit", "edit"), ("Git__Log",) * 2])
def test_tools_may_go_by_inference_gateways_names(theirs, ours):
    assert keys.below(("prompts", "tools"), theirs)[-1] == ours


def test_unknown_keys_cost_one_line_a_file(settings_from):
    many = "".join(f"never{n}: {{a: 1}}\n" for n in range(40))
    settings = settings_from("agent: {modell: x}\ntools: {Bash: {enabled: false}}\n" + many)
    (notice,) = settings.notices
    assert "agent.modell (nearest: agent.model)" in notice
    assert notice.endswith("and 38 more.")
    assert settings["tools.bash.enabled"] is False


@pytest.mark.parametrize(
    ("config", "cause"),
    [
        ("agent: {max_turns: many}", "agent.max_turns must be a whole number"),
        ("agent: {max_turns: -1}", "agent.max_turns must be a whole number"),
        ("api_key: [hunter2]", "api_key must be text"),
        ("api_key: hunter2\napi_key: hunter2", "line 2: not valid YAML"),
        ("a: 1\n\tb: 2", "line 2: not valid YAML"),
        ("- a", "must hold keys"),
        ("model: a".encode("utf-16"), "not UTF-8"),
    ],
)
def test_a_bad_file_stops_the_first_read_and_names_the_cause(settings_from, config, cause):
    settings = settings_from(config)
    with pytest.raises(InferError, match=cause) as raised:
        settings["sandbox.enabled"]
    assert "hunter2" not in str(raised.value)


def test_bad_flags_and_variables_are_wrong_usage(settings_from):
    with pytest.raises(UsageError, match="whole number"):
        settings_from(flags={"agent.max_turns": "x"})
    with pytest.raises(UsageError, match="INFER_SANDBOX_ENABLED must be true or false"):
        settings_from(INFER_SANDBOX_ENABLED="maybe")["url"]
    with pytest.raises(UsageError, match="no settings file"):
        settings_from(flags={"config": "nowhere.yaml"})["url"]


def test_files_saved_on_windows_are_read(settings_from, home, workspace):
    write(home / ".config/infer/config.json", '\ufeff{\r\n"url": "u"}\r\n')
    write(workspace / ".env", '\ufeffA_API_KEY="k"\r\nexport B_API_KEY=j # note\r\n')
    settings = settings_from("\ufeffmodel: m\r\n")
    assert (settings["url"], settings["agent.model"]) == ("u", "m")
    assert (settings.variable("A_API_KEY"), settings.variable("B_API_KEY")) == ("k", "j")


def test_paths_start_at_home_or_the_workspace(settings_from, home, workspace):
    assert settings_from().path("storage.jsonl.path") == home / ".infer/conversations"
    assert settings_from("storage.jsonl.path: logs").path("storage.jsonl.path") == workspace / "logs"


def test_a_copy_has_overrides_of_its_own(settings_from):
    parent = settings_from()
    parent.override("url", "u")
    child = parent.copy()
    child.override("agent.max_turns", "3")
    assert (child["url"], child["agent.max_turns"], parent["agent.max_turns"]) == ("u", 3, None)


def test_secrets_include_those_that_are_overridden(settings_from):
    settings = settings_from("api_key: old\nmodels: {a: {headers: {X: header}}}", INFER_API_KEY="new")
    assert settings.secrets() == {"old", "new", "header"}


def test_a_list_may_hold_records():
    fields = (Setting("wait", int, 30, ""), Setting("token", str, "", "", secret=True))
    row = Setting("hooks", list, [], "", fields=fields)
    hooks = values.convert(row, [{"token": "t"}, {"wait": "5"}])
    assert hooks == [{"wait": 30, "token": "t"}, {"wait": 5, "token": ""}]
    assert (list(values.secrets_in(row, hooks)), values.mask(row, hooks)[0]["token"]) == (["t"], values.MASK)
    with pytest.raises(ValueError, match="record whose wait must be"):
        values.convert(row, [{"wait": "x"}])


def test_a_second_start_parses_nothing_and_an_edit_is_seen(settings_from, home, workspace):
    write(workspace / ".env", "A_KEY=a")
    write(workspace / ".infer/config.yaml", "api_key: ${A_KEY}\nunknown: 1")
    trust(settings_from("model: one"))
    program = (
        "import sys, pathlib; from infer.host.settings.load import load\n"
        "settings = load(pathlib.Path.cwd(), {'HOME': sys.argv[1]})\n"
        "print(settings['model'], settings['api_key'], *{'ruamel', 'dotenv', 'difflib', 'hashlib'} & set(sys.modules))"
    )
    runs = [subprocess.check_output([sys.executable, "-c", program, home], cwd=workspace, text=True) for _ in "12"]
    assert runs[1] == "one a\n"
    assert settings_from("model: two")["model"] == "two"
    assert {path.stat().st_mode & 0o777 for path in (home / ".infer/cache").iterdir()} == {0o600}


def test_a_home_that_is_missing_or_cannot_hold_a_cache_works(settings_from, home, workspace):
    write(workspace / ".infer/prompts.yaml", "agent: {system_prompt: hi}")
    assert load(workspace, {"HOME": str(home / "gone")})["agent.system_prompt"] == "hi"
    assert not (home / "gone").exists()
    write(home / ".infer/cache", "a file in the way")
    assert reload(settings_from("model: m"))["model"] == "m"


def test_a_single_user_needs_no_flag_and_among_several_none_is_assumed(settings_from, home):
    assert current_user(settings_from()).name == ""
    write(home / ".infer/users.yaml", "ann: {timezone: Europe/Prague, imap: {password: '${P}'}}")
    user = current_user(settings_from(P="p"))
    assert (user.name, user.timezone, user.details["imap"]) == ("ann", "Europe/Prague", {"password": "p"})
    write(home / ".infer/users.yaml", "ann:\nbo:")
    assert [current_user(settings_from(INFER_USER=name)).name for name in ("", "bo")] == ["", "bo"]
    with pytest.raises(UsageError, match="ann, bo"):
        current_user(settings_from(INFER_USER="cy"))
    write(home / ".infer/users.yaml", "ann: {timezone: Mars/Base}")
    with pytest.raises(InferError, match="unknown timezone"):
        current_user(settings_from())


def test_every_default_suits_its_kind_and_every_variable_names_one_setting():
    for row in SCHEMA.values():
        assert row.default is None or values.convert(row, json.loads(json.dumps(row.default))) == row.default, row.key
        assert not keys.is_section(tuple(row.key.split("."))), row.key
    assert len(set(map(keys.variable_name, keys.SPELLINGS))) == len(keys.SPELLINGS)
