"""Each example's change in score between two targets."""

import numpy as np

from gatebook.engine.plan import Plan
from gatebook.engine.score_matrix import ScoreMatrix
from gatebook.suites.comparisons import get_score_range
from gatebook.verdict.aggregation import Floats, compute_gains, reduce_repeats

# By key of each comparable check: each member's gain over the baseline, or NaN if either score is missing.
ScoreChanges = dict[str, Floats]


def compute_changes(plan: Plan, candidate: ScoreMatrix, baseline: ScoreMatrix) -> ScoreChanges:
    """Unbounded scores, such as latency, are omitted because they differ in every run."""
    changes = {}
    for planned in plan.checks:
        check = planned.check
        if check.comparator != "eq" and get_score_range(check, planned.scorer.scale)[1] is not None:
            candidate_values, baseline_values = (
                reduce_repeats(check.aggregation, matrix.get_check_scores(planned, check.aggregation))
                for matrix in (candidate, baseline)
            )
            gains = compute_gains(candidate_values, baseline_values, check.effective_comparator)
            if not np.isnan(gains).all():
                changes[check.check_key] = gains
    return changes
