import base64
import json

from gatebook.client.verification import describe_statement
from tests.support.releases import ReleaseFixture


def test_a_keys_release_record_omits_another_projects_runs_and_approvals(tenant):
    release = ReleaseFixture(tenant, 10, 0.625)
    release.record_version(1, range(9))
    run = release.run_version(1)
    release.override_version(1)
    tenant.admin.post_json("/v1/projects", {"name": "other"})
    key = tenant.developer.create_key_client(project="other")
    promotion = key.promote_target(f"{release.family}@1")

    payload = base64.b64decode(key.get_json(f"/v1/promotions/{promotion['id']}/evidence")["payload"]).decode()

    record_text = "\n".join(describe_statement(json.loads(payload)))
    assert "Released by override" in record_text
    for detail in ("0.625", "62.5%", "exact_match", "activate_suite_version", release.suite["id"], run["id"]):
        assert detail not in payload + record_text
    assert key.send_request("GET", f"/releases/{promotion['id']}").status_code == 302, "pages accept no API key"


def test_a_key_sees_only_the_name_and_state_of_another_projects_suite(tenant):
    release = ReleaseFixture(tenant, 10, 0.625)
    release.record_version(1, range(9))
    tenant.admin.post_json("/v1/projects", {"name": "other"})
    key = tenant.developer.create_key_client(project="other")

    promotion = key.promote_target(f"{release.family}@1")
    path = f"/v1/promotions/{promotion['id']}"
    texts = [
        key.send_request("GET", url).text
        for url in (path, "/v1/promotions", f"{path}/export", f"/v1/gate?target={release.family}@1")
    ]
    texts.append(base64.b64decode(key.get_json(f"{path}/evidence")["payload"]).decode())

    assert promotion["gate"]["suites"][0].items() >= {"name": release.family, "state": "failed"}.items()
    for text in texts:
        for detail in ("0.625", "62.5%", "exact_match", release.suite["id"]):
            assert detail not in text
