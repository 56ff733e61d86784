"""Running a coroutine from synchronous code."""

import asyncio
import contextvars
import sys
from collections.abc import Coroutine
from concurrent.futures import ThreadPoolExecutor
from typing import Any

if sys.platform != "win32":
    lazy import uvloop


def _run_in_new_loop[T](coroutine: Coroutine[Any, Any, T]) -> T:
    return asyncio.run(coroutine, loop_factory=None if sys.platform == "win32" else uvloop.new_event_loop)


def _is_loop_running() -> bool:
    try:
        return asyncio.get_running_loop().is_running()
    except RuntimeError:
        return False


def run_coroutine[T](coroutine: Coroutine[Any, Any, T]) -> T:
    """Run `coroutine` in a new event loop, on another thread if the calling thread already runs one."""
    if not _is_loop_running():
        return _run_in_new_loop(coroutine)
    with ThreadPoolExecutor(1) as executor:
        return executor.submit(contextvars.copy_context().run, _run_in_new_loop, coroutine).result()
