import json
import re

import pexpect
import pytest

from infer.host.text.json_text import list_under
from support.command import read_jsonl, write
from support.model import Http, call
from support.web import Site, html

RSS = """<?xml version="1.0" encoding="windows-1250"?><rss version="2.0"><channel><title>Zprávy</title>
<item><title>Povodeň v Plzni</title><link>/povoden</link>
<description>&lt;b&gt;Řeka&lt;/b&gt; stoupá</description></item>
<item><title>Hokej</title><link>/hokej</link></item>
<item><title>Script</title><link>javascript:alert(1)</link></item>
</channel></rss>""".encode("windows-1250")
PAGE = """<main><a href="/about">About us</a>
<a href="/flood_(2)" title="More"><img src="/a.png" alt="water"><h2>Flood hits Pilsen</h2></a></main>"""


def atom(title, link):
    entry = f'<entry><title>{title}</title><link href="{link}"/></entry>'
    return html(f'<feed xmlns="http://www.w3.org/2005/Atom">{entry}</feed>', kind="application/atom+xml")


def step_of(request):
    system = request.messages[0]["content"]
    return next((step for step in ('"headlines"', '"topics"', '"keyword_groups"') if step in system), "").strip('"')


def editor(request):
    """A model that does each step well, but for links and numbers that it invents."""
    text = request.messages[-1]["content"]
    match step_of(request):
        case "headlines":
            link = re.search(r"Pilsen\s*\]\((#\d+)\)", text)[1]
            found = [{"link": link, "title": "Flood hits Pilsen"}, {"link": 99, "title": "Invented"}]
            return f"Here:\n```json\n{json.dumps({'headlines': found})}\n```"
        case "topics":
            lines = dict(re.findall(r"(?m)^(\d+)\. (.*)", text))
            flood = [number for number, line in lines.items() if "Plzni" in line or "Pilsen" in line]
            rest = {"title": "Sport, mostly", "summary": "A game.", "articles": [n for n in lines if n not in flood]}
            return json.dumps({"topics": [rest, {"title": "Flood", "summary": "Wet.", "articles": [*flood, 77]}]})
        case "keyword_groups":
            return '{"keyword_groups": [["POVOD", "plz"], []]}'
    return "They differ on the depth. See [this](https://invented.example/x)."


def asked(model, step):
    return [request.messages[-1]["content"] for request in model.requests if step_of(request) == step]


def links(digest):
    return re.findall(r"https?://[^\s)]+", digest.partition("## Missing")[0])


@pytest.fixture
def sites(infer, model):
    with Site() as feed, Site() as page:
        feed.pages = {"/rss": html(RSS, kind="text/xml"), "/povoden": html("<p>Dva metry</p>")}
        page.pages = {"/": html(PAGE), "/flood_(2)": html("<p>Three metres</p>")}
        urls = f"[{feed.url}/rss, {page.url}/]"
        infer.configure(
            f"- {{name: czech, header: 🇨🇿 Domov, aliases: [home], filter: local, urls: {urls}}}", "news.yaml"
        )
        model.play(then=editor)
        yield feed, page


def test_the_digest_compares_shared_stories_and_links_only_to_real_articles(infer, model, sites):
    feed, page = sites
    digest = infer("news", "--language", "Deutsch").stdout
    assert links(digest) == [f"{feed.url}/povoden", f"{page.url}/flood_%282%29", f"{feed.url}/hokej"]
    assert digest.startswith("## 🇨🇿 Domov\n\n### Flood\n\nThey differ on the depth. See this.\n")
    assert digest.endswith("Topics: 2. In several sources: 1. Sources read: 2 of 2.\n")
    assert len(asked(model, "headlines")) == 1
    assert "Povodeň v Plzni: Řeka stoupá" in asked(model, "topics")[0]
    (reports,) = asked(model, "")
    assert "Dva metry" in reports
    assert "Three metres" in reports
    assert "Deutsch" in model.requests[-1].messages[0]["content"]
    assert not any(request.tool_names for request in model.requests)


def test_a_source_or_topic_that_fails_is_named_and_the_rest_is_given(infer, model, sites, workspace):
    feed, page = sites
    urls = [f"{feed.url}/rss", page.url, page.url.replace("//", "//me:hunter2@") + "/gone"]
    write(workspace / "news.json", "\ufeff" + json.dumps([{"name": "all", "urls": urls}]))
    model.play(then=lambda request: editor(request) if step_of(request) else Http('{"error": "no"}', 400))
    digest = infer("news", "--news-config", "news.json").stdout
    given, missing = digest.split("## Missing")
    assert "### Flood\n\nWet." in given
    assert f"{page.url}/gone" in missing
    assert "The analysis of “Flood”" in missing
    assert "hunter2" not in digest


