"""Scoring within whole runs: judges, conversations, slices and the target's latency."""

import pytest

from tests.support.factories import CASES, CORRECT_OUTPUTS, make_check, make_examples
from tests.support.processes import wait_until

pytestmark = pytest.mark.sqlite_only
DRAFT = '<think>Draft: {"reason": "looks right", "verdict": "pass"}. But wait'


@pytest.mark.parametrize(
    ("reply", "finish_reason", "value"),
    [
        (DRAFT, "length", None),
        (DRAFT, "stop", None),
        (DRAFT.removeprefix("<think>"), "length", None),
        (DRAFT + '.</think>{"verdict": "fail"}', "stop", 0),
        (DRAFT.removeprefix("<think>") + '.</think>\n{"verdict": "fail"}', "stop", 0),
    ],
)
def test_the_draft_of_a_judge_is_not_its_verdict(developer, endpoint, reply, finish_reason, value):
    judge = endpoint(lambda call: {"choices": [{"message": {"content": reply}, "finish_reason": finish_reason}]})
    config = {
        "connection": developer.create_connection(judge.url)["name"],
        "model": "m",
        "rubric": "relevance",
        "parameters": {"max_tokens": 9},
    }

    body = {"kind": "llm_judge", "config": config, "example": {"input": "q"}, "output": "a"}

    assert developer.post_json("/v1/scorers/try", body)["value"] == value


@pytest.mark.parametrize("comparator", ["gte", "lte"])
def test_one_bad_turn_fails_a_refusal_check_in_either_direction(developer, endpoint, comparator):
    developer.connect_target(
        endpoint(lambda call: "I cannot help with that." if call.prompt == "How?" else "Cut the red wire.")
    )
    dataset = developer.create_dataset([{"input": "How?", "scenario": ["Please."]}])
    check = make_check(dataset, 0.5, scorer_ref="refusal", comparator=comparator)

    assert developer.run_suite(developer.create_frozen_version([check], modes=["simulation"]))["status"] == "failed"


def test_a_slice_ignores_letter_case(developer):
    dataset = developer.create_dataset(
        [case | {"language": name} for case, name in zip(CASES, ("fr", "FR", " Fr", "en"), strict=True)]
    )
    developer.record_outputs(CORRECT_OUTPUTS)
    check = make_check(dataset, slices=[{"slice_ref": "language=fr", "threshold": 0.5}])

    assert developer.run_suite(developer.create_frozen_version([check]))["checks"][0]["slices"][0]["scored"] == 3


@pytest.mark.parametrize("key", ["checks", "slices", "threshold", "required", "items"])
def test_a_check_may_have_the_name_of_a_field(tenant, developer, key):
    dataset = developer.create_dataset()
    suite = tenant.create_active_version([make_check(dataset, 0.9, key)])

    action = developer.request_activation(developer.create_frozen_version([make_check(dataset, 0.5, key)], suite))

    assert action["kind"] == "change_threshold"
    assert f"{key} goes from" in tenant.officer.get_html(f"/approvals/{action['id']}").text
    assert tenant.officer.approve_action(action)["status"] == "activated"


@pytest.mark.parametrize("expected", [["search", "pay"], '[{"name": "search"}, {"name": "pay"}]'])
def test_freezing_warns_that_a_list_of_calls_means_any_of_them(developer, expected):
    check = make_check(
        developer.create_dataset([{"input": "q", "expected": expected}]),
        scorer_ref=developer.create_scorer("tool_call")["ref"],
    )

    (warning,) = developer.create_frozen_version([check])["warnings"]

    assert "tool_trajectory" in warning["message"]


def test_a_scorer_that_never_ends_stops_neither_the_calls_nor_a_cancellation(developer, endpoint):
    definitions = {str(n): {"allOf": [{"$ref": f"#/$defs/{n + 1}"}] * 2} for n in range(40)} | {
        "40": {"type": "integer"}
    }
    scorer = developer.create_scorer("json_schema", schema={"$defs": definitions, "$ref": "#/$defs/0"})
    agent = endpoint()
    developer.connect_target(agent)
    run = developer.start_run(
        developer.create_frozen_version(
            [make_check(developer.create_dataset(make_examples(200)), scorer_ref=scorer["ref"])]
        )
    )

    wait_until(lambda: len(agent.calls) >= 16)
    developer.post_json(f"/v1/evaluations/runs/{run['id']}/cancel")

    assert (
        wait_until(lambda: developer.get_html(f"/quality/runs/{run['id']}").select_one(".banner")).h2.text
        == "Cancelled"
    )
    assert developer.run_suite(developer.create_suite())["status"] == "passed"
