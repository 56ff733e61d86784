import pytest

from gatebook.scorers.base import Scale, Score
from gatebook.scorers.execution import enforce_range
from tests.support.factories import CASES, make_check
from tests.support.mock_endpoints import get_last_word, make_error_response
from tests.support.tenant import TenantFixture

EXAMPLES = [{"input": f"say {n}", "expected": str(n), "language": "fr" if n < 4 else "en"} for n in range(20)]


def make_outputs(wrong_indexes=()):
    return {case["input"]: "no" if n in wrong_indexes else case["expected"] for n, case in enumerate(EXAMPLES)}


def test_every_aggregation_and_comparator(developer):
    dataset = developer.create_dataset(EXAMPLES)
    developer.record_outputs(make_outputs(wrong_indexes=range(5)))
    threshold_cases = {
        "gte": ({"threshold": 0.75}, "pass"),
        "gt": ({"threshold": 0.75, "comparator": "gt"}, "fail"),
        "lte": ({"threshold": 0.75, "comparator": "lte", "aggregation": "mean"}, "pass"),
        "lt": ({"threshold": 0.75, "comparator": "lt"}, "fail"),
        "eq": ({"threshold": 0.75, "comparator": "eq"}, "pass"),
        "min": ({"threshold": 0.5, "aggregation": "min"}, "fail"),
        "all": ({"threshold": None, "aggregation": "all_pass"}, "fail"),
    }
    checks = [
        make_check(dataset, key=key, required=verdict == "pass") | threshold_fields
        for key, (threshold_fields, verdict) in threshold_cases.items()
    ]
    run = developer.run_suite(developer.create_frozen_version(checks))

    assert [check["verdict"] for check in run["checks"]] == [verdict for _, verdict in threshold_cases.values()]
    assert run["status"] == "passed", "optional checks are only reported"


@pytest.mark.parametrize(("required", "status"), [(True, "failed"), (False, "passed")])
def test_a_failing_slice_fails_its_check_only_if_required(developer, required, status):
    slices = [{"slice_ref": "language=fr", "threshold": 0.8, "required": required}]
    developer.record_outputs(make_outputs(wrong_indexes=[0]))
    run = developer.run_suite(
        developer.create_frozen_version([make_check(developer.create_dataset(EXAMPLES), slices=slices)])
    )

    (check,) = run["checks"]
    assert run["status"] == status
    assert check["value"] == 0.95
    assert check["slices"][0]["value"] == 0.75
    assert (check["verdict"] == "fail") == required
    assert ("language=fr" in run["reason"]) == required


def test_each_check_uses_its_own_split_and_slice(developer):
    dataset = developer.create_dataset(
        [case | {"split": "holdout" if n >= 15 else ""} for n, case in enumerate(EXAMPLES)]
    )
    developer.record_outputs(make_outputs())
    checks = [
        make_check(dataset, key="held", split="holdout"),
        make_check(dataset, key="french", slice_ref="language=fr"),
    ]
    run = developer.run_suite(developer.create_frozen_version(checks))

    assert [check["expected"] for check in run["checks"]] == [5, 4]
    assert run["progress"]["total"] == 9
    assert [list(row["scores"]) for row in developer.list_results(run)] == [["french"]] * 4 + [["held"]] * 5


@pytest.mark.parametrize(("min_samples", "status"), [(18, "passed"), (19, "inconclusive")])
def test_lower_coverage_allows_errors_down_to_min_samples(developer, endpoint, min_samples, status):
    developer.connect_target(
        endpoint(
            lambda call: make_error_response(400, "no") if call.prompt in ("say 0", "say 1") else get_last_word(call)
        )
    )
    version = developer.create_frozen_version(
        [make_check(developer.create_dataset(EXAMPLES), 1, min_coverage=0.9, min_samples=min_samples)]
    )

    assert developer.run_suite(version)["status"] == status


