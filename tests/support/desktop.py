"""Displays of the tests' own, with terminals on them that record what they receive."""

import base64
import os
import re
import shutil
import subprocess
import sys
import tempfile
from contextlib import ExitStack, contextmanager
from io import BytesIO
from pathlib import Path

from PIL import Image

from support.command import need, wait_until

NOBODY = 65534
# It asks for clicks in pixels, shows what arrives, and turns green at the word.
RECORDER = r"""
import os, sys, tty
tty.setraw(0)
os.write(1, b"\x1b[?1000h\x1b[?1006h\x1b[?1016h")
with open(sys.argv[1], "wb", 0) as record:
    seen = b""
    while data := os.read(0, 999):
        seen += data
        os.write(1, data.replace(b"\x1b", b"^") + b"\x1b]11;#00c000\a" * (b"green" in seen))
        record.write(data)
"""
SWAY = "xwayland disable\ndefault_border none\noutput HEADLESS-1 resolution 2560x1600 scale 2\n"


class Screen:
    def __init__(self, infer, stack):
        self.infer, self.stack = infer, stack
        self.folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))

    def start(self, *command, env=None, **options):
        quiet = {"stdin": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        place = {"env": self.infer.environment(env), "cwd": self.folder}
        process = self.stack.enter_context(subprocess.Popen(list(map(str, command)), **quiet, **place, **options))
        self.stack.callback(process.terminate)
        return process

    def output(self, *command):
        return subprocess.run(command, env=self.infer.env, capture_output=True, text=True, check=False).stdout

    def recorder(self, app="pad"):
        """A function that gives all that the window has received."""
        self.terminal(app, sys.executable, "-c", RECORDER, record := self.folder / app)
        wait_until(record.exists)
        return lambda: record.read_bytes().decode(errors="replace")


class Xvfb(Screen):
    programs = "Xvfb xdotool xterm"

    def open(self):
        options = "-displayfd 1 -screen 0 1280x800x24 -nolisten tcp -noreset"
        server = self.start("Xvfb", *options.split(), stdout=subprocess.PIPE)
        self.infer.env["DISPLAY"] = f":{int(server.stdout.readline())}"

    def terminal(self, app, *command):
        self.start("xterm", "-class", app, "-T", "Notes", "-b", 0, "-bw", 0, "-geometry", "210x60+0+0", "-e", *command)
        wait_until(lambda: self.output("xdotool", "search", "--onlyvisible", "--class", app))


class Openbox(Xvfb):
    """A window manager puts a frame round each window, and decides the focus."""

    programs = f"{Xvfb.programs} openbox"

    def open(self):
        super().open()
        self.start("openbox", "--startup", f"touch {self.folder}/managed")
        wait_until((self.folder / "managed").exists)


class Sway(Screen):
    programs = "sway grim wtype foot"

    def open(self):
        (self.folder / "config").write_text(SWAY)
        user = {} if os.getuid() else {"user": NOBODY, "group": NOBODY, "extra_groups": []}  # sway refuses root
        if user:
            os.chown(self.folder, NOBODY, NOBODY)
        self.infer.env["XDG_RUNTIME_DIR"] = str(self.folder)
        headless = {"WLR_BACKENDS": "headless", "WLR_RENDERER": "pixman", "WLR_LIBINPUT_NO_DEVICES": "1"}
        self.start("sway", "-c", "config", env=headless, **user)
        [socket] = wait_until(lambda: list(self.folder.glob("sway-ipc.*")))
        self.infer.env |= {"WAYLAND_DISPLAY": "wayland-1", "SWAYSOCK": str(socket)}
        wait_until(lambda: "HEADLESS" in self.output("swaymsg", "-t", "get_outputs"))

    def terminal(self, app, *command):
        self.start("foot", "-a", app, "-T", "Notes", "-o", "pad=0x0", *command)
        wait_until(lambda: f'"{app}"' in self.output("swaymsg", "-t", "get_tree"))


@contextmanager
def opened(kind, infer):
    need(all(map(shutil.which, kind.programs.split())), f"not all of these are installed: {kind.programs}")
    infer.configure({"enabled": True}, "computer_use.yaml")
    with ExitStack() as stack:
        screen = kind(infer, stack)
        screen.open()
        yield screen


def pictures(request):
    found = re.findall(rb"data:image/\w+;base64,([^\"]+)", request.raw)
    return [Image.open(BytesIO(base64.b64decode(data))) for data in found]
