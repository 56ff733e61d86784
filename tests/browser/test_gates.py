from playwright.sync_api import expect

from tests.support.api_client import ACTIONS
from tests.support.browser import assert_accessible, click_button, click_link, fill_fields
from tests.support.factories import CORRECT_OUTPUTS, WRONG_OUTPUTS, make_check


def test_promote_override_and_roll_back(portal, tenant, developer):
    tenant.create_active_version([make_check(developer.create_dataset())])
    developer.record_outputs(CORRECT_OUTPUTS)
    developer.record_outputs(WRONG_OUTPUTS, "helper@2")
    click_link(portal, "Gates")
    click_link(portal, "agent:helper@1")
    expect(portal.get_by_text("Run the suite on this version")).to_be_visible()
    click_button(portal, "Promote")
    expect(portal.get_by_text("This is the promoted version")).to_be_visible()

    click_link(portal, "Gates")
    click_link(portal, "agent:helper@2")
    click_button(portal, "Promote")
    expect(portal.get_by_text("Fix the failing cases")).to_be_visible()
    assert_accessible(portal)
    gate_url = portal.url
    click_button(portal, "Ask for an override")
    fill_fields(portal, {"Reason": "A hotfix."})
    click_button(portal, "Ask")
    expect(portal.get_by_text("may be released whatever its suites say")).to_be_visible()
    tenant.officer.approve_action(developer.list_items(ACTIONS, status="open")[0])
    portal.goto(gate_url)
    expect(portal.get_by_role("heading", name="Overridden")).to_be_visible()
    click_button(portal, "Promote")
    click_button(portal, "Roll back to 1")
    fill_fields(portal, {"Reason": "It was worse."})
    click_button(portal, "Roll back")
    expect(portal.get_by_role("heading", name="agent:helper@1", exact=True)).to_be_visible()
    expect(portal.get_by_text("This is the promoted version")).to_be_visible()
