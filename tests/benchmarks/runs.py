"""Stored runs compared with a bare aiohttp client on the same mock, measured alternately."""

import statistics

from tests.benchmarks.harness import (
    MAX_CONCURRENCY,
    make_sum_examples,
    measure_median_seconds,
    measure_seconds,
    print_measurement,
)
from tests.support.factories import make_check

METRICS = {"exact_match": 0.8, "contains": 0.8, "not_contains": 1}


def print_comparison(name, run_seconds, bare_seconds):
    ratio = run_seconds / bare_seconds
    print_measurement(name, f"{run_seconds:.2f} s, bare client {bare_seconds:.2f} s, ratio {ratio:.2f}")


def compare_with_bare_client(environment, name, case_count, model, repeat_count):
    cases, target = make_sum_examples(case_count), f"agent:helper@{model}"
    environment.developer.connect_target(environment, target, config={"model": model}, max_concurrency=MAX_CONCURRENCY)
    suite = environment.developer.create_suite(cases, METRICS)
    timing_pairs = [
        (
            measure_seconds(lambda: environment.run_suite(suite, target, poll_seconds=0.05)),
            measure_seconds(lambda: environment.run_bare_client(cases, model)),
        )
        for _ in range(repeat_count)
    ]
    run_seconds, bare_seconds = map(statistics.median, zip(*timing_pairs, strict=True))
    print_comparison(name, run_seconds, bare_seconds)


def measure_latency_beside_slow_scorer(environment):
    developer = environment.developer
    developer.connect_target(environment, "helper@50", config={"model": "50"}, max_concurrency=MAX_CONCURRENCY)
    cases = [
        case | {"context": " ".join(f"Order {number} ships from depot {line} within a week." for line in range(500))}
        for number, case in enumerate(make_sum_examples(200))
    ]
    for metrics in ({"latency": 5000}, {"latency": 5000, "faithfulness": 0}):
        run = environment.run_suite(developer.create_suite(cases, metrics), "helper@50")
        print_measurement(
            f"Latency of a 50 ms endpoint, checks: {', '.join(metrics)}", f"{run['checks'][0]['value']:.0f} ms"
        )


def run_benchmark(environment):
    compare_with_bare_client(environment, "10,000 cases, three metrics, 64 at once, no delay", 10_000, "0", 5)
    developer = environment.developer
    small_suite = developer.create_suite(make_sum_examples(10), METRICS)
    median_seconds = measure_median_seconds(lambda: environment.run_suite(small_suite, "helper@0"))
    print_measurement("10 cases, from the request to the verdict", f"{median_seconds:.2f} s")
    compare_with_bare_client(environment, "2,000 cases at 200 ms", 2000, "200", 1)
    compare_with_bare_client(environment, "2,000 cases with long-tailed delays of 200 ms on average", 2000, "~200", 1)

    connection = developer.create_connection(environment.url, max_concurrency=MAX_CONCURRENCY)
    judge = developer.create_scorer("llm_judge", connection=connection["name"], model="200", rubric="correctness")
    check = make_check(developer.create_dataset(make_sum_examples(2000)), scorer_ref=judge["ref"])
    judged_version = developer.create_frozen_version([check])
    run_seconds = measure_seconds(lambda: environment.run_suite(judged_version, "helper@200"))
    bare_seconds = measure_seconds(lambda: environment.run_bare_client(make_sum_examples(2000), "200"))
    print_comparison("2,000 cases at 200 ms, each judged at 200 ms", run_seconds, bare_seconds)
    measure_latency_beside_slow_scorer(environment)
