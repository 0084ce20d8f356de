"""The files of the page: our own, and xterm.js from the textual-serve package."""

from importlib.metadata import distribution
from importlib.resources import files
from pathlib import Path

# That package's bundle exports nothing, and ends by starting its own page. These are its minified names.
START = b"window.onload="
EXPORTS = b"window.xterm={Terminal:v.Terminal,Fit:g.FitAddon,Unicode:C.Unicode11Addon,Links:S.WebLinksAddon};"


def page_files() -> dict[str, tuple[bytes, str]]:
    """The content and type of each, by path."""
    own = files(__package__) / "page"
    static = Path(str(distribution("textual-serve").locate_file("textual_serve/static")))
    return {
        "/": ((own / "index.html").read_bytes(), "text/html"),
        "/page.css": ((own / "page.css").read_bytes(), "text/css"),
        **{f"/{name}.js": ((own / f"{name}.js").read_bytes(), "text/javascript") for name in ("page", "tab", "touch")},
        "/xterm.css": ((static / "css/xterm.css").read_bytes(), "text/css"),
        "/xterm.js": ((static / "js/textual.js").read_bytes().replace(START, EXPORTS), "text/javascript"),
    }
