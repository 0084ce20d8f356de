"""Every server here is on 127.0.0.0/8. The Wayback Machine is a fake of its availability API."""

import gzip
import json
import socket
from contextlib import closing
from urllib.parse import urlencode

import pytest
from hypothesis import given
from hypothesis import strategies as st

from infer.core.cancel import Cancel
from infer.core.errors import ToolError
from infer.host import http
from infer.host.settings.load import load
from infer.host.web import addresses
from infer.host.web.fetch import Page
from infer.host.web.markdown import markdown, readable
from infer.host.web.reach import Reach
from infer.host.web.wayback import fetch_or_archived
from support.model import Http
from support.web import Site, html, redirect


@pytest.fixture
def site():
    with Site("127.0.0.2") as site:
        yield site


@pytest.fixture
def inner():
    with Site() as site:
        site.pages["/"] = html("internal")
        yield site


@pytest.fixture
def get(infer):
    def get(url, env={}, **changes):  # noqa: B006
        keys = {"private_hosts": ["127.0.0.2"], "wayback_url": ""} | changes
        settings = load(infer.workspace, infer.env | env, {f"tools.web_fetch.{key}": keys[key] for key in keys})
        page, archived = fetch_or_archived(settings, url, Cancel())
        return archived + readable(page)

    return get


@pytest.mark.parametrize(
    "address",
    "0.0.0.0 10.1.2.3 100.64.0.1 127.9.9.9 169.254.1.1 172.16.0.1 192.0.0.8 192.168.1.1 198.18.0.1 224.0.0.1 "  # noqa: SIM905
    "255.255.255.255 :: ::1 "
    "::10.0.0.1 ::ffff:10.0.0.1 64:ff9b::a00:1 2002:a00:1:: fc00::1 fe80::1 fec0::1 ff0e::1".split(),
)
def test_special_addresses_are_not_public(address):
    assert not addresses.is_public(address)


@given(st.ip_addresses(v=4))
def test_an_address_is_judged_alike_in_every_spelling(address):
    for spelling in (int(address), hex(int(address)), f"[::ffff:{address}]", f"{address}."):
        assert addresses.canonical_url(f"http://{spelling}") == f"http://{address}/"
    assert addresses.is_public(f"64:ff9b::{address}") == addresses.is_public(str(address))


def test_ordinary_addresses_are_public():
    assert all(map(addresses.is_public, ("93.184.216.34", "2606:2800:220:1::1")))


@pytest.mark.parametrize(
    "host", ["127.0.0.1", "localhost", "LOCALHOST.", "a.localhost", "127.1", "2130706433", "0177.0.0.1"]
)
def test_an_unlisted_address_is_not_reached_directly_or_by_redirect(get, site, inner, host):
    url = f"http://{host}:{inner.server_port}/"
    site.pages["/go"] = redirect(url)
    for start in (url, f"{site.url}/go"):
        with pytest.raises(ToolError, match="private_hosts"):
            get(start)
    assert inner.visits == []


def test_a_private_host_is_reached_once_listed_but_not_through_an_allowed_name(get, inner):
    port = inner.server_port
    assert get(inner.url, private_hosts=["127.0.0.0/30"]) == "internal"
    assert get(f"http://localhost:{port}", allowed_domains=["localhost"]) == "internal"
    with pytest.raises(ToolError, match="private_hosts"):
        get(f"http://docs.localhost:{port}", allowed_domains=["docs.localhost"])


def test_behind_a_proxy_the_name_is_judged_first_and_no_proxy_keeps_the_guard(get, site, inner, monkeypatch):
    url, proxy = f"http://a.localhost:{inner.server_port}/", {"http_proxy": site.url}
    site.pages[url] = html("proxied")
    monkeypatch.setattr(socket, "getaddrinfo", lambda *_, **__: [(0, 0, 0, "", ("127.0.0.1", 0))])
    for env in (proxy, proxy | {"no_proxy": "a.localhost"}):
        with pytest.raises(ToolError, match="private_hosts"):
            get(url, env)
    assert site.visits == inner.visits == []
    assert get(url, proxy, private_hosts=["a.localhost"]) == "proxied"


def test_domain_lists_match_the_host_and_never_a_substring():
    reach = Reach(["good.test"], ["bad.good.test"], [])
    reach.check_host("docs.good.test")
    for url in ("notgood.test", "good.test.x.test", "x.test/good.test", "http://good.test@x.test", "A.Bad.good.test."):
        with pytest.raises(ToolError, match="_domains"):
            reach.check_host(addresses.host_of(addresses.canonical_url(url)))


