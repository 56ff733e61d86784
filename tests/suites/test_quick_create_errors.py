"""The New suite form reports independent errors together."""

import pytest

FORM = {
    "name": "new",
    "target": "agent:helper@1",
    "dataset": "fresh",
    "metrics": "exact_match",
    "thresholds": '{"exact_match": 0.8}',
    "cases": '[{"input": "a", "expected": "b"}]',
}
NO_EXPECTED = '[{"input": "a"}]'
HOLDOUT_ONLY = '[{"input": "a", "expected": "b", "split": "holdout"}]'


@pytest.mark.parametrize(
    ("overrides", "status", "expected_fields"),
    [
        ({"name": "TAKEN", "cases": NO_EXPECTED}, 409, {"name", "cases"}),
        ({"name": "taken", "dataset": "shared", "cases": NO_EXPECTED}, 409, {"name", "dataset", "cases"}),
        ({"name": "taken", "thresholds": "{", "metrics": "bleu"}, 422, {"name", "thresholds", "metrics"}),
        ({"target": "", "dataset": "shared"}, 422, {"target", "dataset"}),
        ({"dataset": "shared", "cases": "["}, 422, {"cases"}),
        ({"dataset": "", "cases": HOLDOUT_ONLY}, 422, {"dataset", "cases"}),
        ({"metrics": "exact_match, exact_match", "thresholds": '{"exact_match": 2}'}, 422, {"metrics", "thresholds"}),
        ({"thresholds": "{}", "cases": NO_EXPECTED}, 422, {"thresholds", "cases"}),
        ({"name": "a\x00", "metrics": "\x00", "cases": "7"}, 422, {"name", "metrics", "thresholds", "cases"}),
        (dict.fromkeys(FORM, ""), 422, {"name", "target", "dataset", "metrics", "thresholds"}),
    ],
)
def test_all_errors_are_shown_and_nothing_is_stored(developer, overrides, status, expected_fields):
    developer.create_suite(name="taken", dataset={"ref": "shared"})
    datasets = developer.list_items("/v1/datasets")

    page = developer.get_html("/quality/suites/new", status, FORM | overrides)

    assert {error["id"].removesuffix("-error") for error in page.select("dialog .error")} == expected_fields
    assert "placeholder" not in page.select_one("dialog").text
    assert [suite["name"] for suite in developer.list_items("/v1/evaluations/suites")] == ["taken"]
    assert developer.list_items("/v1/datasets") == datasets
