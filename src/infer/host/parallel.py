"""The same work on many items at once, where one that fails must not spoil the rest."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from typing import TypeVar

from infer.core.context import Context
from infer.core.errors import InferError
from infer.core.events import Progress

T = TypeVar("T")
U = TypeVar("U")


def for_each(ctx: Context, label: str, items: Sequence[T], work: Callable[[T], U]) -> list[U | InferError]:
    """Each item's result or error, in the items' order."""

    def attempt(item: T) -> U | InferError:
        ctx.cancel.check()
        try:
            return work(item)
        except InferError as error:
            return error

    ctx.front.show(Progress(label, 0, len(items)))
    with ThreadPoolExecutor(max(ctx.settings["digests.parallel"], 1)) as pool:
        attempts = [pool.submit(attempt, item) for item in items]
        try:
            for done, finished in enumerate(as_completed(attempts), 1):
                finished.result()
                ctx.front.show(Progress(label, done, len(items)))
        except BaseException:
            ctx.cancel.set()  # the pool waits for its threads
            raise
    return [each.result() for each in attempts]
