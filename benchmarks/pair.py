"""Pair mode in real tmux: how soon the model hears of a finished command, and how much pane text it is sent.

The targets are 100 ms, and 5 times fewer bytes than a full capture each turn, over 20 turns with three busy panes.
"""

import statistics
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from infer.kits.panes.window import Window
from support.chat import Tmux
from support.command import Infer
from support.model import ScriptedModel, call
from support.panes import Beside

TURNS = 20
LINES_A_TURN = 15
SHELLS = ("bash", "zsh", "fish")


def delays(pair: Beside, model: ScriptedModel, pane: str) -> list[float]:
    """Milliseconds from a command's last act to the request that tells of it."""
    pair.open(**{"pair.exec_pane": pane})
    found = []
    for turn in range(TURNS):
        model.play(call("pane_run", command=f"sleep 0.{100 + 7 * turn}; date +%s.%N"))
        pair.say("run it")
        heard = model.requests[-1].at + time.time() - time.monotonic()
        found.append((heard - float(model.results[-1].split()[0])) * 1000)
    return found


def pane_bytes(pair: Beside, model: ScriptedModel, panes: list[str]) -> tuple[int, int]:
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


def main(root: Path) -> None:
    model = ScriptedModel().start()
    infer = Infer(root / "home", root / "work", model.url)
    infer.workspace.mkdir()
    tmux = Tmux(infer, str(root / "socket"))
    pair = Beside(infer, tmux)
    try:
        panes = [pair.split(shell) for shell in SHELLS]
        tmux("select-layout", "even-horizontal")
        for shell, pane in zip(SHELLS, panes, strict=True):
            times = delays(pair, model, pane)
            print(f"{shell:5} heard after {statistics.median(times):.0f} ms (median), {max(times):.0f} ms at worst")
        sent, whole = pane_bytes(pair, model, panes)
        print(f"{sent} bytes of pane text, against {whole} in full captures: {whole / sent:.1f}x fewer")
    finally:
        pair.close()
        tmux("kill-server")
        model.stop()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:  # shells save their history as they end
        main(Path(folder))
