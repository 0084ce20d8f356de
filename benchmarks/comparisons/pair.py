"""Pair mode in real tmux: how soon the model hears of a finished command, and how much pane text it is sent.

The targets are 100 ms, and 5 times fewer bytes than a full capture each turn, over 20 turns with three busy panes.
"""

import statistics
import time

from benchmarks.scene import Scene
from benchmarks.services import tmux_server
from infer.kits.panes.window import Window
from support.model import call
from support.panes import Beside

TURNS = 20
LINES_A_TURN = 15
SHELLS = ("bash", "zsh", "fish")


def delays(pair, model, pane):
    """Milliseconds from a command's last act to the request that tells of it."""
    pair.open(**{"pair.exec_pane": pane})
    found = []
    for turn in range(TURNS):
        model.play(call("pane_run", command=f"sleep 0.{100 + 7 * turn}; date +%s.%N"))
        pair.say("run it")
        heard = model.requests[-1].at + time.time() - time.monotonic()
        found.append((heard - float(model.results[-1].split()[0])) * 1000)
    return found


def pane_bytes(pair, model, panes):
    """Those that were sent, and those of full captures."""
    window = pair.open().use(Window)
    sent = whole = 0
    for turn in range(TURNS):
        count = LINES_A_TURN if turn else 200
        for pane in panes:
            pair.enter(pane, f"seq -f 'turn {turn}: GET /items/%g 200 OK' {count}", f"turn {turn}: GET /items/{count}")
        pair.say("anything wrong?")
        sent += len(model.requests[-1].messages[-1]["content"].encode())
        whole += sum(len(window.tmux.capture(pane, 200).encode()) for pane in panes)
    return sent, whole


def compare():
    with Scene() as scene:
        scene.callback((pair := Beside(scene.infer, tmux_server(scene))).close)
        panes = [pair.split(shell) for shell in SHELLS]
        pair.tmux("select-layout", "even-horizontal")
        for shell, pane in zip(SHELLS, panes, strict=True):
            times = delays(pair, scene.model, pane)
            yield f"{shell:5} heard after {statistics.median(times):.0f} ms (median), {max(times):.0f} ms at worst"
        sent, whole = pane_bytes(pair, scene.model, panes)
        yield f"{sent} bytes of pane text, against {whole} in full captures: {whole / sent:.1f}x fewer"
