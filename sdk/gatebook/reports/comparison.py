"""A comparison with the baseline as one table cell. It imports nothing heavy, so the command line shares it."""

from collections.abc import Callable, Mapping
from typing import Any


def format_comparison(comparison: Mapping[str, Any] | None, format_number: Callable[[float], str]) -> str:
    if comparison is None or (difference := comparison["difference"]) is None:
        return ""
    return f"{'+' * (difference > 0)}{format_number(difference)}, margin {format_number(comparison['margin'])}"
