"""The benchmarks keep up with the product. Their times are not judged here."""

import json
import subprocess
import sys
from importlib import import_module
from pathlib import Path

from infer.cli.commands import COMMANDS

ROOT = Path(__file__).parents[1]
INTERFACES = {"chat", "acp", "daemon", "channels-manager"}


def test_every_command_has_a_case(monkeypatch):
    monkeypatch.syspath_prepend(ROOT)
    from benchmarks.__main__ import CASES

    timed = {case.lines["command"].split()[0] for case in CASES if "command" in case.lines}
    assert set(COMMANDS) - timed == INTERFACES


def test_every_comparison_can_be_loaded(monkeypatch):
    monkeypatch.syspath_prepend(ROOT)
    from benchmarks.__main__ import COMPARISONS

    assert all(import_module(f"benchmarks.comparisons.{name}").compare for name in COMPARISONS)


def test_a_case_whose_server_is_missing_is_skipped_with_the_reason(tmp_path):
    command = [sys.executable, "-m", "benchmarks", "redis: conversations list"]
    done = subprocess.run(command, cwd=ROOT, env={"PATH": str(tmp_path)}, capture_output=True, text=True, check=True)
    assert "skipped: Redis is not installed" in done.stdout


def test_a_feature_is_timed_through_several_interfaces():
    command = [sys.executable, "-m", "benchmarks", r"long conversation \((command|api)", "--rounds", "1", "--json"]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    timed = [row["interface"] for row in json.loads(done.stdout)["rows"] if "growth" in row]
    assert timed == ["command", "api"], done.stderr
