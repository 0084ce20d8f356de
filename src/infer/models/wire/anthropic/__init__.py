"""Anthropic's Messages."""

from infer.models.wire.anthropic.reply import decode
from infer.models.wire.anthropic.request import encode, models_request

__all__ = ["decode", "encode", "models_request"]
