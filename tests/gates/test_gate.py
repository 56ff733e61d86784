import pytest

from tests.support.clock import advance_clock
from tests.support.factories import CORRECT_OUTPUTS, WRONG_OUTPUTS, make_check
from tests.support.processes import wait_until

GATED = {"modes": ["offline", "release_gate"]}
NON_INFERIOR = {"decision": {"rule": "non_inferiority", "margin": 0.6}, **GATED}


def list_suite_states(gate):
    return sorted(suite["state"] for suite in gate["suites"])


def test_only_an_approved_blocking_suite_counts(tenant, developer):
    developer.record_outputs(CORRECT_OUTPUTS)
    dataset = developer.create_dataset()
    unapproved_suite = developer.create_suite()
    tenant.create_active_version([make_check(dataset)], blocking=False)
    developer.run_suite(unapproved_suite)

    gate = developer.get_gate()
    assert gate["decision"] == "ungated"
    assert gate["allowed"] is False
    assert list_suite_states(gate) == ["awaiting_activation", "not_counted"]
    promotion = developer.promote_target()
    assert promotion["status"] == "blocked"
    assert [run["gating"] for run in promotion["runs"]] == [False]
    assert developer.promote_target("agent:mistyped@1")["gate"]["decision"] == "ungated"


def test_a_pass_counts_until_it_expires_or_the_gate_changes(tenant, developer):
    dataset = developer.create_dataset()
    suite = tenant.create_active_version([make_check(dataset)])
    gate = developer.get_gate()
    assert gate["decision"] == "blocked"
    assert gate["allowed"] is False
    assert list_suite_states(gate) == ["missing"]
    developer.record_outputs(CORRECT_OUTPUTS)
    developer.run_suite(suite)

    assert list_suite_states(developer.get_gate()) == ["passed"]
    assert developer.get_gate("helper@2")["allowed"] is False
    advance_clock(tenant, "agent:helper", 169)
    assert list_suite_states(developer.get_gate()) == ["expired"]
    assert developer.promote_target()["status"] == "promoted", "promotion runs a blocking suite without a valid report"
    tenant.create_active_version([make_check(dataset, 0.1)], suite)
    assert list_suite_states(developer.get_gate()) == ["missing"]


def test_a_project_scoped_key_is_gated_by_all_of_the_tenants_suites(tenant, developer):
    tenant.admin.post_json("/v1/projects", {"name": "other"})
    tenant.create_active_version([make_check(developer.create_dataset())], **GATED)
    developer.record_outputs(WRONG_OUTPUTS)

    gate = developer.create_key_client("run", project="other").promote_target()["gate"]
    assert gate["decision"] == "blocked"
    assert gate["allowed"] is False
    assert list_suite_states(gate) == ["failed"]


def test_the_promoted_version_is_the_baseline_until_the_next_pass(tenant, developer, endpoint):
    peer = endpoint(lambda call: {})
    suite = tenant.create_active_version([make_check(developer.create_dataset())], **NON_INFERIOR)
    tenant.admin.post_json("/v1/links", {"name": "peer", "url": peer.url})
    for version in "123":
        developer.record_outputs(CORRECT_OUTPUTS, f"helper@{version}")
    assert developer.promote_target("helper@1")["status"] == "promoted"
    developer.record_outputs(WRONG_OUTPUTS, "helper@1")

    dry_run = developer.promote_target("helper@3", dry_run=True)
    assert dry_run["status"] == "allowed"
    assert dry_run["runs"][0]["baseline"] == "agent:helper@1"
    comparison = developer.get_run(dry_run["runs"][0])["checks"][0]["comparison"]
    assert comparison["baseline_value"] == 1, "the baseline uses the outputs that it was promoted with"
    assert developer.promote_target("helper@2")["runs"][0]["baseline"] == "agent:helper@1"
    assert list_suite_states(developer.get_gate("helper@3")) == ["stale_baseline"]
    developer.post_json("/v1/promotions", {"target": "helper@1", "rollback": True}, 422)
    developer.post_json("/v1/promotions", {"target": "helper@3", "rollback": True, "reason": "Why not."}, 409)
    rollback = developer.promote_target("agent:helper", rollback=True, reason="It is slow.")
    assert rollback["status"] == "promoted"
    assert rollback["target"] == "agent:helper@1"
    assert rollback["runs"] == []
    assert developer.run_suite(suite, target="helper@3")["baseline"] == "agent:helper@2"
    wait_until(lambda: {call.body["type"] for call in peer.calls} == {"run.finished", "promotion.decided"})


def test_two_concurrent_promotions_cannot_both_pass_against_one_baseline(tenant, developer, endpoint):
    tenant.create_active_version([make_check(developer.create_dataset())], **NON_INFERIOR)
    developer.record_outputs(CORRECT_OUTPUTS, "helper@1")
    developer.promote_target("helper@1")
    for version in "23":
        developer.connect_target(endpoint(delay=1), f"helper@{version}")

    promotions = [developer.post_json("/v1/promotions", {"target": f"helper@{version}"}, 202) for version in "23"]

    gates = [
        wait_until(lambda promotion=promotion: developer.get_json(f"/v1/promotions/{promotion['id']}")["gate"])
        for promotion in promotions
    ]
    allowed_gate, blocked_gate = sorted(gates, key=lambda gate: gate["decision"])
    assert allowed_gate["decision"] == "allowed"
    assert allowed_gate["allowed"] is True
    assert list_suite_states(allowed_gate) == ["passed"]
    assert blocked_gate["decision"] == "blocked"
    assert blocked_gate["allowed"] is False
    assert list_suite_states(blocked_gate) == ["stale_baseline"]


