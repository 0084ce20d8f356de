"""Usage: infer channels-manager [health]

inference-gateway's name for `infer daemon`.
"""

from infer.cli.commands.daemon import VERBS, run

__all__ = ["VERBS", "run"]
