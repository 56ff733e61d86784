from playwright.sync_api import expect

from tests.support.browser import assert_accessible, click_button, click_link
from tests.support.factories import make_examples
from tests.support.processes import wait_until

COMMON_PROMPT = "Answer the customer politely, and cite the policy.\n" * 16


def test_prompts_that_differ_in_the_last_line_are_shown_as_a_diff(portal, developer, endpoint, install):
    suite = developer.create_suite()
    connection = developer.create_connection(endpoint().url)["name"]
    for version, last_line in ((1, "Always refund."), (2, "Never <b> refund.")):
        config = {"model": "m", "system": COMMON_PROMPT + last_line}
        body = {"target": f"helper@{version}", "kind": "openai", "connection": connection, "config": config}
        developer.post_json("/v1/targets", body)
        developer.run_suite(suite, target=f"helper@{version}")

    portal.goto(f"{install.url}/quality/suites/{suite['id']}")
    expect(portal.get_by_role("region", name="Ranking")).to_contain_text("Always")
    expect(portal.get_by_role("region", name="Ranking")).to_contain_text("Never <b>")
    assert_accessible(portal)
    click_button(portal, "The best 2 side by side")

    differences = portal.get_by_role("region", name="Differences")
    expect(differences).to_contain_text("Always")
    expect(differences).to_contain_text("Never <b>")
    expect(differences.get_by_role("link")).to_have_count(2)
    assert_accessible(portal)
    portal.get_by_text("Export").click()
    with portal.expect_download() as download:
        click_link(portal, "CSV")
    assert "agent:helper@2 output" in download.value.path().read_text()
    click_link(portal, "agent:helper@2")
    expect(portal.get_by_role("dialog")).to_contain_text("Never <b> refund.")


def test_cases_appear_after_a_cancellation_without_a_reload(portal, developer, endpoint, install):
    developer.connect_target(endpoint(delay=0.2), max_concurrency=1)
    run = developer.start_run(developer.create_suite(make_examples(300)))
    portal.goto(f"{install.url}/quality/runs/{run['id']}")
    wait_until(lambda: developer.get_run(run)["progress"]["done"])

    click_button(portal, "Cancel run")

    expect(portal.get_by_role("link", name="say 0", exact=True)).to_be_visible()
    assert_accessible(portal)
    portal.get_by_role("searchbox").fill("absent")
    expect(portal.get_by_text("No case matches")).to_be_visible()
