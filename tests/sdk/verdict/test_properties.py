import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from gatebook.verdict.criterion import Criterion
from gatebook.verdict.decision import InterimAnalysis, run_criterion_tests


@given(
    scores=st.lists(st.lists(st.sampled_from([0.0, 1.0]), min_size=2, max_size=2), min_size=1, max_size=12),
    aggregation=st.sampled_from(["pass_rate", "mean", "min", "all_pass"]),
    comparator=st.sampled_from(["gte", "gt", "lte", "lt", "eq"]),
    threshold=st.sampled_from([0, 0.5, 1]),
    data=st.data(),
)
def test_a_criterion_with_an_errored_score_never_passes(scores, aggregation, comparator, threshold, data):
    candidate = np.array(scores)
    candidate.flat[data.draw(st.integers(0, candidate.size - 1))] = np.nan

    criterion = Criterion(candidate, len(scores), comparator, threshold, aggregation)
    assert run_criterion_tests([criterion], InterimAnalysis())[0].status.verdict != "pass"
