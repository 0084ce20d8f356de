"""Each parser that we wrote, fed a sound sample that has been spoilt. It gives a result or an InferError.

The shell grammar, think tags, edits and mail have deeper properties, in their own test files.
"""

import io
import json
import tempfile
from contextlib import closing, suppress
from datetime import UTC, datetime
from itertools import islice
from pathlib import Path
from zoneinfo import ZoneInfo

import pytest
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st
from rich.console import Console

from infer.app.agent import Agent
from infer.app.conversation.transcript import transcript
from infer.app.profiles import CODING
from infer.app.typed import direct
from infer.cli.arguments import parse
from infer.cli.commands import module_of
from infer.cli.flags import SHARED_FLAGS
from infer.core.errors import InferError, LimitReached
from infer.core.events import Nobody
from infer.core.messages import Call, note, user
from infer.core.schema import fit
from infer.core.todos import todos_of
from infer.core.usage import totals
from infer.fronts.batch.source import Layout, Source
from infer.fronts.batch.template import Template
from infer.fronts.chat.input.parser import Parser
from infer.fronts.chat.key_names import key_name
from infer.fronts.chat.markdown import ChatMarkdown, pieces
from infer.host.bash.read_only import only_reads
from infer.host.bash.risk import risk_of
from infer.host.channels.markup import parts_of
from infer.host.channels.whatsapp.outbound import messages_for
from infer.host.conversations.file import ConversationFile
from infer.host.conversations.summary import summarise
from infer.host.files.documents import read_mapping
from infer.host.files.frontmatter import read_frontmatter
from infer.host.schedules.schedule import schedule_from
from infer.host.schedules.timing import moment_of, recurrences, seconds_in, written
from infer.host.settings.editing import write_setting
from infer.host.settings.load import load
from infer.host.settings.places import SettingsFile
from infer.host.settings.schema import SCHEMA
from infer.host.spending import Ledger, today
from infer.host.terminal import harmless, spelled_out
from infer.host.terminal.tables import table
from infer.host.text.json_text import list_under
from infer.host.web.addresses import canonical_url
from infer.host.web.markdown import markdown
from infer.kits.calendar import times
from infer.kits.contacts.card import Card
from infer.kits.mail.text import from_html
from infer.kits.memory.notes import Note
from infer.kits.search.globs import compiled
from infer.kits.shortcuts.templates import command_line
from infer.models.endpoint import Endpoint
from infer.models.failures import refusal
from infer.rules.shape import AnswerInShape, Shape
from support.command import write
from support.damage import damaged_data, damaged_text
from support.model import Http, Reply
from support.streams import STREAMS
from support.wire import ASK, PNG, calling, result

