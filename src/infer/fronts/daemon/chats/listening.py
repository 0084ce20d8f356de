"""The source of chat jobs. What answers or stops a running turn cannot wait in the lane behind it."""

import threading
from contextlib import nullcontext, suppress
from functools import partial

from infer.core.cancel import Cancel
from infer.core.channels import Incoming
from infer.core.errors import Cancelled
from infer.fronts.daemon.chats import turn
from infer.fronts.daemon.chats.origin import Origin
from infer.fronts.daemon.chats.questions import take_as_answer
from infer.fronts.daemon.engine.logs import log
from infer.fronts.daemon.work import Daemon

RETRY_SECONDS = 10


def run(daemon: Daemon, stop: Cancel) -> None:
    listeners = [threading.Thread(target=_listen, args=(daemon, name, stop), daemon=True) for name in daemon.channels]
    for listener in listeners:
        listener.start()
    for listener in listeners:
        listener.join()


def _listen(daemon: Daemon, name: str, stop: Cancel) -> None:
    """Any number of daemons can serve a webhook, but only one may poll."""
    has_webhook = name == "whatsapp" or (name == "telegram" and daemon.settings["channels.telegram.webhook_url"])
    with suppress(Cancelled):
        while not stop.is_set:
            try:
                with nullcontext(stop) if has_webhook else daemon.leading(f"channel:{name}", stop) as over:
                    daemon.channels[name].listen(partial(_receive, daemon, name), daemon.notes, over)
            except Exception:
                log.exception("Channel failed", extra={"channel": name})
                stop.sleep(RETRY_SECONDS)


def _receive(daemon: Daemon, channel: str, incoming: Incoming) -> None:
    if not daemon.channels[channel].admits(incoming.sender):
        return
    origin = Origin(channel, incoming.chat, incoming.sender)
    if incoming.text.strip().lower() == "/stop" and daemon.stop_lane(origin.lane):
        return
    if not take_as_answer(daemon, origin, incoming):
        daemon.submit(turn.job_for(origin, incoming))
