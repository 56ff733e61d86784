"""The statistics: the false pass rate at full size, the calls that early stopping saves, and their speed."""

import numpy as np

from gatebook.verdict.criterion import Criterion
from gatebook.verdict.decision import InterimAnalysis, run_criterion_tests
from gatebook.verdict.intervals import compute_mean_interval
from tests.benchmarks.harness import make_sum_examples, measure_seconds, print_measurement
from tests.benchmarks.pages import measure_get_request
from tests.support.factories import make_check
from tests.support.simulation import make_binary_pairs, make_rare_drops, simulate_runs


def compute_verdict_and_intervals(pairs):
    groups = [pairs, *np.array_split(pairs, 50)]
    criteria = [
        Criterion(group[:, :1], len(group), "gte", 0.5, "mean", baseline=group[:, 1:], margin=0.03) for group in groups
    ]
    run_criterion_tests(criteria, InterimAnalysis())
    return [
        (compute_mean_interval(criterion.values, 0, 1, 0.05), compute_mean_interval(criterion.differences, -1, 1, 0.05))
        for criterion in criteria
    ]


def run_benchmark(environment):
    random = np.random.default_rng(1)
    continuous_pairs = np.clip(random.uniform(0.5, 1, (10_000, 1)) + random.normal(0, 0.1, (10_000, 2)), 0, 1)
    for name, pairs in (("binary", make_binary_pairs(0)(random, 10_000)), ("continuous", continuous_pairs)):
        elapsed_seconds = measure_seconds(lambda pairs=pairs: compute_verdict_and_intervals(pairs))
        print_measurement(f"Verdict and intervals, 10,000 pairs in 50 slices, {name}", f"{elapsed_seconds:.2f} s")

    developer, slices = environment.developer, [{"slice_ref": f"group={n}", "threshold": 0.5} for n in range(50)]
    for version in ("a", "b"):
        developer.connect_target(environment, f"helper@{version}", config={"model": "0"}, max_concurrency=64)
    for count, check_slices in ((100, []), (10_000, slices)):
        examples = [case | {"group": n // 200} for n, case in enumerate(make_sum_examples(count))]
        check = make_check(developer.create_dataset(examples), slices=check_slices, case_limit=count)
        suite = developer.create_frozen_version([check], decision={"rule": "non_inferiority", "margin": 0.03})
        run = developer.run_suite(suite, target="helper@b", baseline="helper@a")
        name = f"Run page, {count:,} pairs in {len(check_slices)} slices"
        measure_get_request(environment, name, f"/quality/runs/{run['id']}")

    options = {"examples": 1000, "margin": 0.03}
    for name, draw_pairs, run_count in (
        ("binary", make_binary_pairs(-0.03), 10_000),
        ("rare large drops", make_rare_drops(-0.03), 2000),
    ):
        for look_count in (1, 5):
            false_pass_rate = simulate_runs(draw_pairs, looks=look_count, runs=run_count, **options)[0]
            print_measurement(
                f"False passes on the margin, {name}, looks: {look_count}, runs: {run_count:,}",
                f"{false_pass_rate:.2%}",
            )
    for name, difference in (("an equal candidate", 0), ("one 15 points worse", -0.15)):
        saved_fraction = simulate_runs(make_binary_pairs(difference), looks=5, runs=2000, **options)[1]
        print_measurement(f"Calls saved by five looks for {name}", f"{saved_fraction:.0%}")
