import pytest

from tests.support.simulation import make_binary_pairs, make_rare_drops, simulate_runs


@pytest.mark.parametrize("looks", [1, 4])
@pytest.mark.parametrize("draw_pairs", [make_binary_pairs(-0.05), make_rare_drops(-0.05)], ids=["binary", "continuous"])
def test_on_the_margin_false_passes_stay_within_alpha(draw_pairs, looks):
    false_pass_rate, _ = simulate_runs(draw_pairs, examples=200, looks=looks, margin=0.05, runs=600)

    assert 0.005 < false_pass_rate <= 0.05


def test_an_equal_candidate_usually_passes_and_stops_early():
    pass_rate, saved_fraction = simulate_runs(make_binary_pairs(0), examples=1000, looks=5, margin=0.03, runs=100)

    assert pass_rate > 0.9
    assert saved_fraction > 0.3
