import json

import pytest

from tests.support.api_client import ACTIONS, SUITES
from tests.support.factories import CORRECT_OUTPUTS, make_check

LONG_COMMENT = "It is safe. " * 30 + "Not really."


@pytest.fixture
def suite(tenant, developer):
    """An active suite with one run and a rejected request to lower its threshold, beside another suite."""
    dataset, key = developer.create_dataset(), "a_check_with_a_rather_long_name_for_returns"
    suite = tenant.create_active_version([make_check(dataset, 0.95, key)])
    developer.record_outputs(CORRECT_OUTPUTS)
    developer.run_suite(suite)
    action = developer.request_activation(developer.create_frozen_version([make_check(dataset, 0.125, key)], suite))
    tenant.officer.post_json(f"{ACTIONS}/{action['id']}/reject", {"digest": action["digest"], "comment": LONG_COMMENT})
    developer.create_suite(name="another suite")
    return suite


def list_actions(client, query):
    return [code.text for code in client.get_html(f"/audit?{query}").select("tbody th code")]


def test_following_a_suite_includes_its_requests_decisions_and_runs(suite, tenant):
    actions = list_actions(tenant.reader, f"object=suite:{suite['id']}")

    assert set(actions) >= {"suite.created", "action.activated", "action.rejected", "run.finished"}
    assert actions.count("action.requested") == 2, "the other suite's request is excluded"
    assert "run.started" not in list_actions(tenant.reader, f"object=suite:{suite['id']}&hide_runs=true")


def test_the_api_includes_related_events_only_on_request(suite, tenant):
    def list_subjects(**query):
        events = tenant.reader.list_items("/v1/audit-events", object=f"suite:{suite['id']}", **query)
        return {event["object"].partition(":")[0] for event in events}

    assert list_subjects() == {"suite"}
    assert list_subjects(related="true") == {"suite", "action", "run"}


def test_the_export_holds_the_events_on_the_screen(suite, tenant):
    query = f"object=suite:{suite['id']}&hide_runs=true"
    export_url = tenant.reader.get_html(f"/audit?{query}").select_one("a[href*='format=jsonl']")["href"]

    events = map(json.loads, tenant.reader.send_request("GET", export_url).text.splitlines())

    assert [event["action"] for event in events][::-1] == list_actions(tenant.reader, query)


def test_a_deleted_suite_can_be_followed(developer):
    suite = developer.create_suite()
    developer.request_json("DELETE", f"{SUITES}/{suite['id']}")

    assert "action.outdated" in list_actions(developer, f"object=suite:{suite['id']}")


def test_a_value_is_listed_in_full_or_not_at_all(suite, tenant):
    text = tenant.reader.get_html(f"/audit?object=suite:{suite['id']}").tbody.text

    assert "from 0.95 to 0.125" in text
    assert "It is safe." not in text
    assert "…" not in text


def test_an_event_opens_in_full(suite, tenant):
    (event,) = tenant.reader.list_items("/v1/audit-events", action="action.rejected")

    page = tenant.reader.get_html(f"/audit/event?sequence={event['sequence']}").main

    assert LONG_COMMENT in page.dl.find_next("dl").text
    assert json.loads(page.select_one(".copyable pre").text) == event
    assert page.select(f"a[href='/audit?object=suite:{suite['id']}']")


@pytest.mark.parametrize(("sequence", "expected_status"), [("99999", 404), ("0", 422), ("x", 422), ("9" * 30, 422)])
def test_an_unknown_sequence_is_rejected(developer, sequence, expected_status):
    assert developer.send_request("GET", f"/audit/event?sequence={sequence}").status_code == expected_status
