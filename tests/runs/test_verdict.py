import json

import pytest

from tests.support.factories import CASES, make_check
from tests.support.mock_endpoints import get_last_word, make_error_response
from tests.support.skips import DATA_DIRECTORY, needs_data


def test_a_run_passes_and_issues_a_report(developer, endpoint):
    model = endpoint()
    target = developer.connect_target(model)
    run = developer.run_suite(developer.create_suite(metrics={"exact_match": 1, "contains": 1, "latency": 60_000}))

    assert run["status"] == "passed"
    assert run["progress"] == {"done": 4, "total": 4}
    assert run["tokens"] == 40
    assert [(check["check_key"], check["comparator"]) for check in run["checks"]] == [
        ("exact_match", "gte"),
        ("contains", "gte"),
        ("latency", "lte"),
    ]
    assert len(model.calls) == 4, "all checks share one call per example"
    report = developer.get_json(f"/v1/reports/{run['report_id']}")
    assert report["verdict"] == "passed"
    assert report["status"] == "valid"
    assert report["gating"] is False
    assert report["target"]["digest"] == target["digest"]
    assert report["suite"]["digest"].startswith("sha256:")
    assert "say one" not in json.dumps(report)


def test_a_failed_run_has_a_reason(developer, endpoint):
    developer.connect_target(endpoint(lambda call: "one"))
    run = developer.run_suite(developer.create_suite())

    assert run["status"] == "failed"
    assert run["reason"] == "exact_match has a pass rate of 25% but needs at least 80%."
    score = developer.list_results(run)[1]["scores"]["exact_match"]
    assert score["value"] == 0
    assert score["passed"] is False
    assert score["reason"] == "Expected “two” but got “one”."


def test_errors_make_a_run_inconclusive_even_if_every_scored_example_passes(developer, endpoint):
    developer.connect_target(
        endpoint(lambda call: "0" if call.prompt == "say 0" else make_error_response(500, "broken"))
    )
    cases = [{"input": f"say {number}", "expected": str(number)} for number in range(100)]
    run = developer.run_suite(developer.create_suite(cases, {"exact_match": 1}))

    (check,) = run["checks"]
    assert run["status"] == "inconclusive"
    assert check["verdict"] == "inconclusive"
    assert check["expected"] == 100
    assert check["scored"] == 1
    assert check["errored"] == 99


@pytest.mark.parametrize("reply", [make_error_response(400, "no"), ""], ids=["down", "empty"])
@pytest.mark.sqlite_only
def test_not_contains_does_not_pass_on_a_missing_or_empty_answer(developer, endpoint, reply):
    developer.connect_target(endpoint(lambda call: reply))
    run = developer.run_suite(developer.create_suite([{"input": "hello", "forbidden": "secret"}], {"not_contains": 1}))

    assert run["status"] == "inconclusive"
    assert developer.list_results(run)[0]["scores"]["not_contains"]["passed"] is None


def test_zero_is_preserved_as_a_budget_threshold_and_temperature(developer, endpoint):
    model = endpoint(lambda call: "wrong")
    developer.connect_target(model, config={"model": "m", "parameters": {"temperature": 0}})
    suite = developer.create_suite(metrics={"exact_match": 0})

    zero_budget_run = developer.run_suite(suite, budget_tokens=0)
    assert zero_budget_run["status"] == "inconclusive"
    assert zero_budget_run["reason"] == "The budget of 0 tokens is spent."
    assert model.calls == []
    zero_budget_version = developer.create_frozen_version([make_check(developer.create_dataset())], budget_tokens=0)
    assert developer.run_suite(zero_budget_version)["reason"] == zero_budget_run["reason"]
    run = developer.run_suite(suite)
    assert run["status"] == "passed"
    assert run["checks"][0]["threshold"] == 0
    assert model.calls[0].body["temperature"] == 0


def test_duplicates_count_once_and_the_holdout_is_excluded(developer, endpoint):
    developer.connect_target(endpoint())
    suite = developer.create_suite([*CASES, CASES[0] | {"key": "again"}, {"input": "hidden", "split": "holdout"}])

    assert suite["case_count"] == 6
    assert developer.run_suite(suite)["checks"][0]["expected"] == 4
    assert "2 of them left out" in developer.get_html(f"/quality/suites/{suite['id']}/details").text


