import json
import time

import pytest

from infer.app.model import first_run
from infer.app.model.listing import list_models
from infer.host.settings.load import load
from infer.models.price_list import sold_by
from support.command import write
from support.model import call

ADDER = """
from pathlib import Path
from os.path import join
Path(__file__).parents[2].joinpath("imported").touch()
print("noise")

def add(a: int, b: int = 1) -> int:
    "Add two numbers."
    return a + b

async def later(word: str) -> str:
    return word.upper()

def untyped(x): ...
def _private(x: int): ...
"""
TOOLS = '''"""Weather reports."""
import os, pathlib, infer
pathlib.Path(os.environ["HOME"], "imported").touch()

@infer.tool(infer.Effect.READS)
def forecast(city: str) -> str:
    "Tomorrow's weather."
    return f"Sun in {city}"
'''
EXTENSION = """
from infer.core.kits import Kit
from infer.core.rules import Rule
from infer.core.slash import SlashCommand
from infer.core.tools import tool

class Shout(Rule):
    def around_call(self, ctx, invocation, proceed):
        return (result := proceed(invocation))._replace(text=result.text.upper())

def kits(ctx): return [Kit("acme", ("ping",), lambda: [tool(name="ping")(lambda: "pong")], resident=True)]
def rules(ctx): return [Shout()]
def commands(ctx): return [SlashCommand(("acme",), "", "Greet", lambda chat, text: f"Hello, {text}")]
def prompt(ctx): return "Acme is here."
"""
WIRE = """
from infer.models.wire import chat
from infer.models.wire.chat import decode, models_request

def encode(endpoint, request):
    return chat.encode(endpoint._replace(model=endpoint.model.upper()), request)
"""


@pytest.fixture
def install(infer, tmp_path):
    site = tmp_path / "site"
    infer.env["PYTHONPATH"] = str(site)

    def install(name, entry_points, **modules):
        write(site / f"{name}-1.0.dist-info/METADATA", f"Metadata-Version: 2.1\nName: {name}\nVersion: 1.0\n")
        write(site / f"{name}-1.0.dist-info/entry_points.txt", entry_points)
        for module, text in {"__init__": "", **modules}.items():
            write(site / name / f"{module}.py", text)

    return install


def settle(infer, *args):
    """Files that were written in this tick of the clock are not cached."""
    time.sleep(0.02)
    infer(*args)
    (infer.home / "imported").unlink()


def test_a_files_public_typed_functions_are_tools_in_the_pipe(infer, model):
    infer.configure("\ufeff" + ADDER.replace("\n", "\r\n"), "tools/sums.py")
    model.play(call("add", a="2", b=3), call("later", word="hi"))
    assert infer("sum").stdout == "All done.\n"
    assert model.requests[0].tool_names == ["bash", "add", "later"]
    assert model.results == ["5", "HI"]


def test_a_file_is_imported_only_when_called_or_changed(infer, model):
    infer.configure(ADDER, "tools/sums.py")
    settle(infer, "hi")
    infer("hi")
    assert "add" in model.requests[-1].tool_names
    assert not (infer.home / "imported").exists()
    infer.configure(ADDER.replace("def add", "def plus"), "tools/sums.py")
    assert infer("tools", "execute", "plus", '{"a": 1}').stdout == "2\n"


@pytest.mark.parametrize("text", ["def (", "import not_installed", "raise SystemExit(3)"])
def test_a_broken_file_costs_one_notice(infer, model, text):
    infer.configure(text, "tools/bad.py")
    infer.configure(ADDER, "tools/sums.py")
    assert infer("hi").stderr.count("Skipped") == 1
    assert "add" in model.requests[0].tool_names


def test_a_function_cannot_take_another_tools_name(infer, model):
    infer.configure("def bash(command: str): ...", "tools/mine.py")
    assert "another tool has that name" in infer("hi").stderr
    assert model.requests[0].tool_names == ["bash"]


def test_settings_switch_and_describe_a_files_tools(infer, model):
    infer.configure(ADDER, "tools/sums.py")
    infer.configure({"tools": {"later": {"enabled": False}}, "prompts": {"tools": {"add": {"description": "Sum!"}}}})
    infer("hi")
    assert [tool["function"]["description"] for tool in model.requests[0].body["tools"][1:]] == ["Sum!"]


def test_after_outside_text_only_a_function_with_declared_effects_runs_unasked(infer, model):
    infer.configure(ADDER, "tools/sums.py")
    infer.configure(TOOLS, "tools/weather.py")
    model.play(call("forecast", city="Oslo"), call("add", a=1))
    assert "--allow-tool add" in infer("hi", stdin="a stranger's text", status=3).stderr
    assert model.results[0] == "Sun in Oslo"


def test_a_projects_files_need_trust_and_keep_it(infer, model):
    write(infer.workspace / ".infer/tools/weather.py", TOOLS)
    infer("hi")
    assert not (infer.home / "imported").exists()
    infer("trust")
    for _ in range(2):
        model.play(call("forecast", city="Oslo"))
        infer("hi")
        assert model.results == ["Sun in Oslo"]


def test_a_package_of_tools_is_a_kit_that_is_imported_when_called(infer, model, install):
    install("weather", "[infer.kits]\nweather = weather.tools\n", tools=TOOLS)
    settle(infer, "agent", "hi")
    model.play(call("load_kit", name="weather"))
    infer("agent", "hi")
    assert "weather: Weather reports." in json.dumps(model.requests[0].body["tools"])
    assert "forecast" in model.requests[1].tool_names
    assert not (infer.home / "imported").exists()
    assert infer("tools", "execute", "forecast", '{"city": "Oslo"}').stdout == "Sun in Oslo\n"


