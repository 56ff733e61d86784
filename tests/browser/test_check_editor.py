import pytest
from playwright.sync_api import expect

from tests.support.browser import assert_accessible, click_button, fill_fields, get_field
from tests.support.factories import CASES, make_check


@pytest.fixture
def open_check(portal, install, developer):
    """Return a function that saves a draft with one pinned check, opens its editor and returns its API path."""

    def open_editor(**fields):
        dataset = developer.create_dataset([case | {"metadata": {"language": "fr"}} for case in CASES], "words")
        pins = {"comparator": "gte", "scorer_version": 1, "dataset_version": 1}
        draft = developer.create_draft([make_check(dataset, **pins | fields)])
        portal.goto(f"{install.url}/quality/suites/{draft['id']}/versions/1/check?key=correct")
        return draft["path"]

    return open_editor


def save_check(page, client, path):
    click_button(page, "Save")
    expect(page.locator(".toast")).to_have_text("Saved")
    return client.get_json(path)["content"]["checks"][0]


@pytest.mark.parametrize(("scorer", "unit"), [("latency", "ms"), ("tokens", "tokens")])
def test_the_mean_of_a_lower_is_better_scorer_gets_an_upper_bound(portal, developer, open_check, scorer, unit):
    scorer_ref = developer.create_scorer(scorer)["ref"]
    path = open_check()
    get_field(portal, "Scorer").select_option(scorer_ref)
    get_field(portal, "Aggregation").select_option("mean")
    fill_fields(portal, {"Threshold": "2000"})

    expect(get_field(portal, "Threshold")).to_have_accessible_description(unit)
    expect(get_field(portal, "Margin")).to_have_accessible_description(unit)
    expect(portal.locator("#comparator-status")).to_contain_text("at most")
    assert_accessible(portal)
    assert save_check(portal, developer, path)["comparator"] == "lte"


@pytest.mark.parametrize(
    ("fields", "label", "option", "expected"),
    [
        ({"scorer_ref": "latency", "aggregation": "mean", "comparator": "lte"}, "Scorer", "faithfulness", "gte"),
        ({"scorer_ref": "latency", "aggregation": "mean", "comparator": "lt"}, "Aggregation", "pass_rate", "gt"),
        ({"comparator": "lt"}, "Aggregation", "all_pass", "gte"),
        ({"comparator": "lte"}, "Scorer", "contains", "lte"),
    ],
)
def test_the_comparator_changes_with_the_default_direction(portal, open_check, fields, label, option, expected):
    open_check(**fields)
    get_field(portal, label).select_option(option)

    expect(get_field(portal, "Comparator")).to_have_value(expected)


def test_the_default_comparator_names_its_direction(portal, open_check):
    open_check(scorer_ref="latency", aggregation="mean")
    get_field(portal, "Comparator").select_option("")

    expect(get_field(portal, "Comparator").locator(":checked")).to_have_text("At most (default)")


def test_stored_and_added_slices_follow_the_scorer_and_their_own_aggregation(portal, open_check):
    open_check(slices=[{"slice_ref": "language=fr", "aggregation": "mean", "comparator": "gte", "threshold": 0.5}])
    get_field(portal, "Scorer").select_option("latency")
    click_button(portal, "Add slice")

    expect(get_field(portal, "Threshold of slice 2")).to_have_accessible_description("share, 0 to 1")
    expect(get_field(portal, "Threshold of slice 1")).to_have_accessible_description("ms")
    expect(get_field(portal, "Comparator of slice 1")).to_have_value("lte")
    expect(get_field(portal, "Comparator of slice 2")).to_have_value("gte")
    get_field(portal, "Aggregation of slice 2").select_option("mean")
    expect(get_field(portal, "Comparator of slice 2")).to_have_value("lte")
    assert_accessible(portal)


def test_a_changed_scorer_or_dataset_clears_its_version(portal, developer, open_check):
    path = open_check()
    get_field(portal, "Scorer").select_option("contains")
    fill_fields(portal, {"Dataset": "other"})

    check = save_check(portal, developer, path)
    assert check["scorer_version"] is None
    assert check["dataset_version"] is None


def test_restoring_the_dataset_restores_its_version(portal, open_check):
    open_check()
    fill_fields(portal, {"Dataset": "word"})
    expect(get_field(portal, "Dataset version")).to_have_value("")
    fill_fields(portal, {"Dataset": "words"})

    expect(get_field(portal, "Dataset version")).to_have_value("1")
