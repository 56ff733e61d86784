"""Comparison and aggregation of scores, with a tolerance for floating-point error."""

import math
from typing import Literal

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Comparator = Literal["gte", "gt", "lte", "lt", "eq"]
Aggregation = Literal["pass_rate", "mean", "min", "all_pass"]


def is_satisfied(value: float | None, comparator: Comparator, threshold: float) -> bool:
    if value is None:
        return False
    if math.isclose(value, threshold, rel_tol=1e-12, abs_tol=1e-12):
        return comparator in ("gte", "lte", "eq")
    return comparator in (("gte", "gt") if value > threshold else ("lte", "lt"))


def is_upper_bound(comparator: Comparator) -> bool:
    return comparator in ("lte", "lt")


def compute_mean(values: Floats) -> float:
    return math.fsum(values.tolist()) / len(values)


def is_minimum_aggregation(aggregation: Aggregation) -> bool:
    return aggregation in ("min", "all_pass")


def is_pass_aggregation(aggregation: Aggregation) -> bool:
    return aggregation in ("pass_rate", "all_pass")


def reduce_repeats(aggregation: Aggregation, scores: Floats) -> Floats:
    """Reduce each row of `scores` to one value, ignoring errors (NaN). An all-NaN row gives NaN."""
    if scores.shape[1] == 1:
        return scores[:, 0]
    if is_minimum_aggregation(aggregation):
        return np.asarray(np.fmin.reduce(scores, axis=1))
    with np.errstate(invalid="ignore"):
        return np.asarray(np.nansum(scores, axis=1) / np.count_nonzero(~np.isnan(scores), axis=1))


def aggregate_values(aggregation: Aggregation, values: Floats) -> float | None:
    if not len(values):
        return None
    return float(values.min()) if is_minimum_aggregation(aggregation) else compute_mean(values)


def compute_gains(candidate: Floats, baseline: Floats, comparator: Comparator) -> Floats:
    """Positive where `candidate` is better. Rounding differences, as from reordered repeats, count as 0."""
    gains = baseline - candidate if is_upper_bound(comparator) else candidate - baseline
    return np.where(np.isclose(candidate, baseline, rtol=1e-12, atol=1e-12), 0.0, gains)
