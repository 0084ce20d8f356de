"""Usage: infer channels-manager [health]

inference-gateway's name for `infer daemon`.
"""

from infer.cli.daemon import run

__all__ = ["run"]
