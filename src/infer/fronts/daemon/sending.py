"""Sending an answer that has cost work to make, across an outage of the messenger."""

from infer.core.cancel import Cancel
from infer.core.channels import Channel, Unavailable
from infer.fronts.daemon.engine.logs import log

WAITS = (1, 5, 15, *[60] * 60)


def send_patiently(channel: Channel, chat: str, markdown: str, cancel: Cancel, reply_to: str = "") -> list[str]:
    for wait in WAITS:
        try:
            return channel.send(chat, markdown, reply_to=reply_to)
        except Unavailable as error:
            log.warning("%s Sending again in %d s.", error, wait)
        cancel.sleep(wait)
    return channel.send(chat, markdown, reply_to=reply_to)
