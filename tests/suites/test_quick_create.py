import io

import pytest

from tests.support.factories import CASES

SUITES = "/v1/evaluations/suites"
FORM = {
    "name": "by-form",
    "target": "helper@1",
    "dataset": "inline://by-form",
    "metrics": "exact_match",
    "thresholds": '{"exact_match": 0}',
    "cases": '[{"input": "a", "expected": "b"}]',
}


def test_the_list_and_detail_responses_match_the_contract(developer):
    created_suite = developer.create_suite(name="returns-desk", dataset={"ref": "inline://returns-v1"})

    (item,) = developer.list_items(SUITES)
    assert item == {
        "id": created_suite["id"],
        "name": "returns-desk",
        "target": {"type": "agent", "ref": "helper", "version": "1"},
        "kind": "quality",
        "engine": "custom",
        "case_count": 4,
        "gate": {"blocking": True},
        "active_version": None,
        "last_run_status": None,
    }
    suite_detail = developer.get_json(f"{SUITES}/{created_suite['id']}")
    assert suite_detail["cases"] == CASES
    assert suite_detail["dataset"]["ref"] == "inline://returns-v1"
    assert suite_detail["run_on_promotion"] is True
    assert suite_detail["metrics"] == [
        {"name": "exact_match", "aggregation": "pass_rate", "comparator": "gte", "threshold": 0.8}
    ]


@pytest.mark.parametrize(
    ("overrides", "field"),
    [
        ({"name": "  "}, "name"),
        ({"name": "a\x00"}, "name"),
        ({"dataset": {"ref": ""}}, "dataset.ref"),
        ({"metrics": []}, "metrics"),
        ({"metrics": [{"name": "contains"}]}, "metrics.0.threshold"),
        ({"metrics": [{"name": "contains", "threshold": 1.5}]}, "metrics.0.threshold"),
        ({"cases": [{"expected": "a"}]}, "cases.0.input"),
        ({"cases": [{"input": "a", "expected": "\ud83d"}]}, "cases.0.expected"),
        ({"cases": [{"input": "a", "expected": 1234567890123456789}]}, "cases.0.expected"),
        ({"blockng": False}, "blockng"),
    ],
)
def test_a_validation_error_names_the_invalid_field(developer, overrides, field):
    body = {"name": "s", "target": "helper", "dataset": {"ref": "d"}, "cases": CASES}
    error = developer.post_json(SUITES, body | {"metrics": [{"name": "contains", "threshold": 1}]} | overrides, 422)

    assert error["code"] == "validation_error"
    assert error["details"]["fields"][0]["field"] == field


def test_other_errors_have_codes_and_details(developer, tenant):
    metric_error = developer.create_suite(metrics={"bleu": 1}, status=400)
    assert metric_error["code"] == "invalid_request"
    assert metric_error["details"]["metric"] == "bleu"
    assert len(metric_error["details"]["allowed"]) == 7
    target_details = developer.create_suite(target={"type": "robot", "ref": "r"}, status=400)["details"]
    assert target_details["field"] == "target.type"
    assert "agent" in target_details["allowed"]
    assert developer.post_json(SUITES, status=400, data='{"name": ')["code"] == "invalid_request"
    assert developer.post_json(SUITES, status=400, data={"name": "a form"})["code"] == "invalid_request"
    assert "developer" in tenant.reader.create_suite(status=403)["details"]["required_roles"]
    assert developer.get_json(f"{SUITES}/unknown", 404)["code"] == "not_found"
    developer.create_suite(name="Straße")
    assert developer.create_suite(name="STRASSE", status=409)["code"] == "conflict"
    assert tenant.outsider.create_suite(name="Straße")["name"] == "Straße"


@pytest.mark.parametrize(
    ("cases", "limit"),
    [([{"input": "a"}] * 10_001, 10_000), ([{"input": "a" * 262_145}], 262_144)],
    ids=["cases", "field"],
)
def test_a_payload_too_large_error_names_the_limit(developer, cases, limit):
    assert developer.create_suite(cases, status=413)["details"]["limit"] == limit


