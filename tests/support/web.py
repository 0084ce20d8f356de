"""A web site on loopback, and a real searx that searches it."""

import shutil
import socket
import subprocess
import threading
from contextlib import contextmanager
from http.server import ThreadingHTTPServer
from pathlib import Path

from ruamel.yaml import YAML

from support.command import need, wait_until
from support.model import Handler, Http, Seen

SEARX_EXAMPLE = Path("/usr/share/doc/searx/examples/settings.yml")


def html(body, status=200, kind="text/html"):
    return Http(body, status, {"Content-Type": kind})


def redirect(location):
    return Http("", 302, {"Location": location})


class Visit(Handler):
    def serve(self):
        raw = self.rfile.read(int(self.headers["Content-Length"] or 0))
        self.server.visits.append(Seen(self.path, dict(self.headers) | {":method": self.command}, raw, 0, 0))
        page = self.server.pages.get(self.path.partition("?")[0], html("Not here", 404))
        page(self) if callable(page) else self.answer(page)

    do_GET = do_POST = do_PUT = do_DELETE = serve  # noqa: N815


class Site(ThreadingHTTPServer):
    """`pages` maps a path to a response, or to a function that answers through the handler."""

    def __init__(self, address="127.0.0.1"):
        super().__init__((address, 0), Visit)
        self.url = f"http://{address}:{self.server_port}"
        self.pages, self.visits = {}, []
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        pass  # clients hang up on purpose


@contextmanager
def searx(folder, index):
    """Its URL. Its one engine reads [{"u": url, "t": title, "c": content}] from the URL `index`."""
    need(shutil.which("searx-run") and SEARX_EXAMPLE.exists(), "searx is not installed")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    settings = YAML(typ="safe").load(SEARX_EXAMPLE)
    settings["server"] |= {"port": port, "bind_address": "127.0.0.1", "secret_key": "for-the-tests"}
    engine = {"name": "local", "shortcut": "l", "engine": "json_engine", "categories": "general", "enable_http": True}
    fields = {"search_url": index + "?q={query}", "url_query": "u", "title_query": "t", "content_query": "c"}
    YAML(typ="safe").dump(settings | {"engines": [engine | fields]}, folder / "searx.yml")
    env = {"SEARX_SETTINGS_PATH": str(folder / "searx.yml"), "HOME": str(folder), "PATH": "/usr/bin:/bin"}
    with subprocess.Popen(["searx-run"], env=env, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as server:
        try:
            wait_until(lambda: _listens(port), 40)
            yield f"http://127.0.0.1:{port}"
        finally:
            server.kill()


def _listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
