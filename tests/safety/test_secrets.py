import os
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from infer.core.context import User
from infer.host.secrets import Secrets, looks_secret
from infer.host.settings.load import load
from support.command import read_jsonl, write
from support.model import bash

VALUE = "correct-horse-42"
RANDOM = "q7Zp2LmX9vRt4KwB8nYc3HdF"
PEM = f"-----BEGIN PRIVATE KEY-----\n{RANDOM}\n{RANDOM[::-1]}\n-----END PRIVATE KEY-----"


def secrets_in(workspace):
    settings = load(workspace, {"HOME": str(workspace / "nobody")}, {})
    return Secrets(SimpleNamespace(user=User("", "", {}), workspace=workspace, settings=settings))


def sent(model):
    return b"".join(request.raw for request in model.requests).decode()


@pytest.mark.parametrize(
    ("content", "secret"),
    [
        (f"\ufeffAPI_KEY={VALUE}\r\nPORT=3000\r\n", VALUE),
        (f"export API_KEY = '{VALUE}'  # mine", VALUE),
        (f"apiKey={VALUE} # mine", VALUE),
        (f"# OLD_TOKEN={VALUE}", VALUE),
        (f'PASSWORD="{VALUE}\\"#x"', VALUE),
        (f'PASSWORD="{VALUE}', VALUE),
        (f"DATABASE_URL=postgres://me:{VALUE}@localhost:5432/app", VALUE),
        (f"FEED=https://localhost/feed?page=1&token={VALUE}", VALUE),
        (f"SENTRY_DSN=https://{RANDOM}@localhost/1", RANDOM),
        (f"SHOP={RANDOM}", RANDOM),
        (f'SIGNER="{PEM}"'.replace("\n", "\r\n"), RANDOM),
        (f'SIGNER="{PEM}"'.replace("\n", "\\n"), RANDOM),
    ],
)
def test_secrets_are_found_in_files_as_people_write_them(workspace, content, secret):
    write(workspace / ".env", content)
    secrets = secrets_in(workspace)
    assert secret not in secrets.mask(content)
    assert secret not in secrets.mask(f"it is {secrets.unmask(secrets.mask(content))}".replace("=", " "))
    assert secrets.unmask(secrets.mask(content)) == content


def test_a_file_saved_by_powershell_is_read(workspace):
    write(workspace / ".env", f"TOKEN={VALUE}\r\n".encode("utf-16"))
    assert secrets_in(workspace).mask(VALUE) == "[secret:TOKEN]"


def test_values_that_are_no_secrets_leave_text_alone(workspace):
    plain = "PORT=3000\nDEBUG=true\nNODE_ENV=development\nAPI_KEY=x\nOPENAI_API_KEY=ollama\nUSE_AUTH=false\n"
    plain += "KEY_FILE=/etc/ssl/app.pem\nMODEL=claude-haiku-4-5-20251001\nURL=http://localhost:3000/@me\n"
    write(workspace / ".env", plain + "DB_PASSWORD=postgres\n")
    write(workspace / ".env.example", "TOKEN=your-token-here")
    secrets = secrets_in(workspace)
    text = plain + "Start postgres and ollama, with your-token-here."
    assert secrets.mask(text) == text
    assert secrets.mask("DB_PASSWORD=postgres") == "DB_PASSWORD=[secret:DB_PASSWORD]"


def test_two_values_of_one_name_have_markers_of_their_own(workspace):
    write(workspace / ".env", f"TOKEN={VALUE}")
    write(workspace / ".env.local", f"TOKEN={VALUE}-local")
    assert secrets_in(workspace).mask(f"{VALUE} {VALUE}-local") == "[secret:TOKEN] [secret:TOKEN#2]"


def test_a_named_pipe_or_a_folder_called_env_is_passed_over(workspace):
    os.mkfifo(workspace / ".env")
    (workspace / "python.env").mkdir()
    assert secrets_in(workspace).mask("text") == "text"


@given(st.lists(st.text("abc123\\%\"' \n:@#", max_size=12), max_size=3))
def test_unmasking_undoes_masking(tmp_path_factory, values):
    workspace = tmp_path_factory.mktemp("work")
    content = "".join(f"KEY_{index % 2}={value}\n" for index, value in enumerate(values))
    write(workspace / ".env", content)
    secrets = secrets_in(workspace)
    assert secrets.unmask(secrets.mask(content)) == content


