"""A watch on the panes. It tells when they are worth a look, and asks the model what it makes of them."""

import time
from collections.abc import Iterator

from infer.app.chat import Chat
from infer.core.cancel import Cancel
from infer.core.context import Context
from infer.core.events import Text
from infer.core.messages import user
from infer.kits.panes.window import OUTSIDE, Window

SILENCE = "NO_COMMENT"
# In units of pair.wait_interval, which is also the least time between two looks.
GLANCE, SETTLED, RESTLESS = 0.1, 0.2, 6
SHORTEST_INTERVAL = 0.2


class Watch:
    def __init__(self, ctx: Context, goal: str) -> None:
        self.goal = goal
        self.stop = Cancel()
        self._interval = max(ctx.settings["pair.wait_interval"], SHORTEST_INTERVAL)
        self._window = Window(ctx)  # its own: what a silent look saw is still news to the conversation
        self._window.exec_id = ctx.use(Window).exec_id
        self._screens = self._window.fingerprint()
        self._window.changes()

    def moments(self) -> Iterator[None]:
        """Yields whenever it is time for a look. Raises Cancelled once it is stopped."""
        looked = changed = float("-inf")
        unseen_since: float | None = None
        while True:
            self.stop.sleep(GLANCE * self._interval)
            screens, now = self._window.fingerprint(), time.monotonic() / self._interval
            if screens != self._screens:
                self._screens, changed, unseen_since = screens, now, unseen_since or now
            if unseen_since and now - looked >= 1 and (now - changed >= SETTLED or now - unseen_since >= RESTLESS):
                yield
                looked, unseen_since = time.monotonic() / self._interval, None

    def look(self, chat: Chat) -> None:
        """The model gets no tools. Only a look that it comments on enters the conversation."""
        if self.stop.is_set or not (changes := self._window.changes()):
            return
        ctx = chat.ctx
        ctx.cancel.clear()
        seen = ctx.prompts("watch-look", goal=self.goal, panes=changes)
        with chat.agent.holding_log():
            comment = ctx.ask_model(ctx.prompts("watch", silence=SILENCE), seen).strip()
            if comment and SILENCE not in comment.upper() and comment.strip(" .*`").lower() != "no comment":
                ctx.record(user(seen, hidden=True, outside=OUTSIDE))
                ctx.front.show(Text(comment))
                ctx.record({"role": "assistant", "content": comment})

    def close(self) -> None:
        self.stop.set()
