import pytest

from tests.support import bbh
from tests.support.factories import make_check, make_examples
from tests.support.mock_endpoints import get_last_word, make_error_response
from tests.support.skips import needs_data

NON_INFERIOR = {"rule": "non_inferiority", "margin": 0.03}
FIVE_LOOKS = NON_INFERIOR | {"sequential_plan": "obrien_fleming", "looks": 5}


@pytest.fixture
def models(developer, endpoint):
    """The baseline, helper@0, and the candidate, helper@1."""
    model_endpoints = endpoint(), endpoint()
    for version, model in enumerate(model_endpoints):
        developer.connect_target(model, f"helper@{version}", max_concurrency=32)
    return model_endpoints


def test_an_equal_candidate_passes_early_and_the_baselines_answers_are_reused(tenant, developer, models):
    suite = tenant.create_active_version(
        [make_check(developer.create_dataset(make_examples(1000)))], decision=FIVE_LOOKS
    )
    run = developer.run_suite(suite, baseline="helper@0")

    assert run["reason"] == "No worse than version 0 by more than 3 points; stopped after 400 of 1,000 examples."
    assert run["status"] == "passed"
    assert run["gating"] is False
    assert [len(model.calls) for model in models] == [400, 400]
    comparison = run["checks"][0]["comparison"]
    assert comparison["p"] == pytest.approx(0.97**400)
    assert -0.03 < comparison["interval"][0] < 0 < comparison["interval"][1]
    developer.run_suite(suite, baseline="helper@0")
    baseline_prompts = [call.prompt for call in models[0].calls]
    assert len(baseline_prompts) == len(set(baseline_prompts)) < 800
    assert "stopped early tend to be exaggerated" in developer.get_html(f"/quality/runs/{run['id']}").text


def test_a_clear_regression_stops_at_the_first_look_and_leaves_other_checks_inconclusive(developer, models):
    models[1].handler = lambda call: get_last_word(call) if int(get_last_word(call)) % 4 else "no"
    dataset = developer.create_dataset(make_examples(1000))
    checks = [
        make_check(dataset, 0.1),
        make_check(dataset, 0, "json", scorer_ref="json_valid", required=False),
        make_check(dataset, 9e9, "quick", scorer_ref="latency", aggregation="mean"),
    ]
    run = developer.run_suite(developer.create_frozen_version(checks, decision=FIVE_LOOKS), baseline="helper@0")

    assert run["status"] == "failed"
    assert run["method"]["stopped_by"] == "harmed"
    assert len(models[1].calls) == 200
    assert run["checks"][2]["verdict"] == "inconclusive"
    assert run["checks"][2]["comparison"] is None


def test_after_an_early_pass_a_threshold_check_completes_on_the_candidate_only(developer, models):
    dataset = developer.create_dataset(make_examples(1000))
    suite = developer.create_frozen_version(
        [make_check(dataset), make_check(dataset, None, "every", aggregation="all_pass")], decision=FIVE_LOOKS
    )

    assert developer.run_suite(suite, baseline="helper@0")["status"] == "passed"
    assert [len(model.calls) for model in models] == [400, 1000]


def test_too_few_examples_are_inconclusive_and_the_run_estimates_how_many_more_are_needed(developer, models):
    suite = developer.create_frozen_version(
        [make_check(developer.create_dataset(make_examples(50)))], decision=NON_INFERIOR
    )
    run = developer.run_suite(suite, baseline="helper@0")

    assert "The margin of 3 points needs at least 99" in suite["warnings"][0]["message"]
    assert run["status"] == "inconclusive"
    assert run["method"]["would_settle"][:13] == "About 49 more"
    run_without_baseline = developer.run_suite(suite)
    assert run_without_baseline["status"] == "passed"
    assert "the thresholds alone decided" in run_without_baseline["reason"]


@pytest.mark.sqlite_only
@pytest.mark.parametrize(
    ("fields", "expected_message"),
    [
        ({"comparator": "eq"}, "eq has no direction"),
        ({"aggregation": "mean", "comparator": "lte"}, "contradicts the scorer"),
        ({"margin": 1}, "between 0 and 1"),
        ({"aggregation": "min"}, "needs a required pass rate"),
        ({"aggregation": "mean", "scorer_ref": "capped"}, "needs a margin in those units"),
    ],
)
def test_an_invalid_comparison_fails_freeze_validation(developer, fields, expected_message):
    developer.post_json("/v1/scorers", {"ref": "capped", "kind": "latency", "config": {"max": 9000}})
    draft = developer.create_draft([make_check(developer.create_dataset()) | fields], decision=NON_INFERIOR)

    assert expected_message in developer.post_json(f"{draft['path']}/freeze", status=409)["message"]


def test_the_editor_shows_the_sample_size_estimate(developer):
    draft = developer.create_draft([make_check(developer.create_dataset(make_examples(200)))], decision=NON_INFERIOR)

    assert (
        "With 200 examples, even an identical candidate cannot prove a margin below 1.5 points. "
        "If 5% of answers flip, plan on 4.7 points."
    ) in developer.get_html(f"/quality/suites/{draft['id']}/versions/1").text


