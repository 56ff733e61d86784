from tests.benchmarks.harness import start_environment
from tests.benchmarks.load import simulate_concurrent_users


def test_concurrent_writes_during_two_runs_cause_no_lock_error_on_sqlite():
    with start_environment() as environment:
        status_counts = simulate_concurrent_users(environment, user_count=20, duration_seconds=3, case_count=1000)

    assert set(status_counts) == {200, 201, 202}