def test_headlines_are_given_as_text_when_the_model_cannot_group_them(infer, model, sites):
    feed, _ = sites
    feed.pages["/rss"] = atom("a](http://bad.example) *b* &lt;i&gt;", "/a")
    model.play(then="I would rather not.")
    digest = infer("news").stdout
    assert rf"- [a\] \*b\* \<i\>]({feed.url}/a)" in digest
    assert "The topics of czech: The model did not answer in JSON." in digest


def test_an_article_on_another_private_host_is_not_fetched(infer, sites):
    with Site("127.0.0.2") as other:
        sites[0].pages["/rss"] = atom("Povodeň v Plzni", f"{other.url}/admin")
        assert "private or blocked address" in infer("news").stdout
        assert not other.visits


@pytest.mark.parametrize("name", ["CZ", "home", "cze", "domov"])
def test_a_category_gives_all_its_topics_where_nobody_can_pick(infer, model, sites, name):
    assert "Topics: 2." in infer("news", name).stdout
    assert not asked(model, "keyword_groups")


def test_a_topic_is_picked_on_the_terminal(infer, sites):
    terminal = infer.on_terminal("news", "czech")
    terminal.expect("your own words: ")
    terminal.sendline("2")
    terminal.expect(pexpect.EOF)
    assert re.search(r"Sport, mostly\S*\s+They differ", terminal.before)
    assert "Flood" not in terminal.before


@pytest.mark.parametrize("command", ["news", "repl"])
def test_a_terminal_gets_the_digest_drawn_with_its_links_whole(infer, model, sites, command):
    feed, path = sites[0], "/" + "long-" * 30
    feed.pages["/rss"] = atom("a_b *c*", path)
    with infer.on_terminal(command) as terminal:
        if command == "repl":
            terminal.expect(">")
            terminal.sendline("/news")
        terminal.expect("Topics: ")
    shown = re.sub(r"\x1b\[[\d;]*m", "", terminal.before)
    assert f"a_b *c* ({feed.url}{path}) (" in shown
    assert not re.search(r"##|  \r", shown.partition("Domov")[2])


def test_a_search_finds_other_languages_and_skips_pages_without_the_words(infer, model, sites):
    assert links(infer("news", "high", "water").stdout) == [f"{sites[0].url}/povoden"]
    assert not asked(model, "headlines")


def test_the_digest_enters_a_chat_as_outside_text(infer, model, sites, workspace):
    assert "### Flood" in infer("repl", "-S", "log.jsonl", stdin="/news\nand so?\n").stdout
    assert "### Flood" in str(model.requests[-1].messages)
    assert any(entry.get("outside") == "/news" for entry in read_jsonl(workspace / "log.jsonl"))


def test_the_news_chat_gets_the_news_by_a_tool(infer, model, sites, workspace):
    model.play(call("news_digest", query="czech"), then=editor)
    infer("news", "--chat", "-S", "log.jsonl", stdin="what is new?\n")
    assert "news analyst" in model.requests[0].messages[0]["content"]
    assert {"news_digest", "web_fetch"} <= set(model.requests[0].tool_names)
    assert "### Flood" in model.results[0]
    assert any(entry.get("outside") for entry in read_jsonl(workspace / "log.jsonl"))


def test_no_readable_source_is_a_failure(infer, sites):
    for site in sites:
        site.pages.clear()
    assert "No news source could be read" in infer("news", status=1).stderr


@pytest.mark.parametrize("text", [None, "", "name: x", "- {name: x}", "- {name: x, urls: {a: b}}", "- ["])
def test_a_missing_or_wrong_file_is_named(infer, text):
    if text is not None:
        infer.configure(text, "news.yaml")
    assert "news.yaml" in infer("news", status=1).stderr


@pytest.mark.parametrize("text", ['{"a": [1]}', "```json\n[1]\n```", 'Sure {so}: {"a": [1]} Enjoy!', "[1]"])
def test_json_is_recovered_from_a_fence_or_from_prose(text):
    assert list_under("a", text) == [1]
