import io

import pytest

from gatebook.common.target_names import TargetName


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("helper", ("agent", "helper", None)),
        ("model:llama3:8b@1", ("model", "llama3:8b", "1")),
        ("model:org/name@2", ("model", "org/name", "2")),
        ("tool:@scope/name@3", ("tool", "@scope/name", "3")),
    ],
)
def test_a_target_name_splits_at_the_first_colon_and_the_last_at_sign(text, expected):
    assert TargetName.from_text(text) == expected


def test_a_version_can_be_replaced_only_until_its_first_answer(developer, endpoint):
    connection = developer.create_connection(endpoint().url)["name"]

    def create_target(model, status=201):
        body = {"target": "helper@1", "kind": "openai", "connection": connection, "config": {"model": model}}
        return developer.post_json("/v1/targets", body, status)

    mistyped_target, corrected_target = create_target("mistyped"), create_target("m")
    assert mistyped_target["id"] == corrected_target["id"]
    assert mistyped_target["digest"] != corrected_target["digest"]
    developer.run_suite(developer.create_suite())
    assert create_target("m")["digest"] == corrected_target["digest"]
    assert create_target("other", 409)["code"] == "conflict"


def test_rotating_a_secret_changes_no_digest_and_the_url_cannot_change(developer, endpoint):
    model = endpoint()
    target = developer.connect_target(model, secret="old", max_concurrency=3)
    path = f"/v1/connections/{developer.list_items('/v1/connections')[0]['id']}"

    updated_connection = developer.request_json("PATCH", path, {"secret": "new"})
    developer.post_json(f"/v1/targets/{target['id']}/test")

    assert updated_connection["has_secret"] is True
    assert updated_connection["max_concurrency"] == 3
    assert "secret" not in updated_connection
    assert model.calls[0].request.headers["Authorization"] == "Bearer new"
    assert developer.get_json(f"/v1/targets/{target['id']}")["digest"] == target["digest"]
    assert developer.request_json("PATCH", path, {"url": model.url}, 422)["details"]["fields"][0]["field"] == "url"


def test_another_tenants_connection_is_not_found(tenant, endpoint):
    name = tenant.developer.create_connection(endpoint().url)["name"]
    body = {"target": "helper@1", "kind": "openai", "connection": name, "config": {"model": "m"}}

    assert tenant.outsider.post_json("/v1/targets", body, 404)["code"] == "not_found"


@pytest.mark.parametrize("url", ["file:///etc/passwd", "localhost:8000", "http://user:password@localhost/v1"])
def test_a_connection_needs_a_plain_http_url(developer, url):
    error = developer.post_json("/v1/connections", {"name": "c", "kind": "http", "url": url}, 422)

    assert error["details"]["fields"][0]["field"] == "url"


def test_outputs_uploaded_as_a_file_keep_their_cells_as_text(developer):
    target = developer.post_json("/v1/targets", {"target": "helper@1", "kind": "recorded"})
    file = (io.BytesIO(b"Question,Answer,Prediction\nagent?,x,007\n"), "outputs.csv")
    developer.post_json(f"/v1/targets/{target['id']}/outputs", status=200, data={"file": file})

    assert developer.run_suite(developer.create_suite([{"input": "agent?", "expected": "007"}]))["status"] == "passed"
