"""The governance invariants hold for any sequence of operations by three users."""

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from tests.support.api_client import ACTIONS, SUITES
from tests.support.factories import CORRECT_OUTPUTS, make_check

user_indexes = st.integers(0, 2)
# Counted back from the newest version or approval request.
offsets = st.integers(0, 2)


@pytest.mark.sqlite_only
def test_no_sequence_of_operations_violates_an_invariant(tenant):
    clients = [tenant.officer, tenant.admin, tenant.create_user_client("root", "platform_admin")]
    dataset = tenant.developer.create_dataset()
    tenant.developer.record_outputs(CORRECT_OUTPUTS)
    activations = []

    class SuiteStateMachine(RuleBasedStateMachine):
        def __init__(self):
            super().__init__()
            self.suite = tenant.developer.create_frozen_version([make_check(dataset)])
            self.path = f"{SUITES}/{self.suite['id']}"
            self.actions, self.requester_by_action_id = [tenant.developer.request_activation(self.suite)], {}
            self.authors_by_version, self.frozen_snapshots, self.superseded_report_ids = {1: set()}, {}, set()
            self.approved_version = None

        @initialize(user_index=user_indexes)
        def approve_first_version(self, user_index):
            self.decide_action(user_index, 0, "approve")

        def try_request(self, user_index, method, path, body=None):
            response = clients[user_index].send_request(method, path, json=body)
            assert response.status_code < 500
            return response.json if response.status_code < 300 else None

        def select_version(self, offset):
            number = max(1, max(self.authors_by_version) - offset)
            return number, f"{self.path}/versions/{number}"

        @rule(user_index=user_indexes, offset=offsets, threshold=st.sampled_from([0.1, 0.9]), freeze=st.booleans())
        def write_draft(self, user_index, offset, threshold, freeze):
            source_number, _ = self.select_version(offset)
            if draft := self.try_request(user_index, "POST", f"{self.path}/draft", {"from_version": source_number}):
                self.authors_by_version[draft["number"]] = {user_index}
            number, path = self.select_version(0)
            if self.try_request(user_index, "PUT", path, {"checks": [make_check(dataset, threshold)]}):
                self.authors_by_version[number].add(user_index)
            if freeze and self.try_request(user_index, "POST", f"{path}/freeze"):
                self.request_activation(user_index, 0)

        @rule(
            user_index=user_indexes,
            offset=offsets,
            step=st.sampled_from(["freeze", "save", "discard", "shadow", "canary", "retired"]),
        )
        def change_version(self, user_index, offset, step):
            number, path = self.select_version(offset)
            if step == "discard":
                if self.try_request(user_index, "DELETE", path):
                    del self.authors_by_version[number]
            elif step in ("freeze", "save"):
                request_arguments = (
                    ("POST", f"{path}/freeze")
                    if step == "freeze"
                    else ("PUT", path, {"checks": [make_check(dataset, 0)]})
                )
                if self.try_request(user_index, *request_arguments):
                    self.authors_by_version[number].add(user_index)
            else:
                self.try_request(user_index, "POST", f"{path}/move", {"to": step})

        @rule(user_index=user_indexes, offset=offsets)
        def request_activation(self, user_index, offset):
            if action := self.try_request(user_index, "POST", f"{self.select_version(offset)[1]}/activate"):
                self.actions.append(action)
                self.requester_by_action_id[action["id"]] = user_index

        @rule(
            user_index=user_indexes,
            offset=offsets,
            operation=st.sampled_from(["approve"] * 3 + ["reject", "withdraw", "wrong_digest"]),
        )
        def decide_action(self, user_index, offset, operation):
            action = self.actions[max(0, len(self.actions) - 1 - offset)]
            step, digest = ("approve", "sha256:0") if operation == "wrong_digest" else (operation, action["digest"])
            decided_action = self.try_request(
                user_index, "POST", f"{ACTIONS}/{action['id']}/{step}", {"digest": digest}
            )
            if decided_action and step == "approve":
                assert user_index not in self.authors_by_version[action["version"]]
                assert user_index != self.requester_by_action_id.get(action["id"])
                self.approved_version = (action["version"], digest)
                activations.append(action)

        @precondition(lambda self: self.approved_version)
        @rule()
        def run_suite(self):
            tenant.developer.run_suite(self.suite)

        @invariant()
        def check_versions_and_reports(self):
            versions = [tenant.reader.get_json(f"{self.path}/versions/{number}") for number in self.authors_by_version]
            assert sum(version["state"] == "draft" for version in versions) <= 1
            active_versions = [
                (version["number"], version["digest"]) for version in versions if version["state"] == "active"
            ]
            assert active_versions == ([self.approved_version] if self.approved_version else [])
            for version in versions:
                if version["state"] != "draft" or version["number"] in self.frozen_snapshots:
                    snapshot = (version["content"], version["pins"], version["digest"])
                    assert self.frozen_snapshots.setdefault(version["number"], snapshot) == snapshot
            for report in tenant.reader.list_items("/v1/reports", suite_id=self.suite["id"]):
                if report["version"] != self.approved_version[0]:
                    self.superseded_report_ids.add(report["id"])
                assert (report["status"] == "superseded") == (report["id"] in self.superseded_report_ids)

    run_state_machine_as_test(SuiteStateMachine, settings=settings(max_examples=8, stateful_step_count=25))
    assert activations, "the generated steps must include an activation"
