"""The benchmarks. They borrow the scripted model and the servers from tests/support."""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
