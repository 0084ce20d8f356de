"""From argv to one front or housekeeping command, imported by name."""

import gc

gc.set_threshold(50_000)  # starting makes many objects and little garbage; looking for it took a twentieth of the time
