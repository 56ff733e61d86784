from playwright.sync_api import expect

from tests.support.browser import assert_accessible, click_button, click_link, fill_fields, get_field
from tests.support.mock_endpoints import get_last_word, make_completion, make_error_response


def test_edit_and_run_again_then_compare_side_by_side(portal, developer, endpoint, install):
    model = endpoint(
        lambda call: f"{get_last_word(call)} please" if call.prompt.startswith("Kindly") else get_last_word(call)
    )
    developer.connect_target(model)
    run = developer.run_suite(developer.create_suite(name="words"))
    portal.goto(f"{install.url}/quality/runs/{run['id']}")
    click_button(portal, "Edit and run again")
    expect(get_field(portal, "Target version")).to_have_value("agent:helper@2")
    fill_fields(portal, {"Prompt template": "Kindly {{input}}"})
    click_button(portal, "Run")
    expect(portal.get_by_role("heading", name="Failed")).to_be_visible()
    assert_accessible(portal)
    click_link(portal, "4 worse")
    click_link(portal, "say two")
    expect(portal.locator("dialog ins")).to_have_text("please")
    assert_accessible(portal)
    click_button(portal, "Add to a dataset")
    fill_fields(portal, {"Dataset": "regressions"})
    click_button(portal, "Add")
    expect(portal.get_by_role("region", name="Rows")).to_contain_text("say two")

    click_link(portal, "Evaluation runs")
    for version in (1, 2):
        get_field(portal, f"Compare the run of agent:helper@{version}").check()
    click_button(portal, "Compare ticked")
    click_link(portal, "4 worse")
    expect(portal.get_by_role("region", name="Cases")).to_contain_text("two please")
    assert_accessible(portal)
    click_link(portal, "Experiments")
    click_button(portal, "New experiment")
    fill_fields(portal, {"Suite": "words"})
    for version in (1, 2):
        get_field(portal, f"agent:helper@{version}").check()
    click_button(portal, "Start")
    expect(portal.get_by_role("link", name="4 worse")).to_be_visible()


def test_an_inconclusive_run_is_retried_and_its_report_printed(portal, developer, endpoint, install):
    developer.connect_target(
        endpoint(lambda call: make_error_response(404, "not now") if call.number == 1 else get_last_word(call))
    )
    run = developer.run_suite(developer.create_suite(name="words"))
    portal.goto(f"{install.url}/quality/runs/{run['id']}")
    expect(portal.get_by_role("region", name="Verdict")).to_contain_text("Retry errors asks only for what is missing")
    click_button(portal, "Retry errors")
    expect(portal.get_by_role("heading", name="Passed")).to_be_visible()
    click_link(portal, "Reports")
    click_link(portal, "words")
    expect(portal.get_by_text("attempt 2")).to_be_visible()
    assert_accessible(portal)
    portal.emulate_media(media="print")
    expect(portal.get_by_role("navigation", name="Main")).to_be_hidden()


def test_prompts_are_ranked_with_their_text_and_cases_have_keyboard_navigation(portal, developer, endpoint):
    def handle_request(call):
        is_brief = "brief" in call.body["messages"][0]["content"]
        completion = make_completion(get_last_word(call) if is_brief else "Well, in my")
        completion["choices"][0]["finish_reason"] = "stop" if is_brief else "length"
        return completion

    model, suite = endpoint(handle_request), developer.create_suite(target="helper")
    for version, prompt in enumerate(["Be brief.", "Ramble on."], 1):
        developer.connect_target(model, f"helper@{version}", config={"model": "m", "system": prompt})
        developer.run_suite(suite, target=f"helper@{version}")
    portal.reload()
    click_link(portal, "View details")
    portal.get_by_role("dialog").get_by_role("link", name="Failed").click()

    click_link(portal, "4 cases")
    click_link(portal, "say one")
    expect(portal.get_by_role("heading", name="Case 1")).to_be_visible()
    portal.keyboard.press("j")
    expect(portal.get_by_role("heading", name="Case 2")).to_be_visible()
    portal.keyboard.press("Escape")
    expect(portal.get_by_role("link", name="say two")).to_be_focused()

    click_button(portal, "Edit and run again")
    fill_fields(portal, {"System prompt": "Half a thought"})
    portal.keyboard.press("Escape")
    click_button(portal, "Reopen")
    expect(get_field(portal, "System prompt")).to_have_value("Half a thought")
    click_button(portal, "Cancel")

    click_link(portal, "the suite")
    rows = portal.get_by_role("region", name="Ranking").locator("tbody tr")
    expect(rows).to_contain_text(["Be brief.", "Ramble on."])
    assert_accessible(portal)
    click_button(portal, "The best 2 side by side")
    expect(portal.get_by_role("link", name="4 worse")).to_be_visible()
