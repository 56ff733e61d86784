"""Two people are needed, also for a change that an API key wrote."""

import pytest

from tests.support.api_client import ACTIONS
from tests.support.factories import CASES, make_check


@pytest.fixture
def dataset(developer):
    return developer.create_dataset()


@pytest.fixture
def suite(tenant, dataset):
    return tenant.create_active_version([make_check(dataset, 0.9)])


@pytest.fixture
def key(developer):
    return developer.create_key_client()


def confirm_action(client, action, status=200):
    return client.post_json(f"{ACTIONS}/{action['id']}/confirm", status=status)


def test_a_loosening_through_a_key_needs_a_confirmer_and_another_approver(tenant, dataset, suite, key):
    action = key.request_activation(key.create_frozen_version([make_check(dataset, 0.05)], suite))

    assert action["needs_confirmation"] is True
    assert tenant.officer.approve_action(action, 403)["code"] == "SEPARATION_OF_DUTIES"
    confirm_action(key, action, 403)
    confirm_action(tenant.reader, action, 403)

    assert "officer" in [author["name"] for author in confirm_action(tenant.officer, action)["authors"]]
    assert tenant.officer.approve_action(action, 403)["code"] == "SEPARATION_OF_DUTIES"
    assert tenant.admin.approve_action(action)["status"] == "activated"


def test_first_activations_and_tightenings_need_one_approval(tenant, dataset, key):
    first_version = key.create_frozen_version([make_check(dataset, 0.5)])
    tenant.officer.approve_action(key.request_activation(first_version))

    stricter_version = key.create_frozen_version(
        [make_check(dataset, 0.9), make_check(dataset, key="added")], first_version
    )

    assert tenant.officer.approve_action(key.request_activation(stricter_version))["status"] == "activated"


def test_a_dataset_that_a_key_wrote_needs_confirmation_when_a_person_pins_it(developer, dataset, suite, key):
    key.create_dataset(CASES[:1], dataset["ref"])

    action = developer.request_activation(developer.create_frozen_version([make_check(dataset, 0.9)], suite))

    assert action["needs_confirmation"] is True


def test_a_scorer_that_a_key_wrote_needs_confirmation_when_a_person_pins_it(developer, dataset, suite, key):
    check = make_check(dataset, 0.9, scorer_ref=key.create_scorer("regex", pattern=".")["ref"])

    action = developer.request_activation(developer.create_frozen_version([check], suite))

    assert action["needs_confirmation"] is True


def test_a_key_cannot_bring_back_a_looser_version_unconfirmed(tenant, dataset, suite, key):
    tenant.create_active_version([make_check(dataset, 1)], suite)

    assert key.request_activation(suite)["needs_confirmation"] is True


def test_an_override_that_a_key_asks_for_needs_confirmation(tenant, suite, key):
    action = key.post_json("/v1/gate/overrides", {"target": "helper@1", "reason": "A hotfix."})

    assert tenant.officer.approve_action(action, 403)["code"] == "SEPARATION_OF_DUTIES"
    confirm_action(tenant.developer, action)
    assert tenant.officer.approve_action(action)["status"] == "activated"


def test_an_approver_who_confirmed_by_mistake_can_decide_a_new_request(tenant, dataset, suite, key):
    version = key.create_frozen_version([make_check(dataset, 0.05)], suite)
    first_action = confirm_action(tenant.officer, key.request_activation(version))
    key.post_json(f"{ACTIONS}/{first_action['id']}/withdraw")

    action = confirm_action(tenant.developer, key.request_activation(version))

    assert tenant.officer.approve_action(action)["status"] == "activated"
