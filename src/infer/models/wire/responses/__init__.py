"""OpenAI's Responses."""

from infer.models.wire.responses.reply import decode
from infer.models.wire.responses.request import encode, models_request

__all__ = ["decode", "encode", "models_request"]