briefly = settings(max_examples=settings().max_examples // 6, suppress_health_check=list(HealthCheck))

PRAGUE = ZoneInfo("Europe/Prague")
NOW = datetime(2030, 1, 1, tzinfo=UTC)
MARKDOWN = "# A\n\n| a | b |\n|---|---|\n| `x` | **y** |\n\n```py\nz\n```\n\n1. [l](https://a.example) <b>c</b> ||\n"
HTML = '<base href="/a"><ol start="2"><li><a href="//b:80/c">d</a></ol><table><tr><td colspan="2">&#233;</table>'
NUMBERS = {"type": "object", "properties": {"a": {"type": "integer"}, "b": {"type": "number"}, "c": {"type": "string"}}}
ENDPOINT = Endpoint("named", "openai", "m", "http://127.0.0.1:1", "", {})
TEXTS = {
    "flags": ("-cv --model=a -S b --allow c -- d", lambda text: parse(text.split(" "), SHARED_FLAGS)),
    "shell": ("A=1 ls -l \"$(cat 'a')\" | sh -c 'rm b' >c <<E\nd\nE", lambda text: (only_reads(text), risk_of(text))),
    "by hand": ('read(path="a", limit=1)', direct._parse),
    "arguments": ('{"a": "1", "b": 2, "c": 3}', lambda text: fit(Call("", "", text).arguments, NUMBERS)),
    "cron": ("*/5 1-3 L 2,3 1#2", lambda text: list(islice(recurrences(text, PRAGUE, 0, NOW.timestamp()), 2))),
    "duration": ("1h30.5m", lambda text: seconds_in(text, "It")),
    "moment": ("9999-12-31T18:00+01:00", lambda text: written(moment_of(text, PRAGUE), PRAGUE)),
    "date": ("2030-05-31T18:00+01:00", lambda text: times.spoken(times.parse(text, NOW), NOW)),
    "retry-after": ("Wed, 21 Oct 2015 07:28:00 GMT", lambda text: refusal(ENDPOINT, 429, {"retry-after": text}, b"")),
    "refusal": ('{"error": [{"code": 429}]}', lambda text: refusal(ENDPOINT, 400, {}, as_bytes(text))),
    "csv": ('sep=;\nTitle\n\na;b\n1;"2 ""x"""\n', lambda text: rows(text, "rows.csv")),
    "jsonl": ('{"a": 1}\n{"a": [2]}\n', lambda text: rows(text, "rows")),
    "template": ("{a} {{b}} {input}", lambda text: Template(text).fill({"a": 1})),
    "shortcut": ("git commit -m \"{a}\" && ls 'b' > c", lambda text: command_line(text, {"a": "-x"})),
    "json answer": ('So:\n```json\n{"a": [1.5]}\n```', lambda text: AnswerInShape(Shape({"a": [1]}))._check(text)),
    "json list": ('So {"a": [1]}.', lambda text: list_under("a", text)),
    "glob": ("src/**/[!a-c]*.{py,md}", compiled),
    "url": ("https://a:b@[::1]:80/c?d=%20#e", canonical_url),
    "page": (HTML, lambda text: markdown(text, "https://a.example")),
    "mail": (HTML, from_html),
    "vcard": ("BEGIN:VCARD\r\na.N;CHARSET=UTF-8;ENCODING=QUOTED-PRINTABLE:B=C3=A4;c\\;\r\n d\r\nEND:VCARD", Card),
    "telegram": (MARKDOWN, parts_of),
    "whatsapp": (MARKDOWN, lambda text: messages_for(text, ())),
    "screen": (MARKDOWN, lambda text: [list(Console().render(ChatMarkdown(each[0], "x"))) for each in pieces(text)]),
    "keyboard": ("a\x1b[200~b\x1b[201~\x1b\r\x1b[13;2u\x1b[<0;1;1M", lambda text: list(Parser().feed(text))),
    "key name": ("ctrl+x,f2", key_name),
}


def as_bytes(text):
    return text.encode(errors="surrogatepass")


def rows(text, name):
    return list(Source(io.StringIO(text), name, Layout(), ["a"], lambda notice: None))


def fresh(folder):
    return Path(tempfile.mkdtemp(dir=folder))


def survives(read, *given):
    with suppress(InferError, OSError):  # the command explains both
        read(*given)
    return True


@pytest.mark.parametrize("name", TEXTS)
@briefly
@given(st.data())
def test_any_text_is_read_or_explained(name, data):
    sample, read = TEXTS[name]
    read(sample)
    assert survives(read, data.draw(damaged_text(sample)))


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("by hand", "read(a=" + "[" * 190 + "-" * 9000 + ")"),
        ("cron", "9" * 5000 + " * * * *"),
        ("page", "<p>\ud800"),
        ("keyboard", "\x1b[1:2u\x1b[13999999999999;2u"),
    ],
    ids=lambda value: value[:8],
)
def test_text_that_trips_a_library_is_read_or_explained(name, text):
    assert survives(TEXTS[name][1], text)


@briefly
@given(damaged_text("a\x1b[31mb\x1b]52;c;YQ==\x07c\x9b2J\x1bP+q\x1b\\"))
def test_no_control_code_is_left_for_the_terminal(text):
    for shown in (harmless(text), spelled_out(text), table([{"cell": text}])):
        assert not [each for each in shown if each not in "\t\n" and (each < " " or "\x7f" <= each <= "\x9f")]


def resolve_settings(path):
    loaded = load(path.parent, {"HOME": str(path.parent), "A": "1", "INFER_CONFIG": str(path)})
    return [loaded[name] for name in ("agent.max_turns", "models", "tools.bash.mode.all.deny", "hooks.hooks")]


def change_setting(path):
    before = path.read_bytes()
    try:
        write_setting(load(path.parent, {"HOME": str(path.parent)}), SettingsFile(path), ("agent", "max_turns"), 7)
    except InferError:
        assert path.read_bytes() == before
    else:
        assert "7" in json.dumps(read_mapping(path))


def read_schedule(path):
    return schedule_from(load(path.parent, {"HOME": str(path.parent)}), "a", NOW.timestamp(), read_mapping(path))


def read_ledger(path):
    ledger = Ledger(path.parents[2])
    ledger.record({"usage": {"input": 1}, "cost": {"input": ledger.spent_today()}})
    return [used.text() for _, models in ledger.since("") for used in models.values()]


