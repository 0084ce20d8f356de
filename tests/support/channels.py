"""A channel opened and listened to as the daemon does it."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from queue import Queue

from infer.core.cancel import Cancel
from infer.host.channels.registry import open_channels
from infer.host.settings.load import load


class Notebook(dict):
    put = dict.__setitem__


class Inbox(Queue):
    def __init__(self, failures):
        super().__init__()
        self.failures = failures

    def receive(self, incoming):
        if self.failures:
            self.failures -= 1
            raise OSError("the disk is full")
        self.put(incoming)

    def next(self):
        return self.get(timeout=10)


@contextmanager
def opened(infer, options):
    infer.configure(options, "channels.yaml")
    channels = open_channels(load(infer.workspace, infer.env, {}))
    try:
        yield channels
    finally:
        for channel in channels.values():
            channel.close()


@contextmanager
def listening(channel, notes=None, failures=0):
    inbox, stop = Inbox(failures), Cancel()
    with ThreadPoolExecutor() as threads:
        inbox.ended = threads.submit(channel.listen, inbox.receive, Notebook() if notes is None else notes, stop)
        try:
            yield inbox
        finally:
            stop.set()
    inbox.ended.result()


def post(address, body, headers, method="POST", path="/hook"):
    with closing(HTTPConnection(address, timeout=10)) as connection:
        connection.request(method, path, body, headers)
        response = connection.getresponse()
        return response.status, response.read().decode()
