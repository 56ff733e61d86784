import pytest

from tests.support.factories import CASES


@pytest.fixture
def path(developer):
    return f"/v1/datasets/{developer.post_json('/v1/datasets', {'ref': 'mistake'})['id']}"


def test_an_empty_dataset_is_deleted_once_and_audited(tenant, developer, path):
    assert developer.request_json("DELETE", path, status=200)["ref"] == "mistake"

    developer.request_json("DELETE", path, status=404)
    (event,) = tenant.admin.list_items("/v1/audit-events", action="dataset.deleted")
    assert event["details"] == {"ref": "mistake"}


def test_a_dataset_can_be_deleted_only_when_its_draft_has_no_rows(developer, path):
    developer.post_json(f"{path}/versions", {"examples": CASES[:1]})
    assert developer.request_json("DELETE", path, status=409)["code"] == "INVALID_TRANSITION"

    developer.request_json("DELETE", f"{path}/versions/1/examples/1")
    developer.request_json("DELETE", path, status=200)
    assert developer.post_json("/v1/datasets", {"ref": "mistake"}, 201)["versions"] == []


def test_a_dataset_with_a_frozen_version_cannot_be_deleted(developer):
    path = f"/v1/datasets/{developer.create_dataset()['id']}"

    assert developer.request_json("DELETE", path, status=409)["code"] == "INVALID_TRANSITION"


def test_a_reader_cannot_delete_a_dataset(tenant, path):
    assert tenant.reader.request_json("DELETE", path, status=403)["code"] == "forbidden"
