"""The gate: false passes when a version may be run again, and its answer's time after many attempts."""

import numpy as np

from gatebook.common.statuses import AttemptStatus
from gatebook.verdict.criterion import Criterion
from gatebook.verdict.decision import CriterionStatus, InterimAnalysis, run_criterion_tests
from portal.gates.attempt_history import AttemptGroup, AttemptHistory, Finding
from tests.benchmarks.harness import measure_seconds, print_measurement
from tests.support.releases import ReleaseFixture
from tests.support.simulation import make_binary_pairs

MAX_TRIES, MARGIN, EXAMPLE_COUNT = 10, 0.03, 1000
_RANDOM_SEED = 2027


def simulate_attempt(random, difference):
    pairs = make_binary_pairs(difference)(random, EXAMPLE_COUNT)
    criterion = Criterion(pairs[:, :1], EXAMPLE_COUNT, "gte", 0, "mean", baseline=pairs[:, 1:], margin=MARGIN)
    status = run_criterion_tests([criterion], InterimAnalysis())[0].status
    return {CriterionStatus.MET: AttemptStatus.PASSED, CriterionStatus.REGRESSED: AttemptStatus.REGRESSED}.get(
        status, AttemptStatus.UNPROVEN
    )


def simulate_releases(difference, version_count):
    """The share of versions that the gate allows within MAX_TRIES, and the share that have a passed run by then."""
    random, allowed_count, passed_count = np.random.default_rng(_RANDOM_SEED), 0, 0
    for _ in range(version_count):
        groups = [
            AttemptGroup(simulate_attempt(random, difference), None, False, False, False, 1, number, number)
            for number in range(1, MAX_TRIES + 1)
        ]
        findings = (AttemptHistory(groups[:count]).decide_state()[0] for count in range(1, MAX_TRIES + 1))
        allowed_count += Finding.PASSED in findings
        passed_count += any(group.status == AttemptStatus.PASSED for group in groups)
    return allowed_count / version_count, passed_count / version_count


def measure_gate_answers(environment):
    release, paths = ReleaseFixture(environment.tenant, 2), {}
    for attempt_count in (10, 1000):
        release.record_version(attempt_count)
        for run in [release.start_run(attempt_count) for _ in range(attempt_count)]:
            environment.developer.wait_for_run(run)
        paths[attempt_count] = f"/v1/gate?target={release.family}@{attempt_count}"
    seconds = {count: [] for count in paths}
    for _ in range(200):
        for count, path in paths.items():
            seconds[count].append(measure_seconds(lambda path=path: environment.send_request("GET", path)))
    for count, samples in seconds.items():
        print_measurement(f"The gate's answer at {count:,} attempts", f"{np.median(samples) * 1000:.1f} ms")


def run_benchmark(environment):
    for name, difference, version_count in (("on the margin", -MARGIN, 10_000), ("equally good", 0, 2000)):
        allowed_rate, passed_rate = simulate_releases(difference, version_count)
        print_measurement(
            f"A version {name}, with {MAX_TRIES} tries, versions: {version_count:,}",
            f"allowed {allowed_rate:.2%}, some run passed {passed_rate:.2%}",
        )
    measure_gate_answers(environment)
