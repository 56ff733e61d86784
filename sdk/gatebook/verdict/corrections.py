"""Multiple-testing corrections of p-values."""

from collections.abc import Sequence
from typing import Literal

import numpy as np

Correction = Literal["none", "holm", "benjamini_hochberg"]


def adjust_p_values(p_values: Sequence[float], correction: Correction) -> list[float]:
    if correction == "none":
        return list(p_values)
    order = np.argsort(p_values, kind="stable")
    sorted_p, ranks, count = np.asarray(p_values, float)[order], np.arange(1, len(order) + 1), len(order)
    adjusted = np.empty(count)
    if correction == "holm":
        adjusted[order] = np.maximum.accumulate((count - ranks + 1) * sorted_p)
    else:
        adjusted[order] = np.minimum.accumulate((count * sorted_p / ranks)[::-1])[::-1]
    return [min(1.0, value) for value in adjusted.tolist()]
