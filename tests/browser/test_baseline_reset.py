import pytest
from playwright.sync_api import expect

from tests.support.browser import assert_accessible, click_button, click_link, fill_fields, get_field
from tests.support.releases import COMPARATIVE, ReleaseFixture


@pytest.fixture
def release(tenant):
    """Versions 1 and 2 are promoted in that order, so version 2 is the baseline."""
    release = ReleaseFixture(tenant, decision=COMPARATIVE)
    for version in (1, 2):
        release.record_version(version)
        assert release.promote_version(version)["status"] == "promoted"
    return release


@pytest.fixture
def officer_page(new_page, tenant):
    page = new_page()
    page.goto(tenant.create_sign_in_link("officer", "ai_governance_officer"))
    return page


def open_gate(page, target):
    click_link(page, "Gates")
    click_link(page, target)


def test_request_a_baseline_reset_in_the_form(release, portal, officer_page):
    open_gate(portal, f"{release.family}@1")
    expect(portal.get_by_text("The baseline is 2.")).to_be_visible()
    click_button(portal, "Reset the baseline")
    expect(get_field(portal, "New baseline")).to_have_value("")
    click_button(portal, "Ask")
    expect(get_field(portal, "New baseline")).to_have_attribute("aria-invalid", "true")
    get_field(portal, "New baseline").select_option(f"{release.family}@1")
    click_button(portal, "Ask")
    expect(get_field(portal, "New baseline")).not_to_have_attribute("aria-invalid", "true")
    expect(get_field(portal, "Reason")).to_have_attribute("aria-invalid", "true")
    assert_accessible(portal)

    fill_fields(portal, {"Reason": "Version 2 is too slow."})
    click_button(portal, "Ask")
    expect(portal.get_by_role("heading", name=f"Reset the baseline to {release.family}@1")).to_be_visible()
    expect(portal.get_by_text(f"The current baseline is {release.family}@2.")).to_be_visible()
    expect(portal.get_by_role("button", name="Confirm as its author")).to_have_count(0)
    assert_accessible(portal)

    officer_page.goto(portal.url)
    click_button(officer_page, "Approve")
    expect(officer_page.get_by_text("Approved by officer")).to_be_visible()
    open_gate(portal, f"{release.family}@2")
    expect(portal.get_by_text("This is the promoted version. The baseline is 1.")).to_be_visible()


def test_confirm_a_baseline_reset_requested_with_an_api_key(release, portal, officer_page, developer):
    body = {"target": release.family, "reason": "The dataset was replaced."}
    developer.create_key_client().post_json("/v1/gate/baseline-resets", body, 202)
    officer_page.reload()
    officer_page.get_by_role("link", name="Approvals").click()
    officer_page.get_by_role("link", name=release.family).click()
    approve_button = officer_page.get_by_role("button", name="Approve", exact=True)
    expect(approve_button).to_be_disabled()
    expect(officer_page.get_by_text("Needs confirmation", exact=True)).to_be_visible()
    assert_accessible(officer_page)

    portal.goto(officer_page.url)
    click_button(portal, "Confirm as its author")
    expect(portal.get_by_text("Written by developer.")).to_be_visible()
    expect(portal.get_by_role("button", name="Confirm as its author")).to_have_count(0)

    officer_page.reload()
    approve_button.click()
    expect(officer_page.get_by_text("Approved by officer")).to_be_visible()
    open_gate(portal, f"{release.family}@2")
    expect(portal.get_by_text("There is no baseline.")).to_be_visible()