def test_a_blank_field_counts_as_missing_and_a_rejected_request_stores_nothing(developer, install):
    error = developer.create_suite(
        [{"input": "a", "expected": ""}], {"contains": 1}, 409, dataset={"ref": "never-stored"}
    )

    assert error["code"] == "FREEZE_REFUSED"
    assert "have no expected" in error["details"]["problems"][0]["message"]
    assert developer.list_items(SUITES) == []
    assert install.execute_sql("SELECT * FROM datasets WHERE ref = 'never-stored'") == []


def test_a_blank_context_warns_and_never_scores(developer):
    suite = developer.create_suite([{"input": "a", "context": [""]}], {"faithfulness": 0.5})
    developer.record_outputs({"a": "anything"})

    assert "have no context" in suite["warnings"][0]["message"]
    assert developer.run_suite(suite)["status"] == "inconclusive"


def test_without_cases_the_dataset_is_used_and_without_either_there_is_a_draft(developer):
    developer.create_suite(dataset={"ref": "shared"})

    assert developer.create_suite([], dataset={"ref": "shared"})["cases"] == CASES
    assert developer.start_run(developer.create_suite([]), 409)["code"] == "INVALID_TRANSITION"


def test_pagination_returns_each_suite_once_in_the_same_order_on_every_database(developer):
    names = ["_x", "a 100%", "Ab", "b", "Zebra", "Émile", *(f"suite {number:03}" for number in range(124))]
    for name in names:
        developer.create_suite([], name=name)

    assert [item["name"] for item in developer.list_items(SUITES)] == sorted(names, key=str.casefold)
    assert [item["name"] for item in developer.list_items(SUITES, q="%")] == ["a 100%"]
    assert [item["name"] for item in developer.list_items(SUITES, q="éMI")] == ["Émile"]
    assert developer.get_json(SUITES, 422, cursor="nonsense")["details"]["fields"][0]["field"] == "cursor"
    assert developer.get_json(SUITES, 422, limit=201)["details"]["fields"][0]["field"] == "limit"
    second_page = developer.get_html(developer.get_html("/quality/suites").select_one("#pager-next")["href"])
    first_page = developer.get_html(second_page.select_one("#pager-previous")["href"])
    assert [cell.text for cell in first_page.select("tbody th")] == sorted(names, key=str.casefold)[:50]
    created_page = developer.get_html("/quality/suites/new", form=FORM | {"name": "zz"}, follow_redirects=True)
    assert created_page.select_one("tr.created th").text == "zz"


def test_the_form_keeps_a_threshold_of_zero_and_a_files_leading_zeros(developer):
    file = (io.BytesIO(b"input,expected\nagent?,007\n"), "cases.csv")
    developer.get_html("/quality/suites/new", 303, FORM | {"file": file})

    suite_detail = developer.get_json(f"{SUITES}/{developer.list_items(SUITES)[0]['id']}")
    assert suite_detail["metrics"][0]["threshold"] == 0
    assert suite_detail["gate"] == {"blocking": False}
    assert suite_detail["cases"] == [{"input": "agent?", "expected": "007"}]


@pytest.mark.sqlite_only
@pytest.mark.parametrize(
    ("overrides", "field", "expected_message"),
    [
        ({"name": ""}, "name", "required"),
        ({"target": "robot:r"}, "target", "not a target type"),
        ({"metrics": "exact_match, contains"}, "thresholds", "contains: Give a threshold"),
        ({"thresholds": '{"exact_match": 1, "latency": 5}'}, "thresholds", "latency is not among the metrics"),
        ({"thresholds": '{"exact_match": 80}'}, "thresholds", "write 0.8 for 80%"),
        ({"cases": '[\n{"input" 1}]'}, "cases", "Invalid JSON at line 2, column 10"),
        ({"cases": '[{"input": "a"}, {}]'}, "cases", "Item 2, input: This field is required"),
    ],
)
def test_an_invalid_form_shows_the_error_under_the_field_and_keeps_the_input(
    developer, overrides, field, expected_message
):
    page = developer.get_html("/quality/suites/new", 422, FORM | overrides)

    assert expected_message in page.select_one(f"#{field}-error").text
    assert page.select_one("#dataset")["value"] == FORM["dataset"]
    assert developer.list_items(SUITES) == []