def test_recorded_outputs_are_matched_by_input_and_the_newest_upload_takes_precedence(developer):
    suite = developer.create_suite()
    developer.record_outputs({"say one": "stale", "say two": "two", "say three": "three"})
    developer.record_outputs({"say one": "one"})
    run = developer.run_suite(suite)

    assert run["status"] == "inconclusive"
    assert [(row["output"], row["error"]) for row in developer.list_results(run)][::3] == [
        ("one", None),
        (None, "No output was recorded for this input."),
    ]
    supplied_by = developer.get_json(f"/v1/reports/{run['report_id']}")["target"]["supplied_by"]
    assert [user["name"] for user in supplied_by] == ["developer"]


def test_results_and_cases_with_tied_scores_are_each_listed_once(developer, endpoint):
    developer.connect_target(endpoint(lambda call: get_last_word(call) if int(get_last_word(call)) % 2 else "no"))
    run = developer.run_suite(developer.create_suite([{"input": f"say {n}", "expected": str(n)} for n in range(130)]))

    results = developer.list_items(f"/v1/evaluations/runs/{run['id']}/results")
    assert [row["input"] for row in results] == [f"say {n}" for n in range(130)]
    listed_inputs, path = [], f"/quality/runs/{run['id']}"
    while path:
        page = developer.get_html(path)
        listed_inputs += [link.text for link in page.select("#list [data-open]")]
        path = (page.select_one("a#pager-next") or {}).get("href")
    assert listed_inputs == [f"say {n}" for n in (*range(0, 130, 2), *range(1, 130, 2))], "failures are listed first"


def test_a_run_needs_a_connected_version_of_the_suites_own_target(developer, tenant):
    suite = developer.create_suite()

    assert developer.start_run(suite, 409)["code"] == "TARGET_NOT_CONNECTED"
    assert developer.start_run(suite, 422, target="agent:other@1")["details"]["fields"][0]["field"] == "target"
    assert developer.start_run(suite, 422, mode="online")["details"]["fields"][0]["field"] == "mode"
    assert tenant.outsider.start_run(suite, 404)["code"] == "not_found"


def test_an_idempotency_key_starts_one_run(developer, tenant, endpoint):
    developer.connect_target(endpoint())
    body, headers = {"suite_id": developer.create_suite()["id"]}, {"Idempotency-Key": "once"}
    first_run, replayed_run = (
        developer.post_json("/v1/evaluations/runs", body, 202, headers=headers) for _ in range(2)
    )

    assert first_run["id"] == replayed_run["id"]
    error = developer.post_json("/v1/evaluations/runs", body | {"version": 1}, 409, headers=headers)
    assert error["code"] == "conflict"
    assert tenant.officer.post_json("/v1/evaluations/runs", body, 202, headers=headers)["id"] != first_run["id"]


@needs_data
@pytest.mark.parametrize(
    "task", ["boolean_expressions", "date_understanding", "navigate", "object_counting", "word_sorting"]
)
def test_big_bench_hard_reproduces_the_published_accuracy(developer, endpoint, task):
    examples = json.loads((DATA_DIRECTORY / f"bbh/tasks/{task}.json").read_text())["examples"]
    outputs_path = DATA_DIRECTORY / f"bbh/direct/{task}_few_shot_template_0-255000"
    outputs = json.loads(outputs_path.with_suffix(".json").read_text())["outputs"]
    predictions = {example["input"]: output["prediction"] for example, output in zip(examples, outputs, strict=True)}
    developer.connect_target(endpoint(lambda call: predictions[call.prompt]))

    cases = [{"input": example["input"], "expected": example["target"]} for example in examples]
    run = developer.run_suite(developer.create_suite(cases))

    published_accuracy = json.loads(outputs_path.with_name(f"{outputs_path.name}_eval_metrics.jsonl").read_text())[
        "accuracy"
    ]
    assert run["checks"][0]["scored"] == 250
    assert run["checks"][0]["value"] * 100 == pytest.approx(published_accuracy, abs=1e-9)
