"""Start-up, memory and stored size. Linux only."""

import re
import signal
import sqlite3
import time
from contextlib import closing
from importlib.metadata import distribution
from pathlib import Path

from packaging.requirements import Requirement

from portal.core.settings import ASSETS
from tests.benchmarks.harness import MAX_CONCURRENCY, make_sum_examples, measure_seconds, print_measurement
from tests.benchmarks.runs import METRICS
from tests.support.factories import make_check
from tests.support.processes import get_worker_pid, list_descendants, stop_process_group, wait_until

# An editable install does not list these files in its metadata.
SOURCE_DIRECTORIES = ("portal", "sdk/gatebook", "templates", "static", "migrations")


def read_memory_mib(pid, file, field):
    return int(re.search(rf"^{field}:\s+(\d+)", Path(f"/proc/{pid}/{file}").read_text(), re.MULTILINE)[1]) / 1024


def measure_database_mib(install):
    with closing(sqlite3.connect(install.directory / "gatebook.db")) as database:
        (size,) = database.execute("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size").fetchone()
    return size / 2**20


def measure_installed_mib():
    """Return the disk usage of the portal and its transitive dependencies, without bytecode."""
    pending, visited = [Requirement("gatebook")], set()
    files = {path for name in SOURCE_DIRECTORIES for path in (ASSETS / name).rglob("*")}
    while pending:
        requirement = pending.pop()
        if (key := (requirement.name, *requirement.extras)) not in visited:
            visited.add(key)
            package, extras = distribution(requirement.name), requirement.extras or {""}
            files.update(file.locate() for file in package.files)
            for dependency in map(Requirement, package.requires or ()):
                if not dependency.marker or any(dependency.marker.evaluate({"extra": extra}) for extra in extras):
                    pending.append(dependency)
    return sum(file.stat().st_blocks for file in files if file.suffix != ".pyc" and file.exists()) * 512 / 2**20


def measure_run_recovery(environment, server):
    developer = environment.developer
    run = developer.start_run(developer.create_suite(make_sum_examples(10_000), METRICS))

    def get_done_count():
        return developer.get_run(run)["progress"]["done"]

    wait_until(get_done_count)
    stop_process_group(server)
    done_count = get_done_count()
    start = time.perf_counter()
    environment.install.start_server()
    wait_until(lambda: get_done_count() > done_count)
    elapsed_seconds = time.perf_counter() - start
    print_measurement("From a restart after kill -9 to the run's next stored answer", f"{elapsed_seconds:.1f} s")


def run_benchmark(environment):
    print_measurement("Installed, without bytecode", f"{measure_installed_mib():.0f} MiB")
    install, developer = environment.install, environment.developer
    stop_process_group(environment.server, signal.SIGTERM)
    start = time.perf_counter()
    server = install.start_server()
    print_measurement("Restart to ready, worker included", f"{time.perf_counter() - start:.1f} s")
    time.sleep(3)
    idle_mib = sum(read_memory_mib(pid, "smaps_rollup", "Pss") for pid in [server.pid, *list_descendants(server.pid)])
    print_measurement("Idle memory of all processes (PSS)", f"{idle_mib:.0f} MiB")
    worker_pid = get_worker_pid(server)

    initial_mib = measure_database_mib(install)
    developer.connect_target(environment, config={"model": "0"}, max_concurrency=MAX_CONCURRENCY)
    suite = developer.create_suite(make_sum_examples(10_000), METRICS, dataset={"ref": "sums"})
    single_seconds = measure_seconds(lambda: environment.run_suite(suite, "helper@1", poll_seconds=0.1))
    peak_mib = read_memory_mib(worker_pid, "status", "VmHWM")
    stored_mib = measure_database_mib(install) - initial_mib
    print_measurement(
        "10,000 cases: the worker's peak RSS, and stored size", f"{peak_mib:.0f} MiB, {stored_mib:.1f} MiB"
    )
    checks = [
        make_check({"ref": "sums"}, threshold, name, scorer_ref=name, case_limit=10_000)
        for name, threshold in METRICS.items()
    ]
    repeated_version = developer.create_frozen_version(checks, repeat_count=20)
    repeated_seconds = measure_seconds(lambda: environment.run_suite(repeated_version, "helper@1", poll_seconds=0.2))
    peak_mib = read_memory_mib(worker_pid, "status", "VmHWM")
    print_measurement(
        "10,000 cases with 20 repeats", f"{repeated_seconds / single_seconds:.1f} times as long, {peak_mib:.0f} MiB"
    )
    measure_run_recovery(environment, server)
