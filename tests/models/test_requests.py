"""What happens between infer and a provider when things go wrong."""

import json
import ssl
from email.utils import formatdate

import pytest
import trustme

from support.model import LAST_WORD, Broken, Http, Reply, ScriptedModel, delta, sse


@pytest.fixture(autouse=True)
def quick_retries(infer):
    infer.env["INFER_CLIENT_RETRY_INITIAL_BACKOFF_SEC"] = "0.01"


def error(status, message, **headers):
    return Http(
        json.dumps({"error": {"message": message}}), status, {k.replace("_", "-"): v for k, v in headers.items()}
    )


@pytest.mark.parametrize(
    ("fault", "wait"),
    [
        (error(429, "slow down", retry_after="0.2"), "0.2"),
        (error(429, "reduce the length", retry_after_ms="50"), "0.05"),
        (error(503, "busy", retry_after=formatdate(0, usegmt=True)), "0"),
        (Http("<html><h1>Bad Gateway</h1></html>", 502), "0.01"),
        (Broken(Reply("half of a reply")), "0.01"),
        (Http(sse(delta(content="no end marker"))), "0.01"),
        (Http(sse(delta(content="x"), {"type": "error", "error": {"type": "overloaded_error"}})), "0.01"),
        (Http("data: {broken\n\n"), "0.01"),
    ],
)
def test_a_passing_fault_is_retried_as_the_server_asks(infer, model, fault, wait):
    model.play(fault)
    done = infer("hi")
    assert done.stdout == LAST_WORD + "\n"
    assert f"again in {wait} s" in done.stderr
    assert model.requests[0].raw == model.requests[1].raw


@pytest.mark.parametrize(
    ("fault", "told"),
    [
        (error(401, "Incorrect key key-for-the-tests"), "Check the key"),
        (error(400, "API key not valid"), "Check the key"),
        (Http('{"detail": "Invalid API Key"}', 401), "Invalid API Key"),
        (error(404, "no such model"), "Check the model's name"),
        (error(400, "library/gemma3 does not support tools"), "model 'scripted' does not support tool use"),
        (error(500, "tools param requires --jinja flag"), "--jinja"),
        (error(429, "insufficient_quota"), "quota is spent"),
        (error(429, "come back tomorrow", retry_after="86400"), "86400 s"),
        (error(301, "", location="https://example.com/v1"), "https://example.com/v1"),
        (Http("<html>", headers={"Content-Type": "text/html"}), "/v1"),
    ],
)
def test_a_lasting_fault_ends_the_run_with_its_cause(infer, model, fault, told):
    model.play(fault)
    done = infer("hi", status=1)
    assert told in done.stderr
    assert "key-for-the-tests" not in done.stderr
    assert (done.stdout, len(model.requests)) == ("", 1)
    assert len(done.stderr.splitlines()) <= 2


def test_retries_have_a_limit(infer, model):
    model.play(then=error(500, "down"))
    assert "Gave up after 5 tries" in infer("hi", status=1).stderr
    assert len(model.requests) == 5
    infer("hi", env={"INFER_CLIENT_RETRY_ENABLED": "false"}, status=1)
    assert len(model.requests) == 6


@pytest.mark.parametrize("stall", [False, True])
def test_a_retried_stream_repeats_no_text(infer, model, stall):
    reply = Reply("The whole answer, once.")
    model.play(Broken(reply, 3, stall), Broken(reply, 1, stall), reply)
    assert infer("--stream", "hi", env={"INFER_CLIENT_IDLE_TIMEOUT": "0.3"}).stdout == "The whole answer, once.\n"


def test_a_retried_stream_that_differs_goes_on_from_that_line(infer, model):
    model.play(Broken(Reply("Same\nOld ending"), 2), "Same\nOther ending")
    done = infer("--stream", "hi")
    assert (done.stdout, "differs" in done.stderr) == ("Same\nOld e\nOther ending\n", True)


def test_a_server_that_ignores_stream_is_understood(infer, model):
    model.play(Http(json.dumps({"choices": [{"message": {"role": "assistant", "content": "whole"}}]}, indent=1)))
    assert infer("hi").stdout == "whole\n"


def test_an_address_where_nothing_listens_is_named(infer, model):
    model.stop()
    assert model.url in infer("hi", status=1).stderr


@pytest.mark.parametrize("variable", ["http_proxy", "HTTP_PROXY", "ALL_PROXY"])
def test_proxies_are_used_except_for_this_machine(infer, model, variable):
    proxy = {variable: model.url.removesuffix("/v1")}
    infer("-u", "http://model.invalid/v1", "hi", env=proxy)
    infer("hi", env=proxy)
    assert [seen.path for seen in model.requests] == [
        "http://model.invalid/v1/chat/completions",
        "/v1/chat/completions",
    ]


def test_a_certificate_is_checked_against_ssl_cert_file(infer, tmp_path):
    authority, context, server = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH), ScriptedModel()
    authority.issue_cert("127.0.0.1").configure_cert(context)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    server.socket = context.wrap_socket(server.socket, server_side=True)
    url = server.start().url.replace("http", "https")
    assert "SSL_CERT_FILE" in infer("-u", url, "hi", status=1).stderr
    assert not server.requests
    assert infer("-u", url, "hi", env={"SSL_CERT_FILE": str(tmp_path / "ca.pem")}).stdout == LAST_WORD + "\n"
    server.stop()


def test_a_key_cannot_add_a_header(infer, model):
    assert "line break" in infer("-k", "a\r\nX-Other: b", "hi", status=1).stderr
    assert not model.requests


def test_an_impossible_date_in_retry_after_is_passed_over(infer, model):
    infer.configure({"client": {"retry": {"initial_backoff_sec": 0}}})
    model.play(Http("{}", 429, {"Retry-After": "Mon, 01 Jan 99999 00:00:00 GMT"}), "Later.")
    assert infer("hi").stdout == "Later.\n"


def test_max_concurrent_tools_limits_the_calls_that_run_at_once(infer, model):
    infer.configure({"agent": {"max_concurrent_tools": 1}})
    infer.configure(
        "import infer, threading, time\n@infer.tool(infer.Effect.READS)\n"
        "def thread(n: int): return time.sleep(0.05) or threading.get_ident()",
        "tools/threads.py",
    )
    model.play(Reply(calls=[("thread", {"n": n}) for n in range(3)]))
    infer("hi")
    assert [result.isdecimal() for result in set(model.results)] == [True]
