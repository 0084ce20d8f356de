"""Choosing the model."""

from functools import partial

from infer.app.chat import Chat
from infer.app.model import first_run
from infer.app.model.listing import list_models
from infer.fronts.chat.picker import Key, Picker, Row
from infer.fronts.chat.screen import ChatScreen

TABS = ("all", "free", "paid", "subscription")


def show(screen: ChatScreen) -> None:
    assert screen.chat

    def use(name: str | None) -> None:
        if name:
            screen.do(partial(_use, name))

    def save(name: str) -> None:
        picker.dismiss()
        screen.do(partial(_save, name))

    keys = [Key("ctrl+s", "save as default", save)]
    picker = Picker("Model", partial(_rows, screen.chat), tabs=TABS, keys=keys, verb="use", empty="No such model.")
    screen.app.push_screen(picker, use)


def _rows(chat: Chat) -> list[Row]:
    settings, rows = chat.agent.settings, []
    for choice in list_models(settings, chat.ctx.notify):
        cells = choice.row(settings["pricing.currency"])
        context = f"{cells['context']} tokens" if choice.context_size else ""
        price = cells["price"] or choice.billing.replace("unknown", "")
        rows.append(Row(choice.name, (cells["name"], context, price), ("all", choice.billing), choice.current))
    return rows


def _use(name: str, chat: Chat) -> str:
    chat.change_setting("agent.model", name)
    return f"Model: {chat.ctx.model.name}"


def _save(name: str, chat: Chat) -> str:
    report = f"{_use(name, chat)}, saved as the default"
    after = first_run.save(chat.agent.settings, first_run.by_name(name))
    return (
        f"{report}." if after["agent.model"] == name else f"{report}, but {after.source('agent.model')} overrides that."
    )
