"""Secret values, and the markers that the model sees in their place."""

from infer.host.secrets.masking import Secrets
from infer.host.secrets.recognise import looks_secret

__all__ = ["Secrets", "looks_secret"]
