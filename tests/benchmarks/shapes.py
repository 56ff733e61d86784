"""Other workloads: long answers, 100 checks, many concurrent small runs, and large exports."""

import time

from tests.benchmarks.harness import MAX_CONCURRENCY, make_sum_examples, measure_seconds, print_measurement
from tests.benchmarks.pages import measure_get_request
from tests.benchmarks.runs import METRICS
from tests.support.factories import make_check

RUNS = "/v1/evaluations/runs"


def measure_run(environment, name, suite, target):
    """Print the run's duration and return its ID."""
    start = time.perf_counter()
    run = environment.run_suite(suite, target, poll_seconds=0.05)
    print_measurement(name, f"{time.perf_counter() - start:.2f} s")
    return run["id"]


def measure_long_answers(environment):
    developer, cases, parameters = environment.developer, make_sum_examples(1000), {"max_tokens": 21_000}
    developer.connect_target(
        environment, "helper@long", config={"model": "0", "parameters": parameters}, max_concurrency=MAX_CONCURRENCY
    )
    run_id = measure_run(environment, "1,000 answers of 100 KB", developer.create_suite(cases, METRICS), "helper@long")
    bare_seconds = measure_seconds(lambda: environment.run_bare_client(cases, "0", **parameters))
    print_measurement("  the bare client", f"{bare_seconds:.2f} s")
    measure_get_request(environment, "  its page", f"/quality/runs/{run_id}", 9)
    measure_get_request(environment, "  a case's panel", f"/quality/runs/{run_id}/cases/3", 9)
    measure_get_request(environment, "  as JSON Lines", f"{RUNS}/{run_id}/export?format=jsonl", 1)
    measure_get_request(environment, "  as CSV", f"{RUNS}/{run_id}/export?format=csv", 1)


def measure_many_checks(environment):
    developer = environment.developer
    dataset = developer.create_dataset(make_sum_examples(2000))
    scorers = [developer.create_scorer("numeric", tolerance=n) for n in range(100)]
    suite = developer.create_frozen_version(
        [make_check(dataset, key=f"c{n}", scorer_ref=scorer["ref"]) for n, scorer in enumerate(scorers)]
    )
    run_id = measure_run(environment, "2,000 cases under 100 checks, each with its own scorer", suite, "helper@1")
    measure_get_request(environment, "  its page", f"/quality/runs/{run_id}", 9)
    measure_get_request(environment, "  50 results, API", f"{RUNS}/{run_id}/results", 9)
    measure_get_request(environment, "  as CSV", f"{RUNS}/{run_id}/export?format=csv", 1)


def measure_small_runs(environment):
    suite = environment.developer.create_suite(make_sum_examples(10), METRICS)

    def run_concurrently():
        runs = [environment.send_request("POST", RUNS, json={"suite_id": suite["id"]}).json() for _ in range(200)]
        assert {environment.developer.wait_for_run(run)["status"] for run in runs} == {"passed"}

    print_measurement(
        "200 runs of 10 cases, started together on one connection", f"{measure_seconds(run_concurrently):.2f} s"
    )


def measure_large_exports(environment):
    suite = environment.developer.create_suite(make_sum_examples(10_000), METRICS)
    run_id = environment.run_suite(suite, "helper@1")["id"]
    for export_format in ("csv", "jsonl", "junit", "markdown"):
        path = f"{RUNS}/{run_id}/export?format={export_format}"
        measure_get_request(environment, f"A run of 10,000 cases as {export_format}", path, 3)
    install, key = environment.install, environment.developer.create_key_client().key["key"]
    output_directory = install.directory / "pulled"
    for arguments in (("pull", suite["id"], output_directory), ("push", output_directory, "--freeze")):

        def run_command(arguments=arguments):
            assert install.run_command(*arguments, GATEBOOK_URL=install.url, GATEBOOK_API_KEY=key).status == 0

        print_measurement(f"gatebook {arguments[0]}, 10,000 cases", f"{measure_seconds(run_command):.2f} s")


def run_benchmark(environment):
    environment.developer.connect_target(environment, config={"model": "0"}, max_concurrency=MAX_CONCURRENCY)
    for measure_workload in (measure_long_answers, measure_many_checks, measure_small_runs, measure_large_exports):
        measure_workload(environment)
