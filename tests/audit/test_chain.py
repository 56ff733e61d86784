import csv
import hashlib
import io
import json
from datetime import UTC, datetime, timedelta

import pytest
import rfc8785

TENANT_FILTER = "tenant_id = (SELECT id FROM tenants WHERE name = :name)"


def test_the_export_can_be_verified_by_the_documented_rule(tenant, developer):
    developer.create_suite(name="=2+3")
    previous_hash = ""
    events = [json.loads(line) for line in developer.send_request("GET", "/v1/audit-events/export").text.splitlines()]
    for event in events:
        fields = {name: value for name, value in event.items() if name != "hash"} | {"previous": previous_hash}
        previous_hash = event["hash"]
        assert previous_hash == f"sha256:{hashlib.sha256(rfc8785.dumps(fields)).hexdigest()}"

    assert {"suite.created", "suite.frozen", "action.requested"} <= {event["action"] for event in events}
    assert "say one" not in str(events)
    response = developer.send_request("GET", "/v1/audit-events/export?format=csv&action=suite.created")
    csv_text = response.data.decode("utf-8-sig")
    assert [row["action"] for row in csv.DictReader(io.StringIO(csv_text))] == ["suite.created"]


@pytest.mark.parametrize(
    ("statement", "expected_message"),
    [
        ("UPDATE audit_events SET action = 'other' WHERE sequence = 2 AND", "Event 2 was changed"),
        ("DELETE FROM audit_events WHERE sequence = 2 AND", "Event 2 is missing"),
        ("DELETE FROM audit_events WHERE sequence > 2 AND", "Event 3 is missing"),
    ],
)
def test_verification_detects_an_edit_a_gap_and_truncation(tenant, developer, install, statement, expected_message):
    assert developer.get_json("/v1/audit-events/verify")["problem"] is None

    install.execute_sql(f"{statement} {TENANT_FILTER}", name=tenant.name)

    assert expected_message in developer.get_html("/audit/verify").text


def test_the_command_exits_with_1_on_a_broken_chain(tenant, developer, install):
    assert install.run_command("admin", "verify-audit", "--tenant", tenant.name).status == 0
    install.execute_sql(f"UPDATE audit_events SET object = 'other' WHERE {TENANT_FILTER}", name=tenant.name)

    assert install.run_command("admin", "verify-audit", "--tenant", tenant.name).status == 1


def test_a_search_paginates_a_long_chain_and_filters_by_date(developer, monkeypatch):
    monkeypatch.setattr("portal.audit.queries._MAX_SCANNED_EVENTS", 4)
    for ref in ["Needle one", *map(str, range(9)), "needle two"]:
        developer.post_json("/v1/datasets", {"ref": ref})
    today = datetime.now(UTC).date()

    def search_refs(**date_range):
        return [event["details"]["ref"] for event in developer.list_items("/v1/audit-events", q="NEEDLE", **date_range)]

    assert search_refs() == search_refs(since=today - timedelta(1), until=today) == ["needle two", "Needle one"]
    assert search_refs(since=today + timedelta(1)) == search_refs(until=today - timedelta(2)) == []
    next_page_loader = developer.get_html("/audit?q=one&until=").select_one("#list [hx-trigger=load]")
    assert next_page_loader["hx-get"].count("cursor=") == 1
