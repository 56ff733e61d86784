"""A check or a slice, with the scores of the examples scheduled so far."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from gatebook.verdict.aggregation import (
    Aggregation,
    Comparator,
    Floats,
    aggregate_values,
    compute_gains,
    is_minimum_aggregation,
    is_satisfied,
    is_upper_bound,
    reduce_repeats,
)


@dataclass(frozen=True, eq=False)
class Criterion:
    # One row per scheduled example and one column per repeat. NaN is an error.
    # Where the aggregation counts passes, a score is 1 or 0.
    candidate: Floats
    planned_count: int
    comparator: Comparator
    threshold: float
    aggregation: Aggregation = "pass_rate"
    low: float = 0.0
    high: float | None = 1.0
    min_samples: int = 1
    min_coverage: float = 1.0
    required: bool = True
    # The baseline's scores for the same examples, if the criterion is tested.
    baseline: Floats | None = None
    margin: float = 0.0
    # The cells of `baseline` that have no usable answer. They leave the comparison without lowering coverage.
    unpaired: NDArray[np.bool_] | None = None

    @property
    def tested(self) -> bool:
        return self.baseline is not None

    @property
    def span(self) -> float:
        return math.inf if self.high is None else self.high - self.low

    @property
    def worst_score(self) -> float:
        return self.low + self.span if is_upper_bound(self.comparator) else self.low

    @cached_property
    def differences(self) -> Floats:
        """Each example's gain over `baseline`. An error counts as `worst_score`, so that errors cannot cause a pass."""
        if self.baseline is None:
            return np.zeros(0)
        imputed = np.where(np.isnan(self.candidate), self.worst_score, self.candidate)
        gains = compute_gains(reduce_repeats("mean", imputed), reduce_repeats("mean", self.baseline), self.comparator)
        return gains[~np.isnan(gains)]

    @property
    def scheduled_count(self) -> int:
        return len(self.candidate)

    @property
    def remaining_count(self) -> int:
        return self.planned_count - self.scheduled_count

    @cached_property
    def values(self) -> Floats:
        reduced = reduce_repeats(self.aggregation, self.candidate)
        return reduced[~np.isnan(reduced)]

    @cached_property
    def value(self) -> float | None:
        return aggregate_values(self.aggregation, self.values)

    @cached_property
    def complete_count(self) -> int:
        errors = np.isnan(self.candidate)
        if self.baseline is not None:
            baseline_errors = (
                np.isnan(self.baseline) if self.unpaired is None else np.isnan(self.baseline) & ~self.unpaired
            )
            errors = np.hstack([errors, baseline_errors])
        return int(np.count_nonzero(~errors.any(axis=1)))

    @property
    def failing_count(self) -> int:
        return sum(not self.is_threshold_met(value) for value in self.values.tolist())

    def is_threshold_met(self, value: float | None) -> bool:
        return is_satisfied(value, self.comparator, self.threshold)

    def is_covered(self, complete_count: int, total_count: int) -> bool:
        if complete_count < self.min_samples:
            return False
        return is_satisfied(complete_count / total_count, "gte", self.min_coverage)

    @property
    def is_minimum_violated(self) -> bool:
        """Whether a score already violates `threshold`, under an aggregation that requires every score to meet it."""
        applies_to_all_scores = is_minimum_aggregation(self.aggregation) and self.comparator in ("gte", "gt")
        return applies_to_all_scores and self.value is not None and not self.is_threshold_met(self.value)

    @property
    def can_be_covered(self) -> bool:
        return self.is_covered(self.complete_count + self.remaining_count, self.planned_count)

    @property
    def can_meet_threshold(self) -> bool:
        """Whether `threshold` would be met if all remaining examples had the most favourable score."""
        if not self.remaining_count:
            return self.is_threshold_met(self.value)
        if self.high is None:
            return True
        lowest, highest = (
            aggregate_values(self.aggregation, np.append(self.values, np.full(self.remaining_count, score)))
            for score in (self.low, self.high)
        )
        if self.comparator == "eq":
            return is_satisfied(lowest, "lte", self.threshold) and is_satisfied(highest, "gte", self.threshold)
        return self.is_threshold_met(lowest if is_upper_bound(self.comparator) else highest)

    @property
    def is_threshold_unreachable(self) -> bool:
        """Whether it would miss its threshold even if every errored and remaining example took the best score."""
        if self.comparator == "eq" or not self.planned_count:
            return False
        best_score = self.low if is_upper_bound(self.comparator) else self.low + self.span
        values = reduce_repeats(self.aggregation, np.where(np.isnan(self.candidate), best_score, self.candidate))
        best_value = aggregate_values(self.aggregation, np.append(values, np.full(self.remaining_count, best_score)))
        return not self.is_threshold_met(best_value)
