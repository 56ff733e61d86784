from playwright.sync_api import expect

from tests.browser.test_every_page import assert_accessible_without_overflow
from tests.support.browser import click_link, get_field
from tests.support.factories import make_check


def test_follow_a_suite_open_an_event_and_clear_the_filters(portal, tenant, developer, install):
    dataset = developer.create_dataset()
    suite = tenant.create_active_version([make_check(dataset, 0.95)])
    tenant.create_active_version([make_check(dataset, 0.5)], suite)
    portal.goto(f"{install.url}/quality/suites/{suite['id']}")
    filters, events = portal.get_by_role("navigation", name="Filters"), portal.get_by_role("region", name="Events")

    click_link(portal, "History")
    expect(filters).to_contain_text("with related events")
    get_field(portal, "About").select_option("action")
    expect(filters).to_contain_text("About action")
    expect(events.locator("tbody tr")).to_have_count(4)
    events.get_by_role("link", name="action.requested").first.click()
    expect(portal.get_by_text("checks.correct.threshold from 0.95 to 0.5")).to_be_visible()
    event_url = portal.url
    portal.go_back()
    filtered_url = portal.url
    click_link(portal, "Remove the filter: About action")
    expect(events).to_contain_text("suite.created")
    expect(events).not_to_contain_text("dataset.created")
    click_link(portal, "Clear filters")
    expect(events).to_contain_text("dataset.created")
    expect(filters).to_have_count(0)

    for url in (filtered_url, event_url):
        assert_accessible_without_overflow(portal, url)