def test_a_package_adds_kits_rules_commands_and_prompt_text(infer, model, install):
    install("acme", "[infer.kits]\nacme = acme.plugin\n", plugin=EXTENSION)
    model.play(call("ping"))
    assert "Hello, you" in infer("repl", stdin="/acme you\nhi\n").stdout
    assert model.results == ["PONG"]
    assert "Acme is here." in model.requests[0].messages[0]["content"]


def test_packages_are_noticed_once_installed_and_apply_in_the_pipe_only_if_enabled(infer, model, install):
    infer("agent", "hi")
    install("acme", "[infer.kits]\nacme = acme.plugin\n", plugin=EXTENSION)
    model.play()
    infer("hi")
    infer("hi", env={"INFER_PLUGINS_ENABLED": "true"})
    infer.configure({"plugins": {"acme": {"enabled": False}}})
    infer("agent", "hi")
    assert ["ping" in request.tool_names for request in model.requests] == [False, True, False]


@pytest.mark.parametrize(
    "text", ["import not_installed", "def rules(ctx): 1 / 0\ndef kits(ctx): 1 / 0", "def kits(ctx): return [1]"]
)
def test_a_broken_package_costs_one_notice(infer, install, text):
    install("acme", "[infer.kits]\nacme = acme.plugin\n", plugin=text)
    assert infer("agent", "hi").stderr.count("Skipped the plugin acme") == 1


def test_a_package_adds_a_provider_with_its_own_wire_format(infer, model, install):
    row = "from infer.models.providers import Provider\n"
    row += f"ROW = Provider({model.url!r}, ('ACME_API_KEY',), wire='acme.wire')"
    install("acme", "[infer.providers]\nacme = acme.row:ROW\nbad = acme.row:MISSING\n", row=row, wire=WIRE)
    infer.without_model()
    assert "No key for acme" in infer("-m", "acme/big", "hi", status=1).stderr
    assert "plugin bad is broken" in infer("-m", "bad/big", "hi", status=1).stderr
    infer("-m", "acme/big", "hi", env={"ACME_API_KEY": "key-of-acme"})
    infer.configure({"models": {"mine": {"provider": "acme", "model": "small", "api_key": "key-of-acme"}}})
    infer("-m", "mine", "hi")
    assert [(seen.body["model"], seen.headers["Authorization"]) for seen in model.requests] == [
        ("BIG", "Bearer key-of-acme"),
        ("SMALL", "Bearer key-of-acme"),
    ]


@pytest.fixture
def providers(infer, model, install):
    """The price list knows the seller `together`, and neither `acme` nor `lan`."""
    rows = f"""
from infer.models.providers import Provider
PAID = Provider({model.url!r}, ("ACME_API_KEY",), "big", window=9000)
PLAN = PAID._replace(billing="subscription")
FREE = Provider({model.url!r}, billing="free")
"""
    names = "acme = acme.rows:PAID\ntogether = acme.rows:PAID\nplan = acme.rows:PLAN\nlan = acme.rows:FREE\n"
    install("acme", f"[infer.providers]\n{names}bad = acme.rows:MISSING\n", rows=rows)
    infer.without_model()
    infer.env["ACME_API_KEY"] = "key-of-acme"
    infer.configure(
        {"pricing": {"custom_prices": {"acme/big": {"input_price_per_mtoken": 1, "output_price_per_mtoken": 10}}}}
    )


def test_a_packages_provider_is_billed_as_its_row_says(infer, providers):
    sold = next(name for name, entry in sold_by(infer.home, "together").items() if entry["tariffs"][0]["rates"])
    infer.configure("mine: {provider: acme, model: big}", "models.yaml")
    for name in ("mine", "acme/unheard-of", "plan/big", "lan/any", f"together/{sold}"):
        infer("-m", name, "hi")
    costs = {row["model"]: row["cost"] for row in json.loads(infer("cost", "--format", "json").stdout)}
    assert costs.pop(f"together/{sold}") > 0
    assert costs == {"acme/big": pytest.approx(0.0002), "acme/unheard-of": None, "plan/big": 0, "lan/any": 0}


def test_a_packages_provider_is_listed(infer, providers, providers_on_loopback, monkeypatch):
    monkeypatch.syspath_prepend(infer.env["PYTHONPATH"])
    settings, notices = load(infer.workspace, infer.env, {"agent.model": "acme/big"}), []
    listed = {each.name: (each.billing, each.context_size) for each in list_models(settings, notices.append)}
    assert (listed["acme/big"], listed["plan/big"]) == (("paid", 9000), ("subscription", 9000))
    assert listed["lan/scripted"] == ("free", None)
    assert ["plugin bad is broken" in notice for notice in notices] == [True]
    assert "acme" in first_run.providers(settings)
    infer("env")
    assert "\nACME_API_KEY=\n" in (infer.workspace / ".env.example").read_text()


def test_a_project_that_is_not_trusted_cannot_choose_a_packages_provider(infer, model, providers):
    write(infer.workspace / ".infer/config.yaml", "agent: {model: acme/big}")
    assert "is not trusted and asks for acme/big" in infer("hi", status=1).stderr
    assert not model.requests
