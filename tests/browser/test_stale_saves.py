"""A stale form or button overwrites nothing that its user has not seen."""

import pytest
from playwright.sync_api import expect

from tests.support.api_client import SUITES
from tests.support.browser import assert_accessible, click_button, click_link, fill_fields, get_field, upload_file
from tests.support.factories import make_check

ROWS = [{"input": "question one", "expected": "one"}]


@pytest.fixture
def draft(portal, install, developer):
    """A suite draft with one check, whose page is open."""
    draft = developer.create_draft([make_check(developer.create_dataset())])
    portal.goto(f"{install.url}/quality/suites/{draft['id']}/versions/1")
    return draft


@pytest.fixture
def dataset_path(portal, install, developer):
    """The API path of a dataset draft whose page is open."""
    dataset = developer.post_json("/v1/datasets", {"ref": "rows"})
    developer.post_json(f"/v1/datasets/{dataset['id']}/versions", {"examples": ROWS})
    portal.goto(f"{install.url}/datasets/{dataset['id']}/versions/1")
    return f"/v1/datasets/{dataset['id']}/versions/1"


def save_after_conflict(page, stored_texts):
    click_button(page, "Save")
    expect(page.get_by_role("alert")).to_contain_text("after you opened it")
    expect(page.locator("dialog .quote pre")).to_have_text(stored_texts)
    assert_accessible(page)
    click_button(page, "Save")
    expect(page.locator(".toast")).to_have_text("Saved")


def update_check(client, draft, **changes):
    client.request_json("PUT", draft["path"], draft["content"] | {"checks": [draft["content"]["checks"][0] | changes]})


def test_suite_settings_are_merged(portal, install, developer, draft):
    portal.goto(f"{install.url}/quality/suites/{draft['id']}/settings")
    fill_fields(portal, {"Name": "my name"})
    developer.request_json("PATCH", f"{SUITES}/{draft['id']}", {"name": "their name", "description": "<b>a</b>\nb"})

    save_after_conflict(portal, ["their name", "<b>a</b>\nb"])

    suite = developer.get_json(f"{SUITES}/{draft['id']}")
    assert suite["name"] == "my name"
    assert suite["description"] == "<b>a</b>\nb"


def test_draft_settings_are_merged_after_a_validation_error(portal, developer, draft):
    click_button(portal, "Edit settings")
    fill_fields(portal, {"Repeats": "many"})
    click_button(portal, "Save")
    expect(portal.locator("#repeat_count-error")).to_be_visible()
    fill_fields(portal, {"Repeats": "3"})
    changes = {"modes": ["offline", "online"], "blocking": not draft["content"]["blocking"]}
    developer.request_json("PUT", draft["path"], draft["content"] | changes)

    save_after_conflict(portal, ["offline, online", "Yes" if changes["blocking"] else "No"])

    assert developer.get_json(draft["path"])["content"] == draft["content"] | changes | {"repeat_count": 3}


def test_a_check_is_merged_with_its_slices(portal, developer, draft):
    click_link(portal, "correct")
    fill_fields(portal, {"Threshold": "0.9"})
    update_check(developer, draft, min_samples=2, slices=[{"slice_ref": "language=fr", "threshold": 0.5}])

    click_button(portal, "Save")
    expect(get_field(portal, "Slice of slice 1")).to_have_value("language=fr")
    assert_accessible(portal)
    click_button(portal, "Save")

    expect(portal.locator(".toast")).to_have_text("Saved")
    [check] = developer.get_json(draft["path"])["content"]["checks"]
    assert check["threshold"] == 0.9
    assert check["min_samples"] == 2
    assert [item["slice_ref"] for item in check["slices"]] == ["language=fr"]


def test_a_removed_check_keeps_all_its_fields(portal, developer, draft):
    click_link(portal, "correct")
    fill_fields(portal, {"Threshold": "0.9"})
    developer.request_json("PUT", draft["path"], draft["content"] | {"checks": []})

    save_after_conflict(portal, [])

    expected_check = draft["content"]["checks"][0] | {"threshold": 0.9}
    assert developer.get_json(draft["path"])["content"]["checks"] == [expected_check]


def test_a_second_concurrent_save_is_detected_too(portal, developer, draft):
    click_link(portal, "correct")
    fill_fields(portal, {"Threshold": "0.9"})
    update_check(developer, draft, min_samples=2)
    click_button(portal, "Save")
    expect(portal.locator("dialog .quote pre")).to_have_text(["2"])
    update_check(developer, draft, min_samples=3)
    click_button(portal, "Save")
    expect(portal.locator("dialog .quote pre")).to_have_text(["3"])

    click_button(portal, "Save")

    expect(portal.locator(".toast")).to_have_text("Saved")
    assert developer.get_json(draft["path"])["content"]["checks"][0]["min_samples"] == 3


