"""One asyncio loop on a thread, so that synchronous tools can use the libraries that are only asynchronous."""

import asyncio
import threading
from collections.abc import Coroutine
from concurrent.futures import CancelledError, Future
from typing import Any, TypeVar

from infer.core.cancel import Cancel
from infer.core.errors import Cancelled

T = TypeVar("T")


class BackgroundLoop:
    def __init__(self) -> None:
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, name="asyncio", daemon=True)
        self._thread.start()

    def start(self, coroutine: Coroutine[Any, Any, T]) -> Future[T]:
        """Run it until it ends, its future is cancelled or the loop is closed."""
        return asyncio.run_coroutine_threadsafe(coroutine, self._loop)

    def call(self, coroutine: Coroutine[Any, Any, T], cancel: Cancel, timeout: float | None = None) -> T:
        return result_of(self.start(coroutine), cancel, timeout)

    def close(self) -> None:
        """Cancel whatever still runs, and wait for it to tidy up."""
        self.start(_end_other_tasks()).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()


def result_of(future: Future[T], cancel: Cancel, timeout: float | None = None) -> T:
    """The future is cancelled if this raises Cancelled, or TimeoutError after `timeout` seconds."""
    try:
        with cancel.on(future.cancel):
            return future.result(timeout)
    except CancelledError:
        raise Cancelled from None
    finally:
        future.cancel()


async def _end_other_tasks() -> None:
    others = asyncio.all_tasks() - {asyncio.current_task()}
    for task in others:
        task.cancel()
    await asyncio.gather(*others, return_exceptions=True)
    await asyncio.get_running_loop().shutdown_asyncgens()
