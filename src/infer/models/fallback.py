"""Other models, for when a provider is down."""

import time
from collections.abc import Callable, Sequence

from infer.core.cancel import Cancel
from infer.core.errors import ModelUnavailable
from infer.core.events import Event, Retry
from infer.core.messages import Message
from infer.core.model import Model, Request

REST_SECONDS = 300  # how long a model that was down is passed over


class WithFallbacks:
    def __init__(self, models: Sequence[Model]) -> None:
        self._models = models
        self._back_at = dict.fromkeys(models, 0.0)

    @property
    def name(self) -> str:
        return self._in_order()[0].name

    @property
    def window(self) -> int | None:
        return self._in_order()[0].window

    def reply(self, request: Request, show: Callable[[Event], None], cancel: Cancel) -> Message:
        model, *others = self._in_order()
        for following in others:
            try:
                return model.reply(request, show, cancel)
            except ModelUnavailable as error:
                self._back_at[model] = time.monotonic() + REST_SECONDS
                show(Retry(f"{str(error).splitlines()[0]} Falling back to {following.name}.", 0))
                model = following
        return model.reply(request, show, cancel)

    def close(self) -> None:
        for model in self._models:
            model.close()

    def _in_order(self) -> list[Model]:
        return sorted(self._models, key=lambda model: self._back_at[model] > time.monotonic())
