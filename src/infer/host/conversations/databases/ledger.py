"""The spending ledger in PostgreSQL, where several machines share it."""

import json
import time
from collections.abc import Iterator
from itertools import groupby
from typing import cast

from infer.core.context import Settings
from infer.core.messages import Message
from infer.core.usage import Totals, totals, totals_by_model
from infer.host.conversations.databases.choice import open_database
from infer.host.conversations.databases.sql import Sql
from infer.host.spending import Ledger, today


class SharedLedger(Ledger):
    def __init__(self, settings: Settings) -> None:
        super().__init__(settings.home)
        self._database = cast(Sql, open_database(settings, "postgres"))

    def spent_today(self) -> float:
        return float(self._database.run("SELECT sum(cost) FROM infer_spending WHERE day = ?", today())[0][0] or 0)

    def record(self, bill: Message) -> None:
        values = today(), totals([bill]).cost or 0, json.dumps({"time": round(time.time(), 3), **bill})
        self._database.run("INSERT INTO infer_spending (day, cost, bill) VALUES (?, ?, ?)", *values)

    def since(self, first_day: str) -> Iterator[tuple[str, dict[str, Totals]]]:
        rows = self._database.run("SELECT day, bill FROM infer_spending WHERE day >= ? ORDER BY day, id", first_day)
        for day, bills in groupby(rows, lambda row: row[0]):
            yield day, totals_by_model(json.loads(bill) for _, bill in bills)
