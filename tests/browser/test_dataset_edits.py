from playwright.sync_api import expect

from tests.support.browser import assert_accessible, click_button, click_link, fill_fields, get_field, upload_file
from tests.support.factories import make_check

ROWS = [{"input": f"question {word}", "expected": word} for word in ("one", "two", "three")]


def open_draft(page, install, client, rows=ROWS):
    """Create version 1 with `rows` and a draft copy, open the draft's page, and return its API path."""
    path = f"/datasets/{client.create_dataset(rows, 'people')['id']}/versions"
    client.post_json(f"/v1{path}/1/copy")
    page.goto(f"{install.url}{path}/2")
    return f"/v1{path}/2"


def test_a_conflict_shows_both_texts(portal, install, developer):
    path = open_draft(portal, install, developer)
    click_link(portal, "question two")
    fill_fields(portal, {"Expected": "mine"})
    developer.request_json("DELETE", f"{path}/examples/1")
    developer.request_json("PUT", f"{path}/examples/2", ROWS[1] | {"expected": "theirs"})

    click_button(portal, "Save")

    expect(portal.locator("dialog .quote pre")).to_have_text(["theirs"])
    expect(get_field(portal, "Expected")).to_have_value("mine")
    assert_accessible(portal)
    click_button(portal, "Save")
    expect(portal.locator(".toast")).to_have_text("Saved")
    assert [row["expected"] for row in developer.list_items(f"{path}/examples")] == ["mine", "three"]


def test_a_panel_of_a_replaced_draft_keeps_its_text_and_changes_nothing(portal, install, developer):
    path = open_draft(portal, install, developer)
    click_link(portal, "question one")
    fill_fields(portal, {"Expected": "mine"})
    developer.request_json("DELETE", path)
    developer.post_json(path.removesuffix("/2"), {"examples": ROWS[1:]})

    for button_name in ("Save", "Remove from the draft", "Erase everywhere"):
        click_button(portal, button_name)
        expect(portal.locator("dialog .toast")).to_contain_text("discarded or replaced")
        click_button(portal, "Dismiss")

    expect(get_field(portal, "Expected")).to_have_value("mine")
    assert [row["expected"] for row in developer.list_items(f"{path}/examples")] == ["two", "three"]


def test_erasure_offers_the_earlier_version_of_an_edited_row(page, tenant, install, developer):
    page.goto(tenant.create_sign_in_link("admin", "tenant_admin"))
    path = open_draft(page, install, developer)
    developer.request_json("PUT", f"{path}/examples/1", ROWS[0] | {"expected": "edited"})

    click_link(page, "question one")
    click_button(page, "Erase everywhere")

    expect(page.get_by_role("region", name="Rows with this input")).to_contain_text("people@1")
    assert_accessible(page)
    click_button(page, "Erase")
    expect(page.locator(".toast")).to_have_text("Erased")
    assert developer.list_items(f"{path.removesuffix('/2')}/1/examples")[0]["erased"]


def test_a_draft_shows_its_leakage_and_its_changed_keys(portal, install, developer):
    path = open_draft(portal, install, developer, [ROWS[0] | {"key": "old-key"}, ROWS[0] | {"split": "holdout"}])
    developer.request_json("PUT", f"{path}/examples/1", ROWS[0] | {"key": "new-key"})
    assert_accessible(portal)

    click_link(portal, "Leakage not checked yet")

    expect(portal.get_by_role("region", name="Leaks")).to_contain_text("question one")
    assert_accessible(portal)
    click_link(portal, "people@2")
    click_link(portal, "people")
    click_link(portal, "What changed")
    expect(portal.get_by_role("region", name="Rows")).to_contain_text("new-key")
    assert_accessible(portal)


def test_a_new_suite_asks_before_it_supersedes_a_dataset(portal, install, developer):
    developer.create_suite(ROWS, dataset={"ref": "shared"})
    draft = developer.create_draft([make_check({"ref": "shared"}, dataset_version=1)])
    portal.goto(f"{install.url}/quality/suites/new")
    fill_fields(portal, {"Name": "second", "Target": "agent:helper@1", "Dataset": "shared"})
    upload_file(portal, "mine.csv", "input,expected\na,b\n")
    expect(portal.get_by_role("region", name="Preview")).to_be_visible()

    click_button(portal, "Create")

    expect(portal.locator("#dataset-error")).to_contain_text("from 3 rows to 1")
    assert_accessible(portal)
    get_field(portal, "Add these cases as the version after shared@1").check()
    click_button(portal, "Create")
    expect(portal.get_by_role("dialog")).to_have_count(0)
    portal.goto(f"{install.url}/quality/suites/{draft['id']}/versions/1")
    expect(portal.get_by_role("region", name="Outdated pins")).to_contain_text("from 3 rows to 1")
    assert_accessible(portal)
