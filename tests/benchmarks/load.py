"""Concurrency: users during large runs on SQLite, and several workers on PostgreSQL."""

import random
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import requests

from tests.benchmarks.harness import MAX_CONCURRENCY, make_sum_examples, measure_seconds, print_measurement
from tests.benchmarks.runs import METRICS
from tests.support.postgres import start_temporary_postgres
from tests.support.processes import wait_until
from tests.support.server import ServerFixture
from tests.support.tenant import TenantFixture

SUITES, RUNS = "/v1/evaluations/suites", "/v1/evaluations/runs"


def simulate_concurrent_users(environment, user_count, duration_seconds, case_count):
    """Count the HTTP statuses of users who read, create suites and start runs during two runs of `case_count` cases."""
    developer = environment.developer
    developer.connect_target(environment, config={"model": "0"}, max_concurrency=MAX_CONCURRENCY)
    large_runs = [developer.start_run(developer.create_suite(make_sum_examples(case_count), METRICS)) for _ in range(2)]
    small_suite = developer.create_suite(make_sum_examples(5))
    deadline = time.monotonic() + duration_seconds

    def simulate_user(user_index):
        generator, status_counts = random.Random(user_index), Counter()
        suite_body = {"target": "a", "metrics": [{"name": "contains", "threshold": 1}], "cases": make_sum_examples(5)}
        while time.monotonic() < deadline:
            name = f"{user_index}-{status_counts.total()}"
            method, path, request_body = generator.choice(
                [
                    *(("GET", path, None) for path in (SUITES, RUNS, f"{RUNS}/{large_runs[0]['id']}/results")),
                    ("POST", SUITES, suite_body | {"name": name, "dataset": {"ref": name}}),
                    ("POST", RUNS, {"suite_id": small_suite["id"]}),
                ]
            )
            url = environment.install.url + path
            response = requests.request(method, url, json=request_body, headers=environment.http.headers)
            status_counts[response.status_code] += 1
            time.sleep(generator.uniform(0, 1))
        return status_counts

    with ThreadPoolExecutor(user_count) as executor:
        status_counts = sum(executor.map(simulate_user, range(user_count)), Counter())
    assert [developer.wait_for_run(run)["status"] for run in large_runs] == ["passed"] * 2
    assert "locked" not in environment.install.log.read_text()
    return status_counts


def run_benchmark(environment):
    status_counts = simulate_concurrent_users(environment, user_count=50, duration_seconds=60, case_count=10_000)
    print_measurement("50 people for a minute beside two 10,000-case runs: statuses", dict(status_counts))
    with (
        start_temporary_postgres() as postgres,
        tempfile.TemporaryDirectory() as directory,
        ServerFixture(Path(directory), postgres.new_database(), worker_runs=2) as install,
    ):
        install.start_server("--no-worker")
        developer = TenantFixture(install).developer
        for version in range(6):
            developer.connect_target(environment, f"helper@{version}", config={"model": "200"})
        suite = developer.create_suite(make_sum_examples(80))

        def run_six_targets():
            runs = [developer.start_run(suite, target=f"helper@{version}") for version in range(6)]
            for run in runs:
                developer.wait_for_run(run)

        for worker_count in (1, 2, 3):
            install.start_command("worker")
            wait_until(lambda expected=worker_count: len(install.execute_sql("SELECT 1 FROM workers")) == expected)
            time.sleep(2)
            elapsed_seconds = measure_seconds(run_six_targets)
            print_measurement(
                f"Six runs on a slow endpoint; workers of two runs each: {worker_count}",
                f"{480 / elapsed_seconds:.0f} answers a second",
            )
