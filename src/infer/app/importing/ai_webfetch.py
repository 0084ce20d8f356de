"""ai-webfetch: its model, users, MCP servers, news sources, Home Assistant and Telegram."""

from pathlib import Path

from infer.app.importing.files import carry_file
from infer.app.importing.move import Move, main_file, reading
from infer.app.importing.people import carry_users
from infer.app.importing.settings import carry_models, carry_section, carry_server, carry_settings
from infer.core.messages import Json
from infer.host.settings.layers import Settings

ALWAYS_THERE = ("web_fetch", "ask_user")  # our pipe has them only if they are switched on


def usual_places(settings: Settings) -> list[Path]:
    return [settings.home / ".config/tgbot"]


def bring(move: Move, source: Path) -> None:
    path = main_file(source, "config.json")
    with reading(path) as config:
        _bring_config(move, config if "model" in config or "language" in config else {"model": config})
    with reading(path.with_name("homeassistant.json")) as config:
        carry_section(move, ("homeassistant",), config)
    with reading(path.with_name("telegram.json")) as config:
        _bring_telegram(move, config)
    with reading(path.with_name("mcp.json")) as servers:
        for name, fields in servers.items():
            carry_server(move, name, {"type": "http", "enabled": False} | fields)
    with reading(news := path.with_name("news.json")) as categories:
        if categories:
            carry_file(move, "news sources", _news_file(move), news.read_bytes())
    with reading(path.with_name("users.json")) as users:
        carry_users(move, users, path.parent)


def _bring_config(move: Move, config: Json) -> None:
    models: dict[str, Json] = {}
    for model, fields in (config.pop("model", None) or {}).items():
        name = fields.pop("name", "")
        models[name if name and name not in models else model] = _model(model, fields)
    carry_models(move, models, "")
    carry_settings(move, config)
    if models:
        carry_settings(move, {f"tools.{name}.enabled": True for name in ALWAYS_THERE})


def _model(model: str, fields: Json) -> Json:
    limit = fields.pop("limit", None) or {}
    return {
        "provider": "openai-compatible",
        "model": model,
        "base_url": fields.pop("baseURL"),
        "context_size": limit.get("context") or None,
        "max_tokens": limit.get("output") or None,
        "video": "whole" if fields.get("videoAsFrames") is None else "frames",
    } | fields


def _bring_telegram(move: Move, config: Json) -> None:
    bot = config.pop("bot", None) or {}
    if bot.pop("allow_unregistered_users", False):
        move.leave("bot.allow_unregistered_users", "here strangers could run commands; see `channels.telegram`")
    if config.pop("chat_id", None):
        move.leave("chat_id", "put it under `chats` in users.yaml, or pass --telegram-chatid")
    own_names = {"bot_token": config.pop("token", None), "enabled": True if bot else None}
    carry_section(move, ("channels", "telegram"), own_names | bot | config)


def _news_file(move: Move) -> Path:
    if move.own["digests.news_config"]:
        return move.own.path("digests.news_config")
    return move.folder / ("news.yaml" if (move.folder / "news.yaml").exists() else "news.json")
