"""Typed text is restored after the session has ended, for the same user only."""

import pytest
from playwright.sync_api import expect

from tests.support.api_client import SUITES
from tests.support.browser import assert_accessible, click_button, click_link, fill_fields, get_field
from tests.support.factories import make_check

RESTORED_MESSAGE = "What you typed is restored"


@pytest.fixture
def submit_after_expiry(install, tenant):
    def expire_session_and_submit(page, button_name):
        install.execute_sql(
            "DELETE FROM sessions WHERE user_id IN (SELECT id FROM users WHERE public_id = :user_id)",
            user_id=page.evaluate("async () => (await (await fetch('/v1/me')).json()).id"),
        )
        click_button(page, button_name)
        expect(page.get_by_text("What you typed is not saved yet")).to_be_visible()

    return expire_session_and_submit


def sign_in(page, tenant, name="developer"):
    page.goto(tenant.create_sign_in_link(name, "developer"))


def read_storage(page):
    return page.evaluate("() => JSON.stringify(localStorage)")


def fill_new_suite(page):
    click_button(page, "New suite")
    fill_fields(page, {"Name": "my suite", "Target": "agent:helper@1", "Dataset": "inline://mine"})
    get_field(page, "Blocking").uncheck()


def test_a_new_suite_is_restored_in_another_tab(portal, tenant, submit_after_expiry):
    fill_new_suite(portal)
    submit_after_expiry(portal, "Create")
    assert_accessible(portal)

    tab = portal.context.new_page()
    sign_in(tab, tenant)

    expect(tab.get_by_text(RESTORED_MESSAGE)).to_be_visible()
    expect(get_field(tab, "Name")).to_have_value("my suite")
    expect(get_field(tab, "Blocking")).not_to_be_checked()
    assert read_storage(tab) == "{}"
    assert tenant.reader.list_items("/v1/evaluations/suites") == []
    assert_accessible(tab)
    click_button(tab, "Create")
    expect(tab.locator(".toast")).to_have_text("Created")


def test_another_user_gets_none_of_the_text(portal, tenant, submit_after_expiry):
    fill_new_suite(portal)
    submit_after_expiry(portal, "Create")

    sign_in(portal, tenant, "colleague")

    expect(get_field(portal, "Name")).to_have_value("")
    assert read_storage(portal) == "{}"


def test_a_secret_is_not_kept(portal, install, tenant, submit_after_expiry):
    portal.goto(f"{install.url}/connections/new")
    fill_fields(portal, {"Name": "mine", "Secret": "sk-private"})
    submit_after_expiry(portal, "Create")
    assert "sk-private" not in read_storage(portal)

    sign_in(portal, tenant)

    expect(portal.get_by_text("Secrets are never kept")).to_be_visible()
    expect(get_field(portal, "Name")).to_have_value("mine")
    expect(get_field(portal, "Secret")).to_have_value("")


def test_a_restored_check_has_its_added_slice_and_detects_a_stale_save(portal, install, tenant, submit_after_expiry):
    colleague = tenant.create_user_client("colleague", "developer")
    draft = colleague.create_draft([make_check(colleague.create_dataset())])
    portal.goto(f"{install.url}/quality/suites/{draft['id']}/versions/1")
    click_link(portal, "correct")
    click_button(portal, "Add slice")
    fill_fields(portal, {"Slice of slice 1": "language=fr"})
    submit_after_expiry(portal, "Save")
    colleague.request_json("PUT", draft["path"], {"checks": [draft["content"]["checks"][0] | {"threshold": 0.5}]})

    sign_in(portal, tenant)

    expect(get_field(portal, "Slice of slice 1")).to_have_value("language=fr")
    click_button(portal, "Save")
    expect(portal.locator("dialog .quote pre")).to_have_text(["0.5"])


def test_an_approval_comment_is_restored(page, install, tenant, developer, submit_after_expiry):
    action = developer.request_activation(developer.create_frozen_version([make_check(developer.create_dataset())]))
    page.goto(tenant.create_sign_in_link("officer", "ai_governance_officer"))
    page.goto(f"{install.url}/approvals/{action['id']}")
    fill_fields(page, {"Comment": "Too loose.\nSee the slices."})
    submit_after_expiry(page, "Reject")

    page.goto(tenant.create_sign_in_link("officer", "ai_governance_officer"))

    expect(get_field(page, "Comment")).to_have_value("Too loose.\nSee the slices.")
    assert_accessible(page)


def test_the_text_of_a_deleted_suite_can_be_copied(portal, install, tenant, submit_after_expiry):
    suite = tenant.admin.create_suite()
    portal.goto(f"{install.url}/quality/suites/{suite['id']}/settings")
    fill_fields(portal, {"Description": "<b>mine</b>"})
    submit_after_expiry(portal, "Save")
    tenant.admin.request_json("DELETE", f"{SUITES}/{suite['id']}")
    sign_in(portal, tenant)

    click_link(portal, "Back to the portal")
    click_link(portal, "Reopen")

    expect(portal.get_by_role("region", name="Unsaved text")).to_contain_text("<b>mine</b>")
    assert_accessible(portal)


def test_a_form_survives_a_new_sign_in_in_another_tab(portal, tenant):
    fill_new_suite(portal)
    sign_in(portal.context.new_page(), tenant)

    click_button(portal, "Create")

    expect(portal.get_by_text(RESTORED_MESSAGE)).to_be_visible()
    expect(get_field(portal, "Name")).to_have_value("my suite")
