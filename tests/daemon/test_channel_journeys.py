"""Whole turns, from the messenger through the daemon and back."""

import json

from support import whatsapp
from support.channels import post
from support.command import wait_until, write
from support.dovecot import letter
from support.mail import sign_in
from support.mcp import is_listening
from support.model import Broken, Reply, bash, call
from support.telegram import ALICE, BOB, ApiError, free_port
from support.web import Site, html

PNG = b"\x89PNG\r\n\x1a\n" + bytes(20)
FEED = '<rss version="2.0"><channel><item><title>Flood in town</title><link>/flood</link></item></channel></rss>'
GATEWAYS_FILE = """---
enabled: true

telegram:
  enabled: true
  bot_token: "${INFER_CHANNELS_TELEGRAM_BOT_TOKEN}"
  allowed_users:
    - "1001"
  poll_timeout: 30
"""


def test_a_turn_through_the_telegram_webhook(phone, model, infer, daemons):
    port = free_port()
    hook = {"webhook_url": "https://bot.example/hook", "listen": f"127.0.0.1:{port}"}
    infer.configure(phone.settings(**hook), "channels.yaml")
    daemons()
    wait_until(lambda: phone.webhook and is_listening(port))

    def post_latest():
        secret = {"X-Telegram-Bot-Api-Secret-Token": phone.webhook["secret_token"]}
        assert post(hook["listen"], json.dumps(phone.pending[-1]), secret)[0] == 200

    model.play(bash("touch made"), "Made.")
    message = phone.say("make it")
    post_latest()
    post_latest()
    phone.press(phone.wait_for("touch made"), "Approve")
    post_latest()
    assert phone.answer_to(message)["text"] == "Made."
    assert len(model.requests) == 2


def test_a_turn_through_whatsapp_by_a_registered_user(model, infer, daemons):
    infer.configure({"alice": {"whatsapp_id": "+420 777 000 111"}}, "users.yaml")
    with whatsapp.FakeWhatsApp() as phone:
        infer.configure(phone.settings(allowed_users=[]), "channels.yaml")
        daemons()
        model.play(bash("touch made"), "**Made.**")
        photo = {"id": phone.new_file(PNG), "mime_type": "image/png", "caption": "make it"}
        phone.notify(messages=[phone.message("image", photo)])
        phone.press(wait_until(lambda: [each for each in phone.sent if "interactive" in each])[0], "Approve")
        wait_until(lambda: "*Made.*" in phone.texts())
    assert b"data:image/png" in model.requests[0].raw
    assert (infer.home / ".infer/workspaces/users/alice/made").exists()


def test_digests_reach_a_chat_on_request_and_from_the_command_line(phone, model, infer, inbox):
    sign_in(infer, inbox.details, telegram_id=ALICE)
    inbox.deliver(letter("ann@example.com", "Lunch"))
    topics = {"topics": [{"title": "Flood", "summary": "Wet.", "articles": [1]}]}
    model.play(then=lambda request: json.dumps(topics) if b"Flood in" in request.raw else "needs-reply\nAnn waits.")
    with Site() as site:
        site.pages = {"/rss": html(FEED, kind="text/xml"), "/flood": html("<p>Two metres</p>")}
        infer.configure(f"- {{name: home, urls: [{site.url}/rss]}}", "news.yaml")
        phone.connect()
        for digest, words in {"mail": "Ann waits.", "news": "Flood"}.items():
            assert words in phone.talk(f"/{digest}")["text"]
            phone.sent.clear()
            assert not infer(digest, "--telegram").stdout
            assert words in phone.texts()[-1]


def test_inference_gateways_file_and_variables_work_as_they_are(phone, infer, daemons):
    infer.env |= {"INFER_CHANNELS_TELEGRAM_API_URL": phone.url, "INFER_CHANNELS_TELEGRAM_BOT_TOKEN": phone.token}
    file = write(infer.workspace / ".infer/channels.yaml", GATEWAYS_FILE)
    infer("trust")
    daemon = daemons()
    assert phone.talk("hello")["text"] == "All done."
    daemon.stop()
    file.unlink()
    variables = {"ENABLED": "true", "TELEGRAM_ENABLED": "true", "TELEGRAM_ALLOWED_USERS": f"{ALICE},{BOB}"}
    daemons(env={f"INFER_CHANNELS_{name}": value for name, value in variables.items()})
    assert phone.talk("hello", BOB)["text"] == "All done."


def test_a_guests_schedule_runs_as_the_guest_and_once_among_two_daemons(phone, model, infer, postgres):
    infer.configure(
        {"tools": {"schedule": {"enabled": True, "min_interval": "1s"}}, "daemon": {"database_url": postgres}}
    )
    write(infer.home / ".infer/AGENTS.md", "The safe's code is tangerine.")
    phone.connect(users=(ALICE, BOB))
    phone.connect(users=(ALICE, BOB))
    create = call("schedule", operation="create", cron_expression="@every 2s", run_once=True, prompt="look about")
    model.play(create, "Set.", bash("pwd"), "Looked.")
    phone.say("remind me", BOB)
    phone.press(phone.wait_for("look about", BOB), "Approve", BOB)
    phone.wait_for("Looked.", BOB)
    wait_until(lambda: not list(infer.home.glob(".infer/schedules/*.yaml")))
    assert model.results[-1].strip().endswith(f"guests/telegram-{BOB}")
    assert (len(model.requests), phone.texts(ALICE)) == (4, [])
    assert not any(b"tangerine" in request.raw for request in model.requests)


def test_a_message_and_a_schedule_that_are_given_up_are_reported(phone, model, infer):
    env = {"INFER_DAEMON_MAX_TAKEOVERS": "1", "INFER_DAEMON_TAKEOVER_SECONDS": "1"}
    ask = call("ask_user", question="Which?", options=[{"label": "Red"}])
    model.play(then=lambda request: Broken(Reply("Never done"), stall=True) if b"endless" in request.raw else ask)
    daemon = phone.connect(env=env)
    message = phone.say("choose")
    question = phone.wait_for("Which?")
    infer.configure({"cron_expression": "@every 1s", "run_once": True, "prompt": "endless"}, "schedules/slow.yaml")
    for requests in (2, 3):
        wait_until(lambda requests=requests: len(model.requests) == requests)
        phone.talk("/help", chat=-5)  # by now both jobs are running
        daemon.kill()
        daemon = phone.connect(env=env)
    assert "gave up" in phone.answer_to(message)["text"]
    assert "slow" in phone.wait_for("given up")["text"]
    assert not phone.buttons(question)
    model.play("Hello.")
    assert phone.talk("hello")["text"] == "Hello."


def test_a_long_turn_has_a_line_of_progress_that_ends_with_it(phone, model):
    phone.connect(require_approval=False, progress_seconds=1)
    model.play(bash("sleep 60"))
    phone.say("wait")
    progress = phone.wait_for("Working: bash")
    phone.say("/stop")
    assert phone.wait_for("has ended") is progress


def test_an_answer_outlasts_an_outage_of_the_messenger(phone, model):
    phone.connect()
    phone.faults["sendMessage"] = [ApiError(502, "Bad Gateway")] * 4
    assert phone.talk("hello")["text"] == "All done."
    assert len(model.requests) == 1
