"""What differs between versions, and what leaks in a draft, is shown before anyone relies on it."""

import json

import pytest

from tests.support.factories import make_check

FIRST, SECOND = {"input": "a", "expected": "a"}, {"input": "b", "expected": "b"}
FORTY_CASES = [{"input": f"case {number}", "expected": "x"} for number in range(40)]


@pytest.mark.parametrize(
    ("before", "after", "expected_changes"),
    [
        ([FIRST | {"key": "old"}, SECOND], [FIRST | {"key": "new"}, SECOND], (1, 1, False)),
        ([FIRST], [FIRST | {"key": "new"}], (1, 1, False)),
        ([FIRST | {"key": "1"}, SECOND | {"key": "2"}], [FIRST | {"key": "2"}, SECOND | {"key": "1"}], (2, 2, False)),
        ([FIRST], [FIRST, FIRST], (1, 0, False)),
        ([FIRST, SECOND], [SECOND, FIRST], (0, 0, True)),
        ([FIRST, SECOND], [FIRST, SECOND], (0, 0, False)),
    ],
)
def test_a_diff_shows_every_change_of_the_digest(developer, before, after, expected_changes):
    developer.create_dataset(before, "cases")
    dataset = developer.create_dataset(after, "cases")

    changes = developer.get_json(f"/v1/datasets/{dataset['id']}/diff", **{"from": 1, "to": 2})

    assert (changes["added"], changes["removed"], changes["reordered"]) == expected_changes


def test_a_diff_is_paginated_in_both_directions(developer):
    developer.create_dataset(FORTY_CASES[::2], "cases")
    path = f"/v1/datasets/{developer.create_dataset(FORTY_CASES, 'cases')['id']}/diff"
    query = {"from": 1, "to": 2, "limit": 3}

    first_page = developer.get_json(path, **query)
    second_page = developer.get_json(path, **query, cursor=first_page["next_cursor"])

    assert [row["position"] for row in developer.list_items(path, **query)] == list(range(2, 41, 2))
    assert developer.get_json(path, **query, cursor=second_page["previous_cursor"]) == first_page


def test_a_draft_has_the_leaks_that_freezing_finds(tenant, developer):
    rows = b"".join(b"q%d,a,\nQ%d,xyzzy,holdout\n" % (number, number) for number in range(3))
    path = developer.upload_dataset(b"input,expected,split\nremoved,a,\n" + rows, "leaky.csv")
    developer.request_json("DELETE", f"{path}/examples/1")

    draft_leaks = tenant.reader.list_items(f"{path}/leakage", limit=2)

    assert developer.get_json(path)["leakage_checked"] is False
    assert [leak["holdout"]["position"] for leak in draft_leaks] == [3, 5, 7]
    assert "xyzzy" not in json.dumps(draft_leaks)
    developer.post_json(f"{path}/freeze")
    assert tenant.reader.list_items(f"{path}/leakage") == draft_leaks


def submit_new_suite(client, status, **values):
    form = {
        "name": "second",
        "target": "agent:helper@1",
        "dataset": "shared",
        "metrics": "exact_match",
        "thresholds": '{"exact_match": 0.8}',
        "cases": json.dumps([FIRST]),
    }
    return client.get_html("/quality/suites/new", status, form=form | values)


def count_versions(client):
    return len(client.list_items("/v1/datasets", q="shared")[0]["versions"])


def test_the_form_asks_before_it_adds_a_version_to_an_existing_dataset(developer):
    developer.create_suite(FORTY_CASES, name="first", dataset={"ref": "shared"})

    page = submit_new_suite(developer, 409)

    assert "from 40 rows to 1" in page.select_one("dialog").text
    assert count_versions(developer) == 1
    submit_new_suite(developer, 303, confirmed_version=page.select_one("[name=confirmed_version]")["value"])
    assert count_versions(developer) == 2


def test_a_confirmation_holds_only_for_the_version_that_was_shown(developer):
    developer.create_suite(FORTY_CASES, dataset={"ref": "shared"})
    confirmed_version = submit_new_suite(developer, 409).select_one("[name=confirmed_version]")["value"]
    developer.create_suite([SECOND], dataset={"ref": "shared"})

    submit_new_suite(developer, 409, confirmed_version=confirmed_version)

    assert count_versions(developer) == 2


def test_the_form_does_not_ask_about_identical_cases(developer):
    developer.create_suite([FIRST], dataset={"ref": "shared"})

    submit_new_suite(developer, 303)

    assert count_versions(developer) == 1


def test_outdated_pins_show_how_the_rows_change(developer):
    dataset = developer.create_dataset(FORTY_CASES, "cases")
    draft = developer.create_draft([make_check(dataset, dataset_version=1)])
    developer.create_dataset([FIRST], "cases")

    page = developer.get_html(f"/quality/suites/{draft['id']}/versions/1")

    assert "from 40 rows to 1: 1 added, 40 removed" in page.select_one("[aria-label='Outdated pins']").text