def test_retry_errors_requests_only_missing_answers_and_keeps_the_original_seed_and_expiry(tenant, developer, models):
    models[1].handler = lambda call: (
        make_error_response(404, "no") if call.prompt in ("say 1", "say 2") else get_last_word(call)
    )
    original_run = developer.run_suite(
        tenant.create_active_version([make_check(developer.create_dataset(make_examples(10)))])
    )
    models[1].handler = lambda call: "wrong" if call.prompt == "say 1" and call.number < 13 else get_last_word(call)

    first_retry, second_retry = (
        developer.wait_for_run(
            developer.post_json(f"/v1/evaluations/runs/{original_run['id']}/retry-errors", status=202)
        )
        for _ in range(2)
    )

    assert first_retry["status"] == "passed"
    assert first_retry["gating"] is True
    assert len(models[1].calls) == 12
    assert first_retry["checks"][0]["value"] == second_retry["checks"][0]["value"] == 0.9, (
        "a second retry must not resample"
    )
    original_report, retry_report = (
        developer.get_json(f"/v1/reports/{run['report_id']}") for run in (original_run, first_retry)
    )
    assert retry_report["seed"] == original_report["seed"]
    assert retry_report["expires_at"] == original_report["expires_at"]
    developer.post_json(f"/v1/evaluations/runs/{first_retry['id']}/retry-errors", status=409)


def test_a_retry_reuses_existing_judge_scores(developer, models, endpoint):
    judge = endpoint(lambda call: "Sorry." if call.number == 1 else '{"verdict": "fail"}')
    scorer = developer.create_scorer(
        "llm_judge", connection=developer.create_connection(judge.url)["name"], model="j", rubric="Good?"
    )
    run = developer.run_suite(
        developer.create_frozen_version([make_check(developer.create_dataset(), scorer_ref=scorer["ref"])])
    )

    retried_run = developer.wait_for_run(developer.post_json(f"/v1/evaluations/runs/{run['id']}/retry-errors"))

    assert run["status"] == "inconclusive"
    assert retried_run["status"] == "failed"
    assert len(judge.calls) == 5
    assert len(models[1].calls) == 4


def test_rescore_makes_no_call_and_never_gates(tenant, developer, models):
    models[1].handler = lambda call: f"It is {get_last_word(call)}."
    dataset = developer.create_dataset()
    suite = tenant.create_active_version([make_check(dataset)])
    run = developer.run_suite(suite)
    tenant.create_active_version([make_check(dataset, scorer_ref="contains")], suite)

    rescored_run = developer.wait_for_run(
        developer.post_json(f"/v1/evaluations/runs/{run['id']}/rescore", {"version": 2}, 202)
    )

    assert run["status"] == "failed"
    assert rescored_run["status"] == "passed"
    assert rescored_run["gating"] is False
    assert len(models[1].calls) == 4


def test_without_a_baseline_cases_are_shown_against_the_previous_run(developer, models):
    models[1].handler = lambda call: "no" if call.prompt == "say two" else get_last_word(call)
    suite = developer.create_suite()
    developer.run_suite(suite, target="helper@0")
    run = developer.run_suite(suite)

    check = run["checks"][0]
    assert check["worse"] == 1
    assert check["better"] == 0
    assert check["comparison"] is None
    worse_case_links = developer.get_html(f"/quality/runs/{run['id']}?show=worse").select("#list [data-open]")
    assert [link.text for link in worse_case_links] == ["say two"]
    assert "The previous run" in developer.get_html(worse_case_links[0]["href"]).select_one("dialog").text
    assert len(developer.get_html(f"/quality/suites/{suite['id']}").select(".trend circle")) == 2


@needs_data
@pytest.mark.sqlite_only
def test_chain_of_thought_is_better_overall_and_a_required_slice_detects_its_regression(developer):
    for method in ("direct", "cot"):
        developer.record_outputs(bbh.load_outputs(method), f"helper@{method}")
    check, versions = bbh.create_bbh_check(developer), {"target": "helper@cot", "baseline": "helper@direct"}
    suite = developer.create_frozen_version([check], decision={"rule": "superiority"})
    run = developer.run_suite(suite, **versions)

    comparisons = [slice_metrics["comparison"] for slice_metrics in run["checks"][0]["slices"]]
    assert run["status"] == "passed"
    assert run["reason"] == "Better than direct."
    assert [(comparison["losses"], comparison["wins"]) for comparison in comparisons] == [
        (9, 20),
        (10, 69),
        (7, 122),
        (2, 122),
        (44, 19),
    ]
    assert [comparison["p"] for comparison in comparisons] == pytest.approx(
        [0.0307, 2.77e-12, 1.56e-28, 3.64e-34, 1], rel=0.004, abs=0
    )
    check["slices"][-1]["required"] = True
    failed_run = developer.run_suite(
        developer.create_frozen_version([check], suite, decision={"rule": "superiority"}), **versions
    )
    link = developer.get_html(f"/quality/runs/{failed_run['id']}").select_one(".banner a")
    assert failed_run["status"] == "failed"
    assert link.text == "See the 44 lost cases"
    assert len(developer.get_html(link["href"].partition("#")[0]).select("#list [data-open]")) == 44
