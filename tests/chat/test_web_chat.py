"""`infer chat --web`, in real Chromium and with plain clients."""

import asyncio
import json
import os
import shutil
import signal
import socket
import subprocess
import threading
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

from infer.fronts.web.tab import WINDOW, Tab
from infer.fronts.web.terminal import Terminal
from support.command import need, wait_until
from support.model import Broken, Reply

pytestmark = pytest.mark.xdist_group("browser")
expect.set_options(timeout=15_000)
READY = b"\x1b]7770;idle;"
PHONE = {"viewport": {"width": 375, "height": 667}, "has_touch": True, "is_mobile": True}


class Served:
    def __init__(self, process):
        self.process = process
        self.link = process.stdout.readline().decode().strip()
        assert self.link, process.stderr.read()
        parts = urlsplit(self.link)
        self.port, self.origin, self.token = parts.port, f"http://{parts.netloc}", parts.query.removeprefix("token=")

    @property
    def chats(self):
        return subprocess.run(["pgrep", "-P", str(self.process.pid)], capture_output=True, text=True).stdout.split()

    def get(self, path, **headers):
        connection = HTTPConnection("127.0.0.1", self.port)
        connection.request("GET", path, headers=headers)
        with connection.getresponse() as response:
            connection.close()
            return response

    def socket(self, tab="one", token=None, **options):
        query = f"token={self.token if token is None else token}&tab={tab}&rows=24&cols=80"
        return connect(f"ws://localhost:{self.port}/socket?{query}", **{"origin": self.origin, "proxy": None} | options)

    def stop(self):
        self.process.terminate()
        self.process.wait(30)


@pytest.fixture
def serve(infer):
    started = []

    def start(*flags, port=0, **web):
        infer.configure({"web": web, "conversation": {"title_generation": {"enabled": False}}})
        started.append(Served(infer.start("chat", "--web", "--port", port, *flags)))
        return started[-1]

    yield start
    for served in started:
        served.stop()
        assert b"Traceback" not in served.process.communicate()[1]


@pytest.fixture
def visit():
    need(shutil.which("chromium"), "chromium is not installed")
    with sync_playwright() as playwright:
        offline = ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost", "--no-proxy-server"]
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=offline)
        yield browser.new_page
        browser.close()


def screen(page):
    return page.locator("section:visible .xterm-rows")


def say(page, text, answer):
    expect(screen(page)).to_contain_text("standard")
    page.keyboard.insert_text(text)
    expect(screen(page)).to_contain_text(text)
    page.keyboard.press("Enter")
    expect(screen(page)).to_contain_text(answer)


def read_until(client, text):
    seen = b""
    while text not in seen:
        seen += client.recv(30)
    return seen


def set_to_work(client):
    client.send(b"\x1b[200~ponder\x1b[201~")
    read_until(client, b"ponder")
    client.send(b"\r")
    read_until(client, b"\x1b]7770;working;")


def is_running(pid):
    return subprocess.run(["ps", "-o", "stat=", "-p", pid], capture_output=True, text=True).stdout[:1] not in ("", "Z")


def test_tabs_are_separate_chats_that_survive_a_reload_and_resize(serve, visit, model):
    model.play(Reply("First answer."), Reply("Second answer."))
    served, page, asked, faults = serve("--model", "chosen"), visit(), [], []
    page.on("request", lambda request: asked.append(request.url))
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda message: message.type == "error" and faults.append(message.text))
    page.goto(served.link)
    say(page, "héllo one", "First answer.")
    assert page.url == served.origin + "/"
    page.get_by_label("New chat").click()
    say(page, "hello two", "Second answer.")
    assert model.requests[-1].body["model"] == "chosen"
    assert b"First answer" not in model.requests[-1].raw

    chats = served.chats
    page.reload()
    expect(screen(page)).to_contain_text("Second answer.")
    page.get_by_role("tab", name="Chat 1").click()
    expect(screen(page)).to_contain_text("First answer.")
    expect(page.locator("section:visible .enable-mouse-events")).to_be_visible()
    assert served.chats == chats

    page.set_viewport_size({"width": 700, "height": 400})
    expect(screen(page).locator("> div").nth(25)).to_have_count(0)
    expect(screen(page).locator("> div").last).to_contain_text("standard")
    page.get_by_label("Close chat").last.click()
    wait_until(lambda: served.chats == chats[:1])
    assert all(url.startswith(served.origin + "/") for url in asked)
    assert not faults


def test_a_tab_reconnects_and_resumes_its_latest_conversation_after_a_restart(serve, visit, model):
    model.play(Reply("Kept answer."))
    served, page = serve(), visit()
    page.add_init_script("window.WebSocket = class extends WebSocket { constructor(u) { super(u); window.ws = this } }")
    page.goto(served.link)
    expect(screen(page)).to_contain_text("standard")
    first = page.evaluate("sessionStorage.tabs")
    page.keyboard.press("Control+l")
    wait_until(lambda: page.evaluate("sessionStorage.tabs") != first)
    page.evaluate("ws.close()")
    wait_until(lambda: page.evaluate("ws.readyState") == 1)
    say(page, "remember this", "Kept answer.")
    served.stop()
    again = serve(port=served.port)
    expect(page.get_by_role("status")).to_contain_text("Open the link")
    page.goto(again.link)
    expect(screen(page)).to_contain_text("Kept answer.")


