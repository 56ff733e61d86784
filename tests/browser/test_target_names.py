"""The prompt that a user typed is the one that runs, whatever happens to the version's name."""

import re

import pytest
from playwright.sync_api import expect

from tests.support.browser import assert_accessible, click_button, fill_fields, get_field

RUN_URL = re.compile(r"/quality/runs/(?!new)\w+")


@pytest.fixture
def source_target(developer, endpoint):
    return developer.connect_target(endpoint(str), "agent:helper@4", config={"model": "m", "system": "old"})


@pytest.fixture
def suite(portal, install, developer, source_target):
    """A suite whose Edit and run again panel offers version 5, with the prompt edited."""
    suite = developer.create_suite()
    portal.goto(f"{install.url}/quality/runs/new?suite={suite['id']}&like={source_target['id']}")
    fill_fields(portal, {"System prompt": "mine"})
    return suite


def get_prompts(client):
    return {target["target"]: target["config"]["system"] for target in client.list_items("/v1/targets")}


def create_version_5(client, endpoint):
    client.connect_target(endpoint(str), "agent:helper@5", config={"model": "m", "system": "theirs"})


def rename_target(page, name):
    element = page.locator("#for-target").element_handle()
    fill_fields(page, {"Target version": name})
    element.wait_for_element_state("hidden")


def test_the_prompt_survives_a_rename_through_an_existing_name(portal, developer, suite):
    for name in ("agent:helper@4", "", "agent:helper@4-short"):
        rename_target(portal, name)

    click_button(portal, "Run")

    expect(portal).to_have_url(RUN_URL)
    assert get_prompts(developer) == {"agent:helper@4": "old", "agent:helper@4-short": "mine"}


def test_the_prompt_survives_retyping_the_suite(portal, suite):
    fill_fields(portal, {"Suite": "incomplete"})
    expect(get_field(portal, "Target version")).to_have_count(0)

    fill_fields(portal, {"Suite": suite["name"]})
    rename_target(portal, "agent:helper@6")

    expect(get_field(portal, "System prompt")).to_have_value("mine")


def test_the_prompt_survives_a_change_of_kind_and_back(portal, suite):
    get_field(portal, "Answers come from").select_option("recorded")
    expect(get_field(portal, "System prompt")).to_have_count(0)

    get_field(portal, "Answers come from").select_option("openai")

    expect(get_field(portal, "System prompt")).to_have_value("mine")


def test_text_typed_during_a_redraw_is_kept(portal, suite):
    pending_routes = []
    portal.route("**/runs/new*", lambda route: pending_routes.append(route))
    with portal.expect_request("**/runs/new*"):
        fill_fields(portal, {"Target version": "agent:helper@6"})
    fill_fields(portal, {"System prompt": "typed later"})

    pending_routes[0].continue_()

    expect(portal.get_by_text("agent:helper@6 is not connected yet")).to_be_visible()
    expect(get_field(portal, "System prompt")).to_have_value("typed later")


def test_a_name_taken_in_the_meantime_runs_nothing(portal, developer, endpoint, suite):
    create_version_5(developer, endpoint)

    click_button(portal, "Run")

    expect(portal.locator("#target-error")).to_contain_text("agent:helper@5 is taken")
    assert developer.list_items("/v1/evaluations/runs") == []
    assert_accessible(portal)
    fill_fields(portal, {"Target version": "agent:helper@6"})
    click_button(portal, "Run")
    expect(portal).to_have_url(RUN_URL)
    assert get_prompts(developer) == {"agent:helper@4": "old", "agent:helper@5": "theirs", "agent:helper@6": "mine"}


def test_an_existing_version_runs_on_request(portal, developer, suite):
    rename_target(portal, "agent:helper@4")
    assert_accessible(portal)
    get_field(portal, "Run the existing agent:helper@4, and ignore the settings below").check()

    click_button(portal, "Run")

    expect(portal).to_have_url(RUN_URL)
    assert get_prompts(developer) == {"agent:helper@4": "old"}


def test_the_targets_screen_asks_before_it_overwrites_a_version(portal, install, developer, endpoint, source_target):
    portal.goto(f"{install.url}/targets/new?like={source_target['id']}")
    fill_fields(portal, {"System prompt": "mine"})
    create_version_5(developer, endpoint)

    click_button(portal, "Connect")

    expect(portal.locator("#target-error")).to_contain_text("agent:helper@5 is taken")
    assert get_prompts(developer)["agent:helper@5"] == "theirs"
    assert_accessible(portal)
    get_field(portal, "Overwrite agent:helper@5").check()
    click_button(portal, "Connect")
    expect(portal.locator("#toasts .toast")).to_have_text("Connected")
    assert get_prompts(developer)["agent:helper@5"] == "mine"
