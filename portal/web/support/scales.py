"""A chart's labelled value axis."""

import math
from collections.abc import Sequence


def compute_ticks(values: Sequence[float], unit: str) -> list[float]:
    """Return 2 to 4 ascending round numbers that span `values`. Percentages span at least 20 points."""
    low, high = min(values), max(values)
    if unit == "%" and high - low < 0.2:
        low = max(0, min((low + high) / 2 - 0.1, 0.8))
        high = max(high, low + 0.2)
    elif math.isclose(low, high, abs_tol=1e-9):
        low, high = min(low, 0), max(high, 0) if abs(high) > 1e-9 else 1
    magnitude = 10 ** math.floor(math.log10((high - low) / 3))
    for step in (magnitude * factor for factor in (1, 2, 5, 10, 20)):
        # Rounding removes floating-point error, which would add a tick.
        first_index, last_index = math.floor(round(low / step, 9)), math.ceil(round(high / step, 9))
        if last_index - first_index <= 3:
            break
    return [index * step for index in range(first_index, last_index + 1)]