@pytest.mark.parametrize(
    "url", ["file:///x", "ftp://127.0.0.2/", "http://", "http://[", "http://127.0.0.2:x", "http://a b/"]
)
def test_only_web_urls_are_fetched(get, site, url):
    site.pages["/go"] = redirect(url.replace("http://", "https://"))
    for start in (url, f"{site.url}/go"):
        with pytest.raises(ToolError, match=r"Cannot fetch|not a URL"):
            get(start)


def test_limits_on_size_time_and_redirects(get, site):
    def drip(visit):
        visit.answer(html("x"), promised=1 << 20)
        while not Cancel().sleep(0.02):
            visit.wfile.write(b"x")

    bomb = Http(gzip.compress(b"x" * (20 << 20)), 200, {"Content-Encoding": "gzip"})
    site.pages |= {"/bomb": bomb, "/drip": drip, "/loop": redirect("/loop"), "/bin": html(b"\0\1", kind="a/b")}
    for path, limits, error in [
        ("/bomb", {}, "larger than 10 MiB"),
        ("/drip", {"safety.timeout": 0.2}, "timed out"),
        ("/loop", {}, "more than 10 times"),
        ("/loop", {"safety.allow_redirect": False}, "allow_redirect is off"),
        ("/loop", {"blocked_domains": ["https://a.test/"]}, "Give a host alone"),
        ("/bin", {}, "is binary"),
    ]:
        with pytest.raises(ToolError, match=error):
            get(site.url + path, **limits)


def test_html_becomes_markdown_with_absolute_links():
    page = """<title>Guide</title><base href="/v2/"><nav>Menu</nav><script>x()</script><p hidden>unseen</p>
    <p>See <a href="a_b?x=1&amp;y=2">this</a>.<ul><li><a href="../c d">that</a></ul><pre>if a:\n  b_c()</pre>"""
    assert markdown(page, "http://h.test/p") == (
        "# Guide\n\nSee [this](http://h.test/v2/a_b?x=1&y=2).\n\n- [that](http://h.test/c%20d)\n\n"
        "```\nif a:\n  b_c()\n```"
    )
    assert markdown("<div><b>" * 2000 + "deep", "http://h.test/") == "deep"


@pytest.mark.parametrize(
    ("kind", "charset", "body"),
    [
        ("text/html", None, '<meta charset="windows-1251"><p>Привет'.encode("cp1251")),
        ("text/html", "koi8-r", '<meta charset="utf-8"><p>Привет'.encode("koi8-r")),
        ("text/plain", None, "Привет".encode("utf-16")),
        ("application/json", "nonsense", "Привет".encode()),
    ],
)
def test_a_page_is_read_in_its_own_charset(kind, charset, body):
    assert readable(Page("http://h.test/", kind, charset, body)) == "Привет"


def test_only_a_public_page_without_secrets_is_looked_up_in_the_archive(get, site, inner, monkeypatch):
    gone, time = f"{site.url}/gone", "20200304050607"
    closest = {"available": True, "url": f"{inner.url}/web/{time}/{gone}", "timestamp": time, "status": "200"}
    inner.pages["/wayback/available"] = Http(json.dumps({"archived_snapshots": {"closest": closest}}))
    inner.pages[f"/web/{time}id_/{gone}"] = html('<a href="next">Old</a>')
    with pytest.raises(ToolError, match=r"HTTP 404\.$"):
        get(gone, wayback_url=inner.url)
    monkeypatch.setattr(addresses, "is_public", lambda address: address == "127.0.0.2")
    for secret in (f"{gone}?token=a", gone.replace("//", "//me:pw@"), f"{gone}/a1b2c3d4e5f6a7b8c9"):
        with pytest.raises(ToolError, match=r"HTTP 404\.$"):
            get(secret, wayback_url=inner.url)
    assert inner.visits == []
    assert get(gone, wayback_url=inner.url).endswith(f"Wayback Machine's copy of 2020-03-04.[Old]({site.url}/next)")
    assert inner.visits[0].path == f"/wayback/available?{urlencode({'url': gone})}"
    inner.pages["/wayback/available"] = Http('{"archived_snapshots": {}}')
    with pytest.raises(ToolError, match="gave no copy"):
        get(gone, wayback_url=inner.url)


@pytest.mark.parametrize(("method", "body"), [("PUT", b"data"), ("DELETE", None)])
def test_a_request_may_name_its_method(site, method, body):
    request = http.HttpRequest(site.url, body=body, method=method)
    with closing(http.Http({})) as client, client.open(request, Cancel(), 5):
        assert (site.visits[0].headers[":method"], site.visits[0].raw) == (method, body or b"")
