"""SIGTERM and SIGINT handling."""

import signal
from queue import Empty, SimpleQueue


class ShutdownSignal:
    """Uses a reentrant `SimpleQueue`. With an `Event`, a second signal could interrupt the lock holder and deadlock."""

    def __init__(self) -> None:
        self._signal_queue: SimpleQueue[int] = SimpleQueue()
        for signal_number in (signal.SIGTERM, signal.SIGINT):
            signal.signal(signal_number, lambda received_signal, _: self._signal_queue.put(received_signal))

    def wait_for_signal(self, timeout_seconds: float) -> bool:
        try:
            return bool(self._signal_queue.get(timeout=timeout_seconds))
        except Empty:
            return False
