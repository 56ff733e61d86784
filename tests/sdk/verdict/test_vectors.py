import json
from pathlib import Path

import numpy as np
import pytest

from gatebook.verdict import gaffke, group_sequential, intervals
from gatebook.verdict.corrections import adjust_p_values
from gatebook.verdict.criterion import Criterion
from gatebook.verdict.decision import CriterionStatus, InterimAnalysis, get_deciding_status, run_criterion_tests
from gatebook.verdict.sample_size import estimate_sample_size


def expand_run_lengths(value):
    return [item for item, count in value["runs"] for _ in range(count)] if list(value) == ["runs"] else value


VECTORS = json.loads(Path(__file__).with_name("vectors.json").read_text(), object_hook=expand_run_lengths)["vectors"]


def to_float_array(values):
    return np.array(values, float)


def make_criterion(candidate, baseline, bounds, planned, **fields):
    low, high = bounds
    return Criterion(
        to_float_array(candidate), planned, baseline=to_float_array(baseline), low=low, high=high, **fields
    )


def evaluate_threshold(aggregation, examples, comparator, threshold):
    criterion = Criterion(to_float_array(examples), len(examples), comparator, threshold, aggregation)
    return criterion.is_threshold_met(criterion.value)


def compute_pairing(better, **fields):
    criterion = make_criterion(**fields, planned=5, comparator={"higher": "gte", "lower": "lte"}[better], threshold=0)
    return {"d": criterion.differences.tolist(), "R": criterion.span, "complete": criterion.complete_count}


def decide_verdict(criteria, alpha, correction, k, K):
    analysis = InterimAnalysis(alpha, correction, k, K)
    results = run_criterion_tests([make_criterion(**fields) for fields in criteria], analysis)
    status = get_deciding_status(result.status for result in results)
    return {
        "verdict": "continue" if status is CriterionStatus.UNDECIDED and k < K else status.verdict,
        "p": [result.p for result in results],
        "adjusted_p": [result.adjusted_p for result in results],
    }


FUNCTIONS = {
    "threshold": evaluate_threshold,
    "pair": compute_pairing,
    "decide": decide_verdict,
    "paired_p": lambda d, margin, R: gaffke.compute_paired_p(to_float_array(d), margin, R),
    "harm_p": lambda d, margin, R: gaffke.compute_harm_p(to_float_array(d), margin, R),
    "binary_p": lambda wins, losses, n, margin: gaffke.compute_binary_p(wins, losses, n - wins - losses, margin),
    "adjust": lambda p, correction: adjust_p_values(p, correction),
    "obf_constant": lambda alpha, K: group_sequential.compute_boundary_constant(alpha, K),
    "look_levels": lambda alpha, K: [group_sequential.compute_look_level(alpha, k + 1, K) for k in range(K)],
    "sequential_p": lambda p, k, K: group_sequential.compute_sequential_p(p, k, K),
    "look_sizes": lambda N, K: [group_sequential.count_scheduled_examples(k + 1, K, N) for k in range(K)],
    "example_order": lambda ids, seed: [ids[index] for index in group_sequential.shuffle_examples(ids, seed)],
    "wilson": lambda rate, n, tail: list(intervals.compute_wilson_interval(rate, n, tail)),
    "mean_interval": lambda x, lo, hi, tail: list(intervals.compute_mean_interval(to_float_array(x), lo, hi, tail)),
    "hint": lambda n, alpha, K, holm_m, margin, flip: estimate_sample_size(
        n, group_sequential.compute_look_level(alpha / holm_m, K, K), margin, flip
    )._asdict(),
}


@pytest.mark.parametrize("vector", VECTORS, ids=lambda vector: vector["id"])
def test_vector(vector):
    actual, expected = FUNCTIONS[vector["function"]](**vector["input"]), vector["expected"]

    for name in expected if isinstance(expected, dict) else [None]:
        actual_value, expected_value = (actual[name], expected[name]) if name else (actual, expected)
        assert actual_value == expected_value or actual_value == pytest.approx(
            expected_value, abs=vector["abs_tol"], rel=0
        )


@pytest.mark.parametrize("outliers", [0, 3])
def test_inversion_agrees_with_the_recursion(outliers):
    random = np.random.default_rng(7)
    for size, spread in ((300, 0.3), (1500, 0.002), (1500, 0.05)):
        weights = np.append(random.normal(spread / np.sqrt(size), spread, size), [-1.0] * outliers) + outliers / size
        by_recursion = gaffke._compute_by_recursion(weights[weights > 0], -weights[weights < 0])
        by_inversion = gaffke._compute_by_inversion(weights, np.ones(len(weights), int), 10**6)

        assert by_inversion == pytest.approx(by_recursion, abs=1e-11)
