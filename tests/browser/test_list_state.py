import re

import pytest
from playwright.sync_api import expect

from tests.support.browser import assert_accessible, click_button, click_link, get_field
from tests.support.factories import make_examples

ROWS = "#list [data-row]"


def search_list(page, text):
    page.get_by_role("searchbox").fill(text)
    expect(page).to_have_url(re.compile(f"q={text}"))


def go_to_next_page(page):
    click_link(page, "Next")
    expect(page).to_have_url(re.compile("cursor="))


def open_row(page, index=0):
    page.locator(f"{ROWS} [data-open]").nth(index).click()
    expect(page.get_by_role("dialog")).to_be_visible()


@pytest.fixture
def second_page_url(portal, developer, install):
    """Open the second page of a search in a draft's rows. It has 5 rows."""
    dataset = developer.post_json("/v1/datasets", {"ref": "rows"})
    developer.post_json(f"/v1/datasets/{dataset['id']}/versions", {"examples": [*make_examples(55), {"input": "x"}]})
    portal.goto(f"{install.url}/datasets/{dataset['id']}/versions/1")
    search_list(portal, "say")
    go_to_next_page(portal)
    expect(portal.locator(ROWS)).to_have_count(5)
    return portal.url


@pytest.fixture
def run_url(developer, install):
    """A run of 60 cases, of which those with an odd number fail."""
    developer.record_outputs({f"say {index}": str(index) if index % 2 else "no" for index in range(60)})
    return f"{install.url}/quality/runs/{developer.run_suite(developer.create_suite(make_examples(60)))['id']}"


def test_a_panel_keeps_search_and_cursor_through_reload_close_and_back(portal, second_page_url):
    open_row(portal)
    portal.reload()
    expect(portal.locator(ROWS)).to_have_count(5)
    expect(portal.locator("[type=search]")).to_have_value("say")

    click_button(portal, "Close")
    expect(portal).to_have_url(second_page_url)

    portal.go_back()
    expect(portal.get_by_role("dialog")).to_be_visible()
    expect(portal.locator(ROWS)).to_have_count(5)


@pytest.mark.parametrize("button", ["Save", "Remove from the draft"])
def test_a_change_returns_to_the_same_page_of_the_search(portal, second_page_url, button):
    open_row(portal)
    get_field(portal, "Expected").fill("changed")
    click_button(portal, button)

    expect(portal.locator(".toast.message")).to_be_visible()
    expect(portal).to_have_url(second_page_url)


def test_a_panel_of_another_page_reloads_over_the_list_that_opened_it(portal, second_page_url):
    click_button(portal, "Import a file")
    expect(portal.get_by_role("dialog")).to_be_visible()
    portal.reload()

    expect(portal.locator(ROWS)).to_have_count(5)


def test_a_panel_button_in_the_heading_keeps_the_latest_search(portal, install):
    for path, button in (("quality/suites", "New suite"), ("scorers", "New scorer"), ("audit", None)):
        portal.goto(f"{install.url}/{path}?q=old")
        search_list(portal, "new")
        click_button(portal, button) if button else portal.locator(".heading [hx-target='#panel']").click()
        expect(portal.get_by_role("dialog")).to_be_visible()
        portal.reload()

        expect(portal.locator("[type=search]")).to_have_value("new")


def test_next_scrolls_to_the_top_of_the_list(portal, run_url):
    portal.goto(f"{run_url}?limit=25")
    go_to_next_page(portal)

    expect(portal.locator(ROWS).first).to_be_in_viewport()
    expect(portal.get_by_role("searchbox")).to_be_in_viewport()


def test_a_case_opened_by_url_steps_across_pages(portal, run_url):
    # Failures come first, so case 40 is the last of the first 50.
    portal.goto(f"{run_url}/cases/39")
    assert_accessible(portal, within="dialog")
    click_button(portal, "Next case")
    expect(portal.locator("#panel-title")).to_have_text("Case 42")

    portal.keyboard.press("k")
    expect(portal.locator("#panel-title")).to_have_text("Case 40")


def test_next_case_follows_the_filter_after_a_reload(portal, run_url):
    portal.goto(f"{run_url}?show=failed")
    open_row(portal, 28)
    portal.reload()
    click_button(portal, "Next case")

    expect(portal.locator("#panel-title")).to_have_text("Case 59")
    expect(portal.get_by_role("button", name="Next case")).to_be_disabled()
    portal.keyboard.press("Escape")
    expect(portal.locator(f"{ROWS} [data-open]").last).to_be_focused()
