"""Keeping a number of rows at work until all are done, or until going on makes no sense."""

import resource
import threading
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor

from infer.core.cancel import Cancel
from infer.core.errors import InferError
from infer.fronts.batch.progress import Scoreboard
from infer.fronts.batch.results import Results
from infer.fronts.batch.source import Row
from infer.fronts.batch.task import Outcome

MOST_HELD_BACK = 5000  # results that wait for one slow row
MOST_FAILURES_IN_A_ROW = 20
FILES_PER_JOB = 16


class Run:
    def __init__(self, answer: Callable[[Row], Outcome], results: Results, progress: Scoreboard, stop: Cancel) -> None:
        self._answer, self._results, self._progress, self._stop = answer, results, progress, stop
        self._changed = threading.Condition()
        self._at_work = self._failures = 0
        self._fault: BaseException | None = None

    def through(self, rows: Iterable[Row], jobs: int) -> None:
        """After a fault, the rows at work are finished, since they are paid for. After Ctrl-C they are not."""
        _allow_open_files(256 + jobs * FILES_PER_JOB)
        self._progress.draw()
        with ThreadPoolExecutor(jobs) as pool:
            try:
                for row in rows:
                    with self._changed:
                        self._changed.wait_for(lambda: self._fault or self._has_room(jobs))
                        if self._fault:
                            break
                        self._at_work += 1
                    pool.submit(self._work, row)
                pool.shutdown()
            except (KeyboardInterrupt, SystemExit):
                self._stop.set()
                raise
        if self._fault:
            raise self._fault

    def _has_room(self, jobs: int) -> bool:
        return self._at_work < jobs and self._results.held_back < MOST_HELD_BACK

    def _work(self, row: Row) -> None:
        try:
            outcome = Outcome({"error": row.fault}) if row.fault else self._answer(row)
            with self._changed:
                self._keep(row, outcome)
        except BaseException as fault:
            self._fault = self._fault or fault
        finally:
            with self._changed:
                self._at_work -= 1
                self._changed.notify()

    def _keep(self, row: Row, outcome: Outcome) -> None:
        if "output" in outcome.result:
            self._failures = 0
        elif outcome.is_suspect and not self._results.has_failed_before(row):  # or a rerun would never get past them
            self._failures += 1
        self._progress.erase()
        if not outcome.is_shared:
            self._results.add(row, outcome.result)
        self._progress.count(outcome)
        if outcome.is_shared:
            raise InferError(outcome.result["error"])
        if outcome.is_suspect and self._failures >= MOST_FAILURES_IN_A_ROW:
            raise InferError(f"Stopped after {self._failures} failures in a row: {outcome.result['error']}")


def _allow_open_files(count: int) -> None:
    """macOS starts with 256, which 50 connections use up."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if 0 <= soft < count:
        resource.setrlimit(resource.RLIMIT_NOFILE, (count if hard < 0 else min(count, hard), hard))