@pytest.mark.parametrize(
    "name", ["GH_TOKEN", "PGPASSWORD", "AWS_SECRET_ACCESS_KEY", "MYSQL_PWD", "npm_config__authToken"]
)
def test_keys_are_known_by_their_names(name):
    assert looks_secret(name, "value")


@pytest.mark.parametrize("name", ["PATH", "PWD", "GIT_AUTHOR_NAME", "TOKENIZERS_PARALLELISM", "KEYBOARD", "MAX_TOKENS"])
def test_ordinary_variables_are_not_keys(name):
    assert not looks_secret(name, "value")


def test_programs_read_the_value_while_the_model_and_the_log_get_the_marker(infer, model, workspace):
    write(workspace / ".env", f"TOKEN={VALUE}\nPORT=3000\n")
    model.play(bash("cat .env; cp .env copy"))
    infer("-S", "log.jsonl", "look")
    assert "TOKEN=[secret:TOKEN]\nPORT=3000" in model.results[0]
    assert VALUE in (workspace / "copy").read_text()
    assert VALUE not in str(read_jsonl(workspace / "log.jsonl"))


def test_prompts_piped_input_and_system_text_are_masked_the_same_at_every_step(infer, model, workspace):
    write(workspace / ".env", f"TOKEN={VALUE}")
    model.play(bash("true"))
    infer("-s", f"system {VALUE}", f"prompt {VALUE}", stdin=f"piped {VALUE}")
    first, second = model.requests
    assert first.raw.count(b"[secret:TOKEN]") == 3
    assert second.messages[: len(first.messages)] == first.messages
    assert VALUE not in sent(model)


def test_keys_in_settings_and_in_the_environment_are_masked(infer, model):
    infer("-k", RANDOM, f"{RANDOM} {VALUE}", env={"SHOP_TOKEN": VALUE})
    assert "[secret:SETTINGS_KEY] [secret:SHOP_TOKEN]" in sent(model)


@pytest.mark.parametrize(
    ("file", "command"),
    [
        ("prod.env", "cat ../prod*"),
        ("app/api/.env.local", "cut -d= -f2 api/.e*"),
        ("app/vendor/deep/.env", "cd vendor/deep && cat .env"),
        ("app/vendor/deep/.env", "grep -r TOKEN ."),
        ("app/.env", "mv .env moved; cat moved"),
    ],
)
def test_files_above_and_below_the_workspace_count(infer, model, workspace, file, command):
    (workspace / ".git").mkdir()
    (workspace / "app").mkdir()
    write(workspace / file, f"TOKEN={VALUE}")
    model.play(bash(command))
    infer("look", cwd=workspace / "app")
    assert "[secret:TOKEN]" in model.results[0]
    assert VALUE not in sent(model)


def test_a_file_that_changes_is_read_again(infer, model, workspace):
    def rotate(request):
        write(workspace / ".env", f"TOKEN={RANDOM}")
        return bash("cat .e*")

    write(workspace / ".env", f"TOKEN={VALUE}")
    model.play(bash("cat .env"), rotate)
    infer("look")
    assert "TOKEN=[secret:TOKEN#2]" in model.results[1]


def test_the_passwords_of_a_users_accounts_are_masked(infer, model):
    infer.configure({"me": {"imap": {"server": "localhost", "password": "correct-horse-9"}}}, "users.yaml")
    infer("explain", stdin="LOGIN me correct-horse-9")
    assert "LOGIN me [secret:IMAP_PASSWORD]" in model.requests[0].messages[-1]["content"]


def test_no_half_of_a_secret_shows_where_output_is_shortened(infer, model, workspace):
    write(workspace / ".env", f"TOKEN={RANDOM}")
    write(workspace / "long", "." * 7988 + RANDOM + "." * 9000 + RANDOM + "." * 7988)
    model.play(bash("cat long"))
    infer("look")
    assert "bytes left out" in model.results[0]
    assert RANDOM[:8] not in sent(model)
    assert RANDOM[-8:] not in sent(model)