def test_a_large_dataset_is_sampled_uniformly_and_deterministically_and_keeps_a_required_slice(developer, endpoint):
    cases = [{"input": f"say {n}", "expected": str(n), "rare": n in (7, 8)} for n in range(1000)]
    slices = [{"slice_ref": "rare=true", "threshold": 1, "min_samples": 2}]
    developer.connect_target(endpoint())
    version = developer.create_frozen_version(
        [make_check(developer.create_dataset(cases), case_limit=52, slices=slices)]
    )
    first_run, second_run = (developer.run_suite(version) for _ in range(2))

    first_sample, second_sample = (
        [int(row["output"]) for row in developer.list_results(run)] for run in (first_run, second_run)
    )
    assert first_sample == second_sample
    assert first_run["checks"][0]["expected"] == 52
    assert first_run["checks"][0]["available"] == 1000
    assert {7, 8} <= set(first_sample)
    assert all(4 <= sum(n // 100 == decile for n in first_sample) <= 8 for decile in range(10))
    assert 15 < sum(n % 2 for n in first_sample) < 37


def test_five_repeats_are_five_calls_and_one_example(developer, endpoint):
    model = endpoint(lambda call: str(call.number))
    developer.connect_target(model)
    dataset = developer.create_dataset([{"input": "count", "expected": "1"}])
    run = developer.run_suite(developer.create_frozen_version([make_check(dataset, 0.2)], repeat_count=5))

    assert sorted(row["output"] for row in developer.list_results(run)) == ["1", "2", "3", "4", "5"]
    assert len(model.calls) == 5
    assert run["checks"][0]["scored"] == 1
    assert run["checks"][0]["value"] == 0.2


def test_the_timeout_ends_a_run_as_inconclusive(developer, endpoint):
    developer.connect_target(endpoint(delay=30))
    run = developer.run_suite(developer.create_frozen_version([make_check(developer.create_dataset())], timeout_ms=300))

    assert run["status"] == "inconclusive"
    assert run["reason"] == "The run reached its timeout."


@pytest.mark.sqlite_only
def test_the_timeout_ends_a_run_that_no_worker_dequeues(new_install):
    install = new_install()
    install.start_server("--no-worker")
    developer = TenantFixture(install).developer
    developer.record_outputs({"a": "b"})
    version = developer.create_frozen_version([make_check(developer.create_dataset())], timeout_ms=1)

    assert "No worker claimed it" in developer.run_suite(version)["reason"]


def test_a_run_may_lower_the_budget_but_not_raise_it(developer):
    developer.record_outputs(make_outputs())
    version = developer.create_frozen_version([make_check(developer.create_dataset())], budget_tokens=100)

    assert developer.start_run(version, 422, budget_tokens=101)["details"]["fields"][0]["field"] == "budget_tokens"
    developer.start_run(version, budget_tokens=100)


@pytest.mark.parametrize("value", [float("nan"), float("inf"), 7, -0.1])
def test_a_score_outside_its_range_is_an_error_and_is_never_clamped(value):
    assert enforce_range(Score(value, ""), Scale()).value is None


def test_only_a_run_within_one_activation_gates_and_a_superseded_report_stays_so(tenant, developer, endpoint, install):
    dataset, model = developer.create_dataset(), endpoint()
    developer.connect_target(model, max_concurrency=1)
    first_version = tenant.create_active_version([make_check(dataset)])
    second_version = developer.create_frozen_version([make_check(dataset, 0.5)], first_version)
    gating_run = developer.run_suite(first_version)
    expired_run = developer.run_suite(first_version)
    explicit_version_run = developer.run_suite(first_version, version=2)
    install.execute_sql(
        "UPDATE reports SET expires_at = '2020-01-01 00:00:00' WHERE public_id = :id", id=expired_run["report_id"]
    )
    model.delay = 2 / len(CASES)
    overlapping_run = developer.start_run(first_version)

    tenant.officer.approve_action(developer.request_activation(second_version))
    tenant.officer.approve_action(developer.request_activation(first_version))

    runs = [gating_run, expired_run, explicit_version_run, developer.wait_for_run(overlapping_run)]
    reports = [developer.get_json(f"/v1/reports/{run['report_id']}") for run in runs]
    assert [report["gating"] for report in reports] == [True, True, False, False]
    assert [report["status"] for report in reports] == ["superseded", "expired", "superseded", "valid"]
    expired_reports = developer.list_items("/v1/reports", validity="expired")
    assert [report["id"] for report in expired_reports] == [expired_run["report_id"]]
