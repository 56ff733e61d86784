import itertools
import json
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
import sqlalchemy as sa

from portal.core.db.session import db
from tests.support.api_client import ACTIONS, SUITES
from tests.support.factories import CASES, CORRECT_OUTPUTS, make_check


def test_the_new_suite_form_opens_an_approval_request_and_a_second_user_activates_it(tenant, developer):
    suite = developer.create_suite()
    (action,) = developer.list_items(ACTIONS, status="open", suite_id=suite["id"])
    assert action["kind"] == "activate_suite_version"
    assert action["authority"] == "standalone"
    assert action["version"] == 1

    approved_action = tenant.officer.approve_action(action, comment="Fine.")

    assert approved_action["status"] == "activated"
    assert approved_action["decided_by"]["name"] == "officer"
    assert approved_action["comment"] == "Fine."
    assert developer.get_json(f"{SUITES}/{suite['id']}")["active_version"] == 1
    assert tenant.admin.approve_action(action, 409)["code"] == "INVALID_TRANSITION"


def test_a_decision_checks_role_then_duties_then_state_then_digest(tenant):
    root = tenant.create_user_client("root", "platform_admin")
    action = root.request_activation(root.create_frozen_version([make_check(root.create_dataset())]))
    wrong_digest = {"digest": "sha256:0"}

    assert tenant.developer.approve_action(action, 403, **wrong_digest)["code"] == "forbidden"
    assert tenant.officer.create_key_client().approve_action(action, 403)["code"] == "forbidden"
    assert tenant.officer.approve_action(action, 409, **wrong_digest)["code"] == "DIGEST_MISMATCH"
    tenant.officer.post_json(f"{ACTIONS}/{action['id']}/withdraw", status=403)
    assert root.post_json(f"{ACTIONS}/{action['id']}/withdraw")["status"] == "withdrawn"
    assert root.approve_action(action, 403, **wrong_digest)["code"] == "SEPARATION_OF_DUTIES"
    assert tenant.officer.approve_action(action, 409, **wrong_digest)["code"] == "INVALID_TRANSITION"


@pytest.mark.parametrize("officer_step", ["saved", "saved by key", "froze", "requested", "wrote the dataset"])
def test_a_contributor_to_a_version_cannot_decide_on_it(tenant, developer, officer_step):
    def get_client(step):
        return tenant.officer if officer_step == step else developer

    draft = developer.create_draft([make_check(get_client("wrote the dataset").create_dataset())])
    saving_client = tenant.officer.create_key_client() if officer_step == "saved by key" else get_client("saved")
    saving_client.request_json("PUT", draft["path"], draft["content"])
    get_client("froze").post_json(f"{draft['path']}/freeze")
    action = get_client("requested").request_activation(draft)

    assert tenant.officer.approve_action(action, 403)["code"] == "SEPARATION_OF_DUTIES"
    assert tenant.officer.post_json(f"{ACTIONS}/{action['id']}/reject", {"digest": action["digest"]}, 403)
    assert tenant.admin  # The first access creates the user that the page lists as an approver.
    assert "Who may: admin" in tenant.officer.get_html(f"/approvals/{action['id']}").text


def test_the_writer_of_a_dataset_that_the_active_version_already_pins_is_not_an_author(tenant, developer):
    dataset = tenant.officer.create_dataset()
    active_version = developer.create_frozen_version([make_check(dataset)])
    tenant.admin.approve_action(developer.request_activation(active_version))
    action = developer.request_activation(
        developer.create_frozen_version([make_check(dataset, 0.5, comparator="gt")], active_version)
    )

    assert action["kind"] == "change_threshold"
    assert tenant.officer.approve_action(action)["status"] == "activated"


def test_requests_become_outdated_and_a_retired_version_can_be_reactivated(tenant, developer):
    dataset = developer.create_dataset()
    first_version = tenant.create_active_version([make_check(dataset)])
    second_version, third_version, fourth_version = (
        developer.create_frozen_version([make_check(dataset, threshold, min_samples=2)], first_version)
        for threshold in (0.1, 0.2, 0.3)
    )
    actions = [developer.request_activation(version) for version in (second_version, third_version, fourth_version)]

    developer.post_json(f"{fourth_version['path']}/move", {"to": "retired"})
    tenant.officer.approve_action(actions[0])

    statuses = [developer.get_json(f"{ACTIONS}/{action['id']}")["status"] for action in actions]
    assert statuses == ["activated", "outdated", "outdated"]
    assert actions[0]["kind"] == "activate_suite_version"
    assert developer.request_activation(second_version, 409)["code"] == "INVALID_TRANSITION"
    tenant.officer.approve_action(developer.request_activation(first_version))
    assert developer.list_version_states(first_version) == ["active", "retired", "review", "retired"]


TENANT_ID_SUBQUERY = "(SELECT tenant_id FROM suites WHERE public_id = :id)"
SUITE_FILTER = "suite_id = (SELECT id FROM suites WHERE public_id = :id)"