YAML = "agent: # a\n  max_turns: ${A:-3}\nmodels: {a: &b {model: 'c'}, d: *b}\nhooks:\n  hooks:\n  - name: |\n     e\n"
NOTE = '---\nname: Use when: a\nmetadata:\n  tags: ["b", 2020-01-01]\n  type: !!str "c"\n---\n- A fact\n'
BILL = {"model": "m", "usage": {"input": 1}, "cost": {"input": 0.5}, "day_total": 0.5}
FILES = {
    "yaml settings": ("a.yaml", YAML, resolve_settings),
    "json settings": (
        "a.json",
        '{"agent": {"max_turns": 3}, "tools.bash.mode.all.deny": "[\\"a\\"]"}',
        resolve_settings,
    ),
    "config set": ("a.yaml", YAML, change_setting),
    "front matter": ("a.md", NOTE, lambda path: json.dumps(read_frontmatter(path))),
    "memory": ("a.md", NOTE, lambda path: Note.salvage(path).as_markdown()),
    "schedule": ("a.yaml", "cron_expression: TZ=Asia/Tokyo 0 8 * * ?\nprompt: a\ntools: [b]\n", read_schedule),
    "ledger": (f".infer/spending/{today()}.log", json.dumps(BILL) + "\n", read_ledger),
}


@pytest.mark.parametrize("kind", FILES)
@briefly
@given(st.data())
def test_any_file_is_read_or_explained(tmp_path, kind, data):
    name, sample, read = FILES[kind]
    assert survives(read, write(fresh(tmp_path) / name, as_bytes(data.draw(damaged_text(sample)))))


@briefly
@given(damaged_data(BILL))
@example(BILL | {"cost": "x"})
def test_a_ledger_with_any_value_is_added_up(tmp_path, bill):
    assert read_ledger(write(fresh(tmp_path) / FILES["ledger"][0], json.dumps(bill) + "\n"))


def test_any_value_of_a_setting_is_taken_or_explained(home, workspace):
    for value in ["", "-1", "1e999", "nan", "[", "[[]]", '{"a": null}', "\0", "${", "9" * 5000, '["a",' + "[" * 3000]:
        for name in (name for name in SCHEMA if "*" not in name):
            with suppress(InferError):
                load(workspace, {"HOME": str(home)}, {name: value})[name]
    assert not list(workspace.iterdir())


@pytest.mark.parametrize(
    "value", ["2020-13-45", "!!binary x", "!!bool x", "&a [*a]", "{[1]: 2}", "0x_", "=", "{<<: 1}"]
)
def test_front_matter_that_trips_the_yaml_library_is_read_or_explained(tmp_path, value):
    assert survives(read_frontmatter, write(tmp_path / "a.md", f"---\nname: {value}\n---\nBody"))


def open_agent(infer, log, **overrides):
    price = {f"pricing.custom_prices.scripted.{side}_price_per_mtoken": 1 for side in ("input", "output")}
    usual = {"session": str(log), "client.retry.enabled": False} | price
    env = infer.env | {"HOME": str(log.parent), "AWS_EC2_METADATA_DISABLED": "true"}
    return closing(Agent(load(infer.workspace, env, usual | overrides), CODING, Nobody()))


def damaged_stream(sound):
    by_value = damaged_data(sound.events).map(lambda events: sound._replace(events=events).as_bytes())
    return by_value | damaged_text(sound.as_bytes().decode("latin-1")).map(
        lambda text: text.encode("latin-1", "ignore")
    )


@pytest.mark.parametrize("provider", STREAMS)
@briefly
@given(st.data())
def test_any_reply_is_refused_or_else_saved_and_sent_back(infer, model, tmp_path, provider, data):
    infer.without_model()
    model.play(Http(data.draw(damaged_stream(STREAMS[provider]))), then=Http('{"error": "enough"}', 400))
    entry = {"provider": provider, "model": "scripted", "base_url": model.url, "api_key": "key"}
    chosen, log = {f"models.m.{key}": value for key, value in entry.items()}, fresh(tmp_path) / "log.jsonl"
    with open_agent(infer, log, **chosen, **{"agent.model": "m"}) as agent:
        assert survives(agent.run, user("go"))
        assert len(ConversationFile(log, pytest.fail).read()) == len(agent.ctx.log.entries)
    assert model.requests


@pytest.mark.parametrize("amount", [-1, float("nan"), 1e300])
def test_a_bill_that_cannot_be_true_lifts_no_spending_limit(infer, model, home, amount):
    model.play(then=Reply(calls=[("tree", {})], usage={"prompt_tokens": 1, "completion_tokens": 1, "cost": amount}))
    with (
        open_agent(infer, home / "log.jsonl", **{"budget.max_cost": 1e-6}) as agent,
        pytest.raises(LimitReached, match="spending"),
    ):
        agent.run(user("go"))


