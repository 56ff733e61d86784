"""The release workflow on cold-started servers. `.ci/check-install` repeats it on installed distributions."""

import re

import pytest
from playwright.sync_api import expect

from portal.demo.agent import GOOD_VERSION, answer_question
from tests.support.browser import click_button, click_link, fill_fields
from tests.support.processes import start_cold, wait_until
from tests.support.releases import HTTP_CONFIG
from tests.support.tenant import TenantFixture


def run_main_job(page, approver_page, developer_link, approver_link, open_request_count):
    """Create, run, approve and promote a suite. `open_request_count` requests are open beforehand."""
    console_errors = []
    for browser_page in (page, approver_page):
        browser_page.on("console", lambda message: message.type == "error" and console_errors.append(message.text))

    page.goto(developer_link)
    click_button(page, "New suite")
    fill_fields(page, {"Name": "a first suite", "Target": "agent:shop-helper@1.0.0", "Dataset": "inline://first"})
    click_button(page, "Create")
    page.locator("tr.created").click()
    click_button(page, "Run")
    expect(page.get_by_role("heading", name="Passed")).to_be_visible()

    approver_page.goto(approver_link)
    click_link(approver_page, f"Approvals {open_request_count + 1} open")
    click_link(approver_page, "Activate a first suite, version 1")
    click_button(approver_page, "Approve")
    expect(approver_page.get_by_text("Approved by")).to_be_visible()

    click_link(page, "Gates")
    click_link(page, "agent:shop-helper@1.0.0")
    suite_row = page.get_by_role("region", name="Suites").locator("tr", has_text="a first suite")
    expect(suite_row).to_contain_text("Missing")
    click_button(page, "Promote")
    expect(suite_row).to_contain_text("Passed")
    expect(page.get_by_role("heading", name="Allowed")).to_be_visible()
    page.get_by_role("region", name="Promotions").get_by_role("link").first.click()
    expect(page.get_by_role("heading", name="Released", exact=True)).to_be_visible()
    expect(page.get_by_role("region", name="Approvals")).to_contain_text("Activation of a first suite, version 1")
    assert console_errors == []


def test_the_main_job_on_the_demo(page, new_page, new_install):
    install = new_install(launch=start_cold)
    install.start_command("demo", "--port", "0")
    wait_until(lambda: re.search(r"reader +http", install.log.read_text()))
    links = dict(re.findall(r"(\w+) +(http\S+/sign-in/\S+)", install.log.read_text()))

    run_main_job(page, new_page(), links["developer"], links["ai_governance_officer"], 2)

    click_link(page, "Reports")
    click_link(page, "Released by override")
    expect(page.get_by_role("heading", name="Release record of agent:shop-helper@0.9.1")).to_be_visible()


@pytest.mark.postgresql_only
def test_the_main_job_on_postgresql(page, new_page, new_install, endpoint):
    install = new_install(launch=start_cold)
    install.start_server()
    tenant = TenantFixture(install)
    agent = endpoint(lambda call: {"answer": answer_question(call.body["question"], GOOD_VERSION)["answer"]})
    tenant.developer.connect_target(agent, f"agent:shop-helper@{GOOD_VERSION}", "http", HTTP_CONFIG)
    developer_link = tenant.create_sign_in_link("developer", "developer")

    run_main_job(page, new_page(), developer_link, tenant.create_sign_in_link("officer", "ai_governance_officer"), 0)

    assert install.execute_sql("SELECT version()")[0][0].startswith("PostgreSQL")