@pytest.mark.parametrize(
    "statement",
    [
        f"UPDATE suite_versions SET content = :lowered WHERE {SUITE_FILTER}",
        f"UPDATE examples SET body = replace(body, 'one', 'won') WHERE tenant_id = {TENANT_ID_SUBQUERY}",
        f"DELETE FROM dataset_rows WHERE position = 2 "
        f"AND example_id IN (SELECT id FROM examples WHERE tenant_id = {TENANT_ID_SUBQUERY})",
        "UPDATE scorer_versions SET config = '{\"ignore_case\": true}' "
        f"WHERE scorer_id IN (SELECT id FROM scorers WHERE ref = 'exact_match' AND tenant_id = {TENANT_ID_SUBQUERY})",
    ],
    ids=["check", "example", "row", "scorer"],
)
def test_a_row_edited_in_the_database_stops_activation_and_runs(tenant, developer, install, statement):
    version = developer.create_frozen_version([make_check(developer.create_dataset())])
    action = developer.request_activation(version)
    developer.record_outputs(CORRECT_OUTPUTS)
    lowered_definition = developer.send_request("GET", version["path"]).json["content"]
    lowered_definition["checks"][0]["threshold"] = 0.1

    assert install.execute_sql(statement, id=version["id"], lowered=json.dumps(lowered_definition))

    assert tenant.officer.approve_action(action, 409)["code"] == "DIGEST_MISMATCH"
    assert developer.list_version_states(version) == ["review"]
    assert "no longer matches its digest" in developer.run_suite(version)["reason"]


def test_concurrent_approvals_of_competing_versions_leave_one_active(tenant, developer):
    dataset = developer.create_dataset()
    suite = tenant.create_active_version([make_check(dataset)])
    for _ in range(4):
        competing_actions = [
            developer.request_activation(developer.create_frozen_version([make_check(dataset, threshold)], suite))
            for threshold in (0.1, 0.2)
        ]
        barrier = threading.Barrier(2)

        def approve_action(client, action, barrier=barrier):
            barrier.wait()
            return client.send_request("POST", f"{ACTIONS}/{action['id']}/approve", json={"digest": action["digest"]})

        with ThreadPoolExecutor(2) as executor:
            responses = list(executor.map(approve_action, (tenant.officer, tenant.admin), competing_actions))

        assert sorted(response.status_code for response in responses) == [200, 409]
        assert developer.list_version_states(suite).count("active") == 1


def test_a_failure_at_any_write_of_activation_rolls_back_and_publishes_nothing(tenant, developer, install, endpoint):
    dataset = developer.create_dataset()
    developer.record_outputs(CORRECT_OUTPUTS)
    active_version = tenant.create_active_version([make_check(dataset)])
    developer.run_suite(active_version)
    action, _ = (
        developer.request_activation(developer.create_frozen_version([make_check(dataset, threshold)], active_version))
        for threshold in (0.1, 0.2)
    )
    link = tenant.admin.post_json("/v1/links", {"name": "peer", "url": endpoint(lambda call: {}).url})
    paths = (
        f"{SUITES}/{active_version['id']}",
        ACTIONS,
        "/v1/reports",
        "/v1/audit-events",
        f"/v1/links/{link['id']}/messages",
    )
    initial_responses = [developer.get_json(path) for path in paths]
    with install.begin_transaction():
        engine = db.engine

    for failing_write in itertools.count(1):
        write_counter = itertools.count(1)

        def inject_failure(
            _connection, _cursor, statement, *_, write_counter=write_counter, failing_write=failing_write
        ):
            if statement.startswith(("INSERT", "UPDATE")) and next(write_counter) == failing_write:
                raise RuntimeError("injected")

        sa.event.listen(engine, "after_cursor_execute", inject_failure)
        response = tenant.officer.send_request(
            "POST", f"{ACTIONS}/{action['id']}/approve", json={"digest": action["digest"]}
        )
        sa.event.remove(engine, "after_cursor_execute", inject_failure)
        if response.status_code != 500:
            break
        assert [developer.get_json(path) for path in paths] == initial_responses

    assert response.status_code == 200
    assert failing_write > 8
    assert all(
        developer.get_json(path) != initial_response
        for path, initial_response in zip(paths, initial_responses, strict=True)
    )


@pytest.mark.sqlite_only
def test_the_approval_page_lists_loosening_changes_first(tenant, developer):
    dataset = developer.create_dataset()
    active_version = tenant.create_active_version(
        [make_check(dataset), make_check(dataset, key="kept"), make_check(dataset, key="dropped")]
    )
    developer.create_dataset(CASES[1:], dataset["ref"])
    checks = [
        make_check(dataset, 0.9, dataset_version=1, min_coverage=0.5),
        make_check(dataset, key="kept", scorer_ref="contains"),
    ]
    action = developer.request_activation(
        developer.create_frozen_version(checks, active_version, blocking=False, timeout_ms=1000)
    )

    sections = tenant.officer.get_html(f"/approvals/{action['id']}").select(".changes")

    loosening_text, possibly_loosening_text, tightening_text, neutral_text = (
        " ".join(section.text.split()) for section in sections
    )
    for expected_text in (
        "dropped is removed",
        "stops blocking",
        "from 1 to 0.5",
        "1 example removed",
        "Removed say one",
    ):
        assert expected_text in loosening_text
    assert "kept is scored by contains@1 in place of exact_match@1" in possibly_loosening_text
    assert "correct goes from pass rate at least 80% to pass rate at least 90%" in tightening_text
    assert "Timeout" in neutral_text
