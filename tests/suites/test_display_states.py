"""The subqueries behind the displayed states, on each database."""

from tests.support.api_client import ACTIONS
from tests.support.factories import WRONG_OUTPUTS, make_check


def test_the_suites_table_names_a_result_of_a_version_that_is_not_the_gate(tenant, developer):
    checks = [make_check(developer.create_dataset())]
    suite = tenant.create_active_version(checks)
    developer.create_frozen_version(checks, suite)
    developer.record_outputs(WRONG_OUTPUTS, "helper@1.1")
    developer.run_suite(suite, target="helper@1.1", version=2)

    assert developer.get_html("/quality/suites").select_one(".result-version").text == "on @1.1, suite v2"


def test_a_rejection_is_displayed_while_the_api_keeps_the_stored_state(tenant, developer):
    dataset = developer.create_dataset()
    action = developer.request_activation(developer.create_frozen_version([make_check(dataset)]))
    tenant.officer.post_json(f"{ACTIONS}/{action['id']}/reject", {"digest": action["digest"]})

    (usage,) = developer.list_items(f"/v1/datasets/{dataset['id']}/suites")

    assert "request rejected" in developer.get_html("/quality/suites").text
    assert "Rejected" in developer.get_html(f"/datasets/{dataset['id']}").text
    assert usage["state"] == "review"
    assert list(usage) == ["suite_id", "suite", "version", "state", "pinned_version"]