def test_a_promotion_honours_its_idempotency_key(tenant, developer):
    first_promotion, replayed_promotion = (
        developer.post_json("/v1/promotions", {"target": "a@1"}, headers={"Idempotency-Key": "k"}) for _ in "12"
    )

    assert first_promotion["id"] == replayed_promotion["id"]


def test_an_override_requires_a_second_user_covers_one_version_and_expires(tenant, developer, install):
    tenant.create_active_version([make_check(developer.create_dataset())], **GATED)
    developer.record_outputs(WRONG_OUTPUTS)
    developer.post_json("/v1/gate/overrides", {"target": "helper@1", "reason": "Long.", "hours": 25}, 422)
    action = tenant.admin.post_json(
        "/v1/gate/overrides", {"target": "helper@1", "reason": "A hotfix.", "hours": 2}, 202
    )
    assert tenant.admin.approve_action(action, 403)["code"] == "SEPARATION_OF_DUTIES"
    assert not developer.get_gate()["allowed"]

    tenant.officer.approve_action(action)

    assert developer.get_gate("helper@1")["decision"] == "overridden"
    assert developer.get_gate("helper@2")["decision"] == "blocked"
    assert "A hotfix." in developer.get_html(f"/approvals/{action['id']}").text
    install.execute_sql("UPDATE actions SET decided_at = '2020-01-01 00:00:00' WHERE public_id = :id", id=action["id"])
    assert developer.get_gate()["decision"] == "blocked"


def test_an_override_can_be_ended_and_a_rollback_ends_it(tenant, developer):
    tenant.create_active_version([make_check(developer.create_dataset())], **GATED)
    developer.record_outputs(CORRECT_OUTPUTS)
    developer.record_outputs(WRONG_OUTPUTS, "helper@2")
    developer.promote_target()

    def create_approved_override():
        action = developer.post_json("/v1/gate/overrides", {"target": "helper@2", "reason": "INC-42"})
        developer.post_json(f"/v1/gate/overrides/{action['id']}/end", status=409)
        tenant.officer.approve_action(action)
        assert developer.get_gate("helper@2")["override"]["approved_by"]["name"] == "officer"
        return action

    assert developer.post_json(f"/v1/gate/overrides/{create_approved_override()['id']}/end")["ended_at"]
    assert developer.get_gate("helper@2")["decision"] == "blocked"
    create_approved_override()
    assert developer.promote_target("helper@2")["status"] == "promoted"
    developer.promote_target(rollback=True, reason="It was worse.")

    assert developer.get_gate("helper@2")["decision"] == "blocked"
    assert len(developer.list_items("/v1/audit-events", q="INC-42")) == 2


@pytest.mark.sqlite_only
@pytest.mark.sqlite_only
def test_a_workspace_that_governs_a_suite_decides_its_override_too(tenant, developer, install, endpoint):
    tenant.admin.post_json("/v1/projects", {"name": "other"})
    tenant.create_active_version([make_check(developer.create_dataset())])
    install.run_command("admin", "link-workspace", endpoint().url, "--tenant", tenant.name)

    action = developer.create_key_client(project="other").post_json(
        "/v1/gate/overrides", {"target": "helper@1", "reason": "Now."}
    )

    assert action["authority"] == "madebook"


def test_one_user_cannot_weaken_the_baseline_with_worse_answers(tenant, developer):
    suite = tenant.create_active_version([make_check(developer.create_dataset(), 0)], decision=NON_INFERIOR["decision"])
    developer.record_outputs(CORRECT_OUTPUTS)
    developer.record_outputs(WRONG_OUTPUTS, "helper@2")
    developer.promote_target()
    developer.record_outputs(WRONG_OUTPUTS)
    developer.run_suite(suite, baseline="helper@2")
    developer.promote_target()

    (run,) = developer.promote_target("helper@2")["runs"]

    assert developer.get_run(run)["checks"][0]["comparison"]["baseline_value"] == 1
    assert run["status"] != "passed"


def test_a_version_with_an_approved_override_cannot_be_redefined(tenant, developer, endpoint):
    developer.connect_target(endpoint())
    tenant.officer.approve_action(
        developer.post_json("/v1/gate/overrides", {"target": "helper@1", "reason": "A hotfix."})
    )

    developer.post_json("/v1/targets", {"target": "helper@1", "kind": "recorded"}, 409)


def test_a_failing_execution_after_a_pass_blocks_the_gate(tenant, developer):
    scorer = developer.create_scorer("executable", command="make test")
    suite = tenant.create_active_version(
        [{"check_key": "tests", "scorer_ref": scorer["ref"], "aggregation": "all_pass"}]
    )
    path = f"/v1/targets/{developer.record_outputs(CORRECT_OUTPUTS)['id']}/executions"
    execution = {"scorer_digest": scorer["versions"][0]["digest"], "commit": "abc"}
    developer.post_json(path, execution | {"exit_status": 0})
    assert developer.run_suite(suite)["status"] == "passed"
    assert developer.get_gate()["allowed"] is True

    developer.post_json(path, execution | {"exit_status": 1})

    gate = developer.get_gate()
    assert gate["decision"] == "blocked"
    assert gate["allowed"] is False
    assert list_suite_states(gate) == ["failed"]

    developer.post_json(path, execution | {"exit_status": 0})
    assert developer.run_suite(suite)["status"] == "passed"
    assert list_suite_states(developer.get_gate()) == ["failed"]
