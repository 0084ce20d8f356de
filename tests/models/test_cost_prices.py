"""Prices, checked against the library that they come from."""

import subprocess
import sys
from datetime import UTC, datetime

import pytest
from genai_prices import Usage
from genai_prices.data import providers
from hypothesis import given
from hypothesis import strategies as st

from infer.core.model import Request
from infer.host.settings.load import load
from infer.models.catalog import Facts, facts_of
from infer.models.cost import account
from infer.models.endpoint import Endpoint
from infer.models.price_list import look_up

SELLERS = [seller for seller in providers if seller.id in ("anthropic", "openai", "deepseek")]
MODELS = [(seller, model) for seller in SELLERS for model in seller.models if model.context_window]
ASKED = Request("", [{"role": "user", "content": "hi"}])
PLAIN = "openai-compatible"


@pytest.fixture
def facts(home, workspace):
    def of(vendor, model, url="", **variables):
        return facts_of(load(workspace, {"HOME": str(home), **variables}), Endpoint("mine", vendor, model, url))

    return of


@pytest.fixture(scope="module")
def lasting_home(tmp_path_factory):
    return tmp_path_factory.mktemp("home")


@given(
    st.sampled_from(MODELS),
    st.datetimes(datetime(2025, 1, 1), datetime(2028, 1, 1), timezones=st.just(UTC)),
    st.integers(1, 600_000),
    st.integers(0, 200_000),
    st.integers(0, 200_000),
)
def test_cached_prices_agree_with_the_library_at_any_time_and_size(lasting_home, sold, at, fresh, read, written):
    seller, model = sold
    tokens = fresh + read + written
    usage = Usage(input_tokens=tokens, cache_read_tokens=read, cache_write_tokens=written, output_tokens=1000)
    expected = (seller.find_model(model.id) or model).calc_price(usage, seller, genai_request_timestamp=at)
    tariffs = look_up(lasting_home, seller.id, "", model.id).get("tariffs", ())
    if price := Facts(tariffs=tariffs).price(tokens, at.timestamp()):
        ours = fresh * price.input + read * price.cache_read + written * price.cache_write + 1000 * price.output
        assert ours / 1e6 == pytest.approx(float(expected.total_price))


def test_cache_reads_and_writes_have_their_own_prices(facts):
    reply = {"usage": {"input": 7000, "cached": 4000, "cache_written": 2000, "output": 100}}
    account(reply, ASKED, facts("anthropic", "claude-haiku-4-5"))
    assert reply["cost"] == pytest.approx({"input": 0.001 + 0.0004 + 0.0025, "output": 0.0005})


@pytest.mark.parametrize("model", ["openai/gpt-4o", "nobody/knows"])
def test_what_the_provider_billed_wins(facts, model):
    reply = {"usage": {"input": 100, "output": 10, "charged": 0.5}}
    account(reply, ASKED, facts("openrouter", model))
    assert sum(reply["cost"].values()) == pytest.approx(0.5)


@pytest.mark.parametrize(
    ("vendor", "model", "url", "billing", "has_window"),
    [
        ("gemini", "gemini-2.5-pro", "", "paid", True),
        ("bedrock", "us.anthropic.claude-haiku-4-5-20251001-v1:0", "", "paid", True),
        ("requesty", "openai/gpt-4o", "", "paid", True),
        ("openai", "never-heard-of", "", "unknown", False),
        ("vllm", "gpt-4o", "", "free", False),
        ("ollama", "gpt-oss:120b-cloud", "", "subscription", True),
        (PLAIN, "deepseek-chat", "https://api.deepseek.com/v1", "paid", True),
        (PLAIN, "deepseek-chat", "https://llm.example/v1", "unknown", True),
        (PLAIN, "anthropic/claude-haiku-4-5", "https://llm.example/v1", "paid", True),
        (PLAIN, "openai/gpt-oss-120b", "http://localhost:4000/v1", "unknown", False),
        (PLAIN, "gemma4", "http://localhost:11434/v1", "free", False),
    ],
)
def test_a_price_is_given_only_where_it_cannot_mislead(facts, vendor, model, url, billing, has_window):
    known = facts(vendor, model, url)
    assert (known.billing, bool(known.window), known.price() is None) == (billing, has_window, billing == "unknown")


@pytest.mark.parametrize("name", ["OPENAI_GPT_4O", "GPT_4O", "MINE"])
def test_variables_set_prices_by_id_model_or_name(facts, name):
    one = {f"INFER_PRICING_CUSTOM_PRICES_{name}_INPUT_PRICE_PER_MTOKEN": "3"}
    both = one | {f"INFER_PRICING_CUSTOM_PRICES_{name}_OUTPUT_PRICE_PER_MTOKEN": "12"}
    assert facts("openai", "gpt-4o", **one).price()[:3] == (3, 10, 1.25)
    assert facts("openai", "gpt-4o", **both).price() == (3, 12, 3, 3)


def test_a_model_can_be_marked_as_subscribed_to(facts):
    assert facts("openai", "gpt-4o", INFER_PRICING_CUSTOM_PRICES_MINE_REQUIRES_PRO="true").billing == "subscription"


def test_pricing_can_be_switched_off(facts):
    reply = {"usage": {"input": 100, "output": 10, "charged": 0.5}}
    account(reply, ASKED, facts("openai", "gpt-4o", INFER_PRICING_ENABLED="false"))
    assert "cost" not in reply


@pytest.mark.parametrize("model", ["gpt-4o", "never-heard-of"])
def test_a_second_look_up_does_not_import_the_library(home, model):
    look_up(home, "openai", "", model)
    script = f"import sys; from infer.models.price_list import *; look_up(Path(), 'openai', '', {model!r}); "
    imported = subprocess.check_output([sys.executable, "-c", script + "print(*sys.modules)"], cwd=home, text=True)
    assert "genai_prices" not in imported
