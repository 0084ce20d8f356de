"""From argv to one front or housekeeping command, imported by name."""

import gc
import sys

# Ctrl-C may come while modules load, before `main` can catch it.
sys.excepthook = lambda *raised: None if raised[0] is KeyboardInterrupt else sys.__excepthook__(*raised)
gc.set_threshold(50_000)  # starting makes many objects and little garbage; looking for it took a twentieth of the time
