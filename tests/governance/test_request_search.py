from tests.support.api_client import ACTIONS
from tests.support.factories import CORRECT_OUTPUTS, TARGET


def test_a_request_is_found_by_what_its_list_shows(tenant, developer):
    developer.create_suite(name="Ärger 100%", target="agent:shop@2")
    (activation,) = developer.list_items(ACTIONS)
    tenant.officer.post_json(f"{ACTIONS}/{activation['id']}/reject", {"digest": activation["digest"], "comment": "Lax"})
    developer.record_outputs(CORRECT_OUTPUTS)
    override = tenant.admin.post_json("/v1/gate/overrides", {"target": TARGET, "reason": "A hotfix."})
    queries_by_id = {
        activation["id"]: [
            "ärger",
            "Activate ÄRGER 100%, version 1",
            "agent:shop@2",
            "officer",
            "developer",
            "lax",
            "%",
        ],
        override["id"]: [f"override the gate for {TARGET}", "HOTFIX", "admin"],
    }

    for action_id, queries in queries_by_id.items():
        for query in queries:
            assert [item["id"] for item in developer.list_items(ACTIONS, q=query)] == [action_id], query
    assert developer.list_items(ACTIONS, q="name") == []
    assert tenant.outsider.list_items(ACTIONS, q="ärger") == []
