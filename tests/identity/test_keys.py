def test_a_key_is_shown_once_and_stored_hashed(developer, install):
    key = developer.create_key_client().key

    assert key["key"] not in str(developer.list_items("/v1/api-keys"))
    assert key["key"] not in str(install.execute_sql("SELECT * FROM api_keys"))
    assert developer.list_items("/v1/api-keys")[0]["hint"] == key["key"][:7]


def test_each_scope_includes_the_previous_one(developer):
    read_client, run_client, write_client = (developer.create_key_client(scope) for scope in ("read", "run", "write"))
    target = {"target": "helper@1", "kind": "recorded"}

    assert "csrf_token" not in read_client.get_json("/v1/me")
    assert "run scope" in read_client.post_json("/v1/targets", target, 403)["message"]
    run_client.post_json("/v1/targets", target, 201)
    assert "write scope" in run_client.create_suite(status=403)["message"]
    suite = write_client.create_suite()
    assert [item["id"] for item in read_client.list_items("/api/v1/suites")] == [suite["id"]]
    assert "Sign in" in write_client.post_json("/v1/api-keys", {"name": "more", "scopes": ["write"]}, 403)["message"]


def test_a_key_is_limited_to_its_creators_current_roles(developer, install):
    key_client = developer.create_key_client()
    install.execute_sql("UPDATE users SET roles = '[]' WHERE public_id = :id", id=developer.id)

    assert key_client.create_suite(status=403)["details"]["required_roles"]


def test_a_key_stops_working_when_revoked_or_expired(tenant, install):
    revoked_client = tenant.developer.create_key_client()
    expired_client = tenant.developer.create_key_client(expires_at="2999-01-01T00:00:00Z")
    assert expired_client.get_json("/v1/me")["name"] == "developer"

    tenant.officer.request_json("DELETE", f"/v1/api-keys/{revoked_client.key['id']}", status=403)
    tenant.admin.request_json("DELETE", f"/v1/api-keys/{revoked_client.key['id']}")
    install.execute_sql(
        "UPDATE api_keys SET expires_at = '2020-01-01 00:00:00' WHERE public_id = :id", id=expired_client.key["id"]
    )

    assert revoked_client.get_json("/v1/me", 401)["code"] == "unauthenticated"
    assert expired_client.get_json("/v1/me", 401)["code"] == "unauthenticated"
    assert tenant.officer.list_items("/v1/api-keys") == []
