"""Pages and API calls, from sending the request to the last byte, with one keep-alive client."""

from tests.benchmarks.harness import MAX_CONCURRENCY, make_sum_examples, measure_median_seconds, print_measurement
from tests.benchmarks.runs import METRICS

SUITES = "/v1/evaluations/suites"


def measure_get_request(environment, name, path, repeat_count=60):
    median_seconds = measure_median_seconds(lambda: environment.send_request("GET", path), repeat_count)
    print_measurement(name, f"{median_seconds * 1000:.1f} ms")


def run_benchmark(environment):
    developer = environment.developer
    for _ in range(998):
        developer.create_suite(make_sum_examples(5))
    medium_suite = developer.create_suite(make_sum_examples(2000), METRICS)
    large_suite = developer.create_suite(make_sum_examples(10_000), METRICS)
    developer.connect_target(environment, config={"model": "0"}, max_concurrency=MAX_CONCURRENCY)
    run = environment.run_suite(large_suite, "helper@1")
    measure_get_request(environment, "GET /healthz, the floor of this client and server", "/healthz", 200)
    measure_get_request(environment, "List 50 of 1,000 suites, API", SUITES, 200)
    measure_get_request(environment, "List 50 of 1,000 suites, page", "/quality/suites")
    measure_get_request(environment, "Read a suite of 2,000 cases, API", f"{SUITES}/{medium_suite['id']}")
    measure_get_request(
        environment, "Details panel of a suite of 10,000 cases", f"/quality/suites/{large_suite['id']}/details"
    )
    measure_get_request(environment, "Run page of 10,000 cases", f"/quality/runs/{run['id']}")
    measure_get_request(
        environment, "Searching those cases for text that none has", f"/quality/runs/{run['id']}?q=absent"
    )
    measure_get_request(
        environment, "200 results of that run, API", f"/v1/evaluations/runs/{run['id']}/results?limit=200"
    )
