import pytest
from hypothesis import given
from hypothesis import strategies as st

from portal.web.support.scales import compute_ticks


@pytest.mark.parametrize(
    ("values", "unit", "expected_ticks"),
    [([1, 1], "%", [0.8, 0.9, 1]), ([0, 0], "", [0, 0.5, 1]), ([3, 500], "ms", [0, 200, 400, 600])],
)
def test_ticks_are_round_numbers(values, unit, expected_ticks):
    assert compute_ticks(values, unit) == pytest.approx(expected_ticks)


@given(st.lists(st.floats(-1e9, 1e9), min_size=1))
def test_ticks_span_the_values(values):
    ticks = compute_ticks(values, "")

    assert 2 <= len(ticks) <= 4
    tolerance = (ticks[-1] - ticks[0]) * 1e-6 + 1e-8
    assert ticks[0] <= min(values) + tolerance
    assert ticks[-1] >= max(values) - tolerance