def test_a_row_keeps_the_type_of_an_untouched_value(portal, developer, dataset_path):
    click_link(portal, "question one")
    fill_fields(portal, {"Input": "mine"})
    developer.request_json("PUT", f"{dataset_path}/examples/1", ROWS[0] | {"expected": 42})

    save_after_conflict(portal, ["42"])

    [row] = developer.list_items(f"{dataset_path}/examples")
    assert row["input"] == "mine"
    assert row["expected"] == 42


def test_a_connection_is_merged_without_showing_its_secret(portal, install, developer, endpoint):
    path = f"/connections/{developer.create_connection(endpoint(str).url)['id']}"
    portal.goto(install.url + path)
    fill_fields(portal, {"Calls at once": "2"})
    developer.request_json("PATCH", f"/v1{path}", {"timeout_ms": 5000, "secret": "their-secret"})

    save_after_conflict(portal, ["5000", "(replaced, and never shown)"])

    [connection] = developer.list_items("/v1/connections")
    assert connection["max_concurrency"] == 2
    assert connection["timeout_ms"] == 5000


def test_a_member_stays_disabled(page, install, tenant, developer):
    page.goto(tenant.create_sign_in_link("admin", "tenant_admin"))
    page.goto(f"{install.url}/settings/members/{developer.id}")
    get_field(page, "developer").uncheck()
    tenant.admin.request_json("PATCH", f"/v1/members/{developer.id}", {"disabled": True})

    save_after_conflict(page, ["Yes"])

    [member] = tenant.admin.list_items("/v1/members", q="developer")
    assert member["disabled"]
    assert member["roles"] == []


def test_roles_are_merged_by_checkbox(page, install, tenant, developer):
    page.goto(tenant.create_sign_in_link("admin", "tenant_admin"))
    page.goto(f"{install.url}/settings/members/{developer.id}")
    get_field(page, "security_officer").check()
    tenant.admin.request_json("PATCH", f"/v1/members/{developer.id}", {"roles": ["ai_governance_officer"]})

    save_after_conflict(page, ["ai_governance_officer"])

    assert set(developer.get_json("/v1/me")["roles"]) == {"security_officer", "ai_governance_officer"}


def test_a_scorer_version_is_merged_with_the_latest(portal, install, developer):
    path = f"/scorers/{developer.create_scorer('regex', pattern='old')['id']}"
    portal.goto(f"{install.url}{path}/new-version")
    get_field(portal, "The pattern is forbidden").check()
    developer.post_json(f"/v1{path}/versions", {"config": {"pattern": "theirs"}})

    save_after_conflict(portal, ["theirs"])

    portal.goto(f"{install.url}{path}/new-version")
    expect(get_field(portal, "Pattern")).to_have_value("theirs")
    expect(get_field(portal, "The pattern is forbidden")).to_be_checked()


@pytest.mark.parametrize("button_name", ["Discard", "Freeze", "Remove"])
def test_a_stale_button_leaves_a_recreated_suite_draft(portal, developer, draft, button_name):
    developer.request_json("DELETE", draft["path"])
    new_draft = developer.create_draft(draft["content"]["checks"], draft)

    click_button(portal, button_name)

    expect(portal.locator(".toast")).to_contain_text("nothing was done")
    stored_draft = developer.get_json(draft["path"])
    assert stored_draft["state"] == "draft"
    assert stored_draft["content"] == new_draft["content"]


def test_a_stale_delete_button_leaves_the_suite(portal, install, developer, draft):
    portal.goto(f"{install.url}/quality/suites/{draft['id']}")
    update_check(developer, draft, threshold=0.5)

    click_button(portal, "Delete")

    expect(portal.locator(".toast")).to_contain_text("nothing was done")
    assert developer.get_json(draft["path"])["state"] == "draft"


@pytest.mark.parametrize("button_name", ["Discard", "Freeze"])
def test_a_stale_button_leaves_an_edited_dataset_draft(portal, developer, dataset_path, button_name):
    developer.post_json(f"{dataset_path}/examples", {"examples": [{"input": "theirs"}]})

    click_button(portal, button_name)

    expect(portal.locator(".toast")).to_contain_text("nothing was done")
    assert developer.get_json(dataset_path)["state"] == "draft"


def test_a_stale_import_asks_before_it_replaces_rows(portal, developer, dataset_path):
    click_button(portal, "Import a file")
    upload_file(portal, "mine.csv", "input,expected\nmine,b\n")
    expect(portal.get_by_role("region", name="Preview")).to_be_visible()
    get_field(portal, "Its rows").select_option("only")
    developer.post_json(f"{dataset_path}/examples", {"examples": [{"input": "theirs"}]})

    click_button(portal, "Import")

    expect(portal.get_by_role("alert")).to_contain_text("Someone saved this dataset")
    assert len(developer.list_items(f"{dataset_path}/examples")) == 2
    click_button(portal, "Import")
    expect(portal.locator(".toast")).to_have_text("Imported")
    assert [row["input"] for row in developer.list_items(f"{dataset_path}/examples")] == ["mine"]
