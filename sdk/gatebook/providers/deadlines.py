"""One timer for the timeouts of many requests. A timer for each takes several percent of a fast request's time."""

import asyncio


class SharedTimeout:
    """All requests have the same timeout, so the oldest one always expires first."""

    def __init__(self, seconds: float) -> None:
        self.seconds = seconds
        self._deadlines: dict[asyncio.Timeout, float] = {}
        self._timer: asyncio.TimerHandle | None = None

    def add_request(self, timeout: asyncio.Timeout) -> None:
        """`timeout` must have been entered. Call `remove_request` before leaving it."""
        loop = asyncio.get_running_loop()
        self._deadlines[timeout] = deadline = loop.time() + self.seconds
        self._timer = self._timer or loop.call_at(deadline, self._expire_requests)

    def remove_request(self, timeout: asyncio.Timeout) -> None:
        self._deadlines.pop(timeout, None)

    def _expire_requests(self) -> None:
        loop, self._timer = asyncio.get_running_loop(), None
        for timeout, deadline in list(self._deadlines.items()):
            if deadline > loop.time():
                self._timer = loop.call_at(deadline, self._expire_requests)
                return
            del self._deadlines[timeout]
            timeout.reschedule(deadline)