LOG = [
    ASK
    | {"time": 1, "images": [PNG], "workspace": "/", "surroundings": {"a": "b"}, "thinking": "on", "attached": True},
    user("Hm", hidden=True, mode="auto", reminders=["a"], skills=["a"], unloads=["a"], mcp=["a"], commands=["a"]),
    calling("a") | {"time": 2, "model": "scripted", "reasoning": "Hm", "replay": {"field": "reasoning_content"}},
    result("a", name="ls", outside=["a"], loads=["web"], todos=[{"content": "a", "status": "pending"}], plan="a"),
    {"role": "assistant", "content": [{"type": "text", "text": "Lunch."}], "time": 3, "refused": "user"} | BILL,
    note("mask", texts={"tool@#1": "Gone"}),
    note("compaction", "So far", keeps=["assistant@3#1"]),
    note("rewind", before="system@#2"),
    note("title", "Lunch", by="model", ancestors={"a": 1}),
]


@briefly
@given(damaged_data(LOG))
@example([ASK, LOG[2] | {"time": None, "replay": 7}])
def test_a_log_with_any_value_is_shown_and_goes_on(infer, model, tmp_path, entries):
    log = write(fresh(tmp_path) / "log.jsonl", saved := "".join(json.dumps(entry) + "\n" for entry in entries))
    with open_agent(infer, log) as agent:
        assert agent.run(user("go on"))["content"]
        read = agent.ctx.log
    assert log.read_text().startswith(saved)
    assert all([transcript(read, "md"), totals(read.entries).text(), summarise("a", log.read_bytes(), 0)])
    assert len(todos_of(read)) <= 1


WHEN = "2030-01-01T00:00:00Z"
SERVER = {"command": "./a", "args": ["b"], "env": {"C": "d"}, "url": "http://127.0.0.1:1"}
EXPORTS = {
    "tmuxai": {
        "config.yaml": {
            "default_model": "a",
            "models": {"a": {"provider": "openrouter", "model": "b", "api_key": "$C", "base_url": "http://d"}},
            "knowledge_base": {"path": "kb", "auto_load": ["e"]},
            "web_search": {"providers": {"brave": {"api_key": "f"}}},
        },
        "mcp.json": {"mcpServers": {"a": SERVER}},
    },
    "cliagent": {
        "config.json": {
            "defaultModel": "openai/b",
            "models": [{"name": "a", "provider": "openai", "model": "b", "baseUrl": "http://c", "maxTokens": 1}],
            "mcp": {"servers": {"a": SERVER}},
            "subagent": {"path": "a"},
            "skill": {"directories": ["a"]},
        },
        "sessions.json": [{"id": "s", "name": "a", "createdAt": WHEN, "updatedAt": WHEN}],
        "sessions/s/data/messages.jsonl": [
            {"type": "user", "content": {"text": "a", "data": "YQ==", "mediaType": "image/png"}},
            {"type": "toolcall", "content": "", "toolCallId": "a", "toolName": "b", "arguments": {}},
        ],
    },
    "ai-webfetch": {
        "config.json": {"model": {"a": {"name": "b", "baseURL": "http://c", "limit": {"context": 9}}}},
        "telegram.json": {"token": "a", "bot": {"allow_unregistered_users": True}},
        "users.json": {"a": {"telegram_id": 1, "memory": ".", "userinfo": "info.json"}},
        "memory.json": {
            "entities": {"a": {"type": "b", "name": "c", "facts": ["d"], "tags": ["e"], "updated": WHEN}},
            "episodes": [{"id": "f", "ts": WHEN, "type": "g", "summary": "h"}],
        },
        "info.json": {"a": {"b": {"value": "c", "always": True}}},
    },
    "inference-gateway": {
        "a.jsonl": [
            {"entry": {"message": {"role": "user", "content": "a"}, "time": WHEN, "images": []}},
            {"entry": {"message": calling("a"), "model": "b", "tool_execution": {"success": True}}},
            {"entry": {"message": result("a")}, "metadata": {"title": "c"}},
        ]
    },
}


@pytest.mark.parametrize("product", EXPORTS)
@briefly
@given(st.data())
def test_files_with_any_value_are_imported_or_explained(tmp_path, product, data):
    home = fresh(tmp_path)
    for name, content in data.draw(damaged_data(EXPORTS[product])).items():
        lines = content if name.endswith(".jsonl") and isinstance(content, list) else [content]
        write(home / "theirs" / name, "\n".join(map(json.dumps, lines)))
    command = module_of("import")
    assert survives(command.run, parse([product, "theirs", "--yes"], command.FLAGS), load(home, {"HOME": str(home)}))
    assert not load(home, {"HOME": str(home)}).faults