def test_a_phone_has_keys_and_scrolls_by_touch(serve, visit, model):
    model.play(Reply("\n\n".join(f"Line {number}." for number in range(25))))
    page = visit(**PHONE)
    page.goto(serve().link)
    say(page, "count", "Line 24.")
    page.get_by_label("Shift+Tab").tap()
    expect(screen(page)).to_contain_text("plan")
    expect(screen(page)).not_to_contain_text("Line 1.")
    finger = page.context.new_cdp_session(page)
    for kind, y in [("touchStart", 80), *(("touchMove", y) for y in range(120, 520, 40))]:
        finger.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": 30, "y": y}]})
    expect(screen(page)).to_contain_text("Line 1.")
    expect(page.get_by_role("button", name="Enter")).to_be_in_viewport(ratio=1)


def test_strangers_are_refused(serve):
    served = serve()
    link = f"/?token={served.token}"
    page = served.get(link)
    cookie = page.headers["Set-Cookie"].partition(";")[0]
    assert "default-src 'none'" in page.headers["Content-Security-Policy"]
    assert served.token not in cookie
    assert served.get("/", Cookie=cookie).status == 200
    assert {served.get(path).status for path in ("/", "/page.js", "/?token=", "/?token=%C3%A9", link[:-1])} == {403}
    assert served.get(link, Host=f"rebound.example:{served.port}").status == 403
    assert served.get(link, Origin="http://localhost:1").status == 403
    for wrong in (
        {"token": "guess"},
        {"token": "", "additional_headers": {"Cookie": cookie}},
        {"origin": "http://localhost:1"},
        {"origin": None},
    ):
        with pytest.raises(InvalidStatus, match="403"), served.socket(**wrong):
            pass
    assert not served.chats


def test_tabs_are_capped_and_a_second_window_takes_a_tab_over(serve):
    served = serve(max_tabs=1)
    with served.socket() as first:
        read_until(first, READY)
        with served.socket("two") as extra, pytest.raises(ConnectionClosed, match="4002"):
            extra.recv(30)
        with served.socket() as second:
            assert b"\x1b[?1049h" in read_until(second, b"standard")
            with pytest.raises(ConnectionClosed, match="4001"):
                read_until(first, b"never")


def test_a_chat_without_a_browser_finishes_its_work_and_is_then_ended(serve, model, home):
    asked, may_answer = threading.Event(), threading.Event()
    model.play(lambda seen: (asked.set(), may_answer.wait(60), Reply("Late answer."))[-1])
    served = serve(session_inactivity_mins=0.001)
    with served.socket() as client:
        read_until(client, READY)
        set_to_work(client)
        assert asked.wait(30)
    (working,) = served.chats
    with served.socket("idle") as client:
        read_until(client, READY)
    wait_until(lambda: served.chats == [working])
    may_answer.set()
    wait_until(lambda: not served.chats)
    assert any("Late answer." in log.read_text() for log in home.rglob("*.jsonl"))


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_chats_never_get_the_secret_and_end_with_the_server(serve, model, number):
    model.play(Broken(Reply("Half an answer"), stall=True))
    served = serve()
    with served.socket() as client:
        client.send(json.dumps({"type": "resize", "rows": 10**9, "cols": -1}))
        client.send(json.dumps({"type": "resize", "rows": 24, "cols": 80}))
        read_until(client, READY)
        set_to_work(client)
        (chat,) = served.chats
        assert served.token.encode() not in subprocess.run(["ps", "eww", "-p", chat], capture_output=True).stdout
        served.process.send_signal(number)
        wait_until(lambda: not is_running(chat), 8)


async def test_output_waits_for_the_browser_and_none_is_lost():
    class Browser:
        def __init__(self):
            self.received = self.undrawn = self.most_undrawn = 0

        async def send_bytes(self, output):
            self.received += len(output)
            self.undrawn += len(output)
            self.most_undrawn = max(self.most_undrawn, self.undrawn)
            if self.undrawn > WINDOW:
                asyncio.get_running_loop().call_later(0.02, self.draw)

        def draw(self):
            tab.drawn(self.undrawn)
            self.undrawn = 0

        async def close(self, code):
            pass

    browser, tab = (
        Browser(),
        Tab(Terminal(["head", "-c", str(4 * WINDOW), "/dev/zero"], {"PATH": os.defpath}, (24, 80)), 0),
    )
    await tab.attach(browser, (24, 80))
    await tab.life
    assert browser.received == 4 * WINDOW
    assert browser.most_undrawn <= WINDOW + (1 << 16)


def test_what_cannot_be_served_is_explained(infer):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert "already in use. Choose another --port" in infer("chat", "--web", "--port", port, status=1).stderr
    assert "no port 70000" in infer("chat", "--web", "--port", 70000, status=2).stderr
    assert "--continue does not apply" in infer("chat", "--web", "-c", status=2).stderr
