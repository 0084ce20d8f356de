"""The servers that a user has accounts on, all on loopback. The numbers are the usual sizes."""

import json
import re
import shutil
import sys
import threading
from datetime import date, timedelta

from benchmarks.case import DONE
from benchmarks.stores import SERVER, prose
from support import a2a_agent, home_assistant
from support.chat import Tmux
from support.command import need, write
from support.dovecot import letter, running_dovecot
from support.mcp import configure, is_listening
from support.pair import enter, inside, open_shell
from support.radicale import PASSWORD, Account, ics, running_radicale
from support.servers import free_port, serving
from support.web import Site, html


def mailbox(scene, read=500, unread=4):
    """A message has come each hour."""
    dovecot = scene.enter_context(running_dovecot())
    account = dovecot.account()
    for number in range((read + unread) * scene.scale):
        hours = max(read - number / scene.scale, 0)
        account.deliver(letter(f"sender{number}@example.com"), seen=hours > 0, hours_ago=hours)
    scene.infer.env |= dovecot.env
    scene.sign_in(imap=account.details)
    scene.answer = f"regular\n{DONE}"


def calendar_and_contacts(scene):
    """50 events over a year, of which a tenth recur weekly, and 50 cards."""
    account = Account(scene.infer, *scene.enter_context(running_radicale(scene.home / "radicale")))
    numbers = range(50 * scene.scale)
    events = (
        f"UID:{n}\nSUMMARY:Meeting {n}\nDTSTART:{date.today() + timedelta(n * 7 % 365):%Y%m%d}T120000Z\nDURATION:PT1H"
        + "\nRRULE:FREQ=WEEKLY" * (n % 10 == 0)
        for n in numbers
    )
    cards = (
        f"BEGIN:VCARD\nVERSION:3.0\nUID:{n}\nFN:Person {n}\nN:{n};Person;;;\nTEL:555{n}\nEND:VCARD\n" for n in numbers
    )
    account.request("PUT", f"/{account.name}/work/", ics(*events))
    account.request("PUT", f"/{account.name}/friends/", "".join(cards))
    login = {"server": f"http://127.0.0.1:{account.port}", "username": account.name, "password": PASSWORD}
    scene.sign_in(calendar=login, contacts=login)


def mcp_server(scene):
    """With 20 tools. It is running already, since its own start would hide infer's part."""
    port, program = free_port(), write(scene.home / "server.py", SERVER)
    command = [sys.executable, program, str(20 * scene.scale), str(port)]
    scene.callback(scene.enter_context(serving(command, lambda: is_listening(port), env=scene.infer.env)).kill)
    configure(scene.infer, records={"url": f"http://127.0.0.1:{port}/mcp"})
    scene.set("mcp", use="records")
    scene.set("tools.safety", allow_tools="records__find_records_9")


def house(scene):
    """Home Assistant with its demo devices, and 100 sensors more."""
    server = scene.enter_context(home_assistant.running(scene.home / "house"))
    for number in range(100 * scene.scale):
        server.http.post(f"/api/states/sensor.meter_{number}", json={"state": number}).raise_for_status()
    scene.infer.configure({"url": server.url, "token": server.token}, "homeassistant.yaml")
    scene.sign_in(homeassistant={})


def remote_agent(scene):
    agent = a2a_agent.Agent()
    threading.Thread(target=agent.server.run, args=([agent.socket],), daemon=True).start()
    scene.callback(setattr, agent.server, "should_exit", True)
    scene.infer.configure({"agents": [{"name": "greeter", "url": agent.url}]}, "agents.yaml")
    scene.set("a2a", enabled="true")
    scene.set("tools.safety", allow_tools="a2a_*")


def web(scene):
    """A page of 30 KB, a search engine with 10 results, and 2 feeds of 25 headlines."""
    site = scene.enter_context(Site())
    scene.page = f"{site.url}/page"
    paragraphs = (f"<h2>Part {n}</h2><p>{prose(70, n).replace('<', '')} <a href='/{n}'>on</a></p>" for n in range(50))
    hits = [{"title": f"Result {n}", "url": scene.page, "content": prose(30, n)} for n in range(10 * scene.scale)]
    site.pages = {"/page": html("".join(paragraphs) * scene.scale), "/search": html(json.dumps({"results": hits}))}
    feeds = [f"/feed{number}" for number in range(2 * scene.scale)]
    for feed in feeds:
        items = "".join(f"<item><title>Story {n} of {feed}</title><link>{feed}/{n}</link></item>" for n in range(25))
        site.pages[feed] = html(f'<rss version="2.0"><channel>{items}</channel></rss>', kind="text/xml")
    scene.infer.configure([{"name": "world", "urls": [site.url + feed for feed in feeds]}], "news.json")
    scene.set("tools.web_fetch", enabled="true", private_hosts="127.0.0.1")
    scene.set("tools.web_search", enabled="true", default_engine="searxng", providers_searxng_base_url=site.url)


def one_topic(request):
    """What a model makes of headlines."""
    first = re.search(r"(?m)^(\d+)\. ", request.messages[-1]["content"])[1]
    return json.dumps({"topics": [{"title": "Stories", "summary": DONE, "articles": [first]}]})


def tmux_server(scene):
    need(shutil.which("tmux"), "tmux is not installed")
    tmux = Tmux(scene.infer, str(scene.home / "tmux"))
    scene.callback(tmux, "kill-server")
    return tmux


def tmux_window(scene):
    """A pane with 100 lines of output."""
    open_shell(tmux := tmux_server(scene))
    enter(tmux, f"seq -f 'GET /items/%g 200 OK' {100 * scene.scale}; echo disk-$((6*7))-is-full", "%0")
    tmux.until("disk-42-is-full")
    scene.infer.env |= inside(tmux)
