"""The screens say what became of a suite, a version and a request."""

import re

from playwright.sync_api import expect

from tests.support.api_client import ACTIONS, SUITES
from tests.support.browser import assert_accessible, click_button, click_link
from tests.support.factories import CASES, CORRECT_OUTPUTS, TARGET, WRONG_OUTPUTS, make_check


def reject_action(tenant, action, comment):
    tenant.officer.post_json(f"{ACTIONS}/{action['id']}/reject", {"digest": action["digest"], "comment": comment})


def test_a_rejection_is_shown_to_the_author_and_the_next_approver(portal, tenant, developer, install):
    dataset = developer.create_dataset()
    version = developer.create_frozen_version([make_check(dataset)])
    reject_action(tenant, developer.request_activation(version), "Too <b>lax</b>.")
    suite_url = f"{install.url}/quality/suites/{version['id']}"

    for path in ("", "/details", "/versions/1"):
        portal.goto(suite_url + path)
        expect(portal.get_by_text("officer rejected version 1")).to_be_visible()
        expect(portal.get_by_text("Too <b>lax</b>.")).to_be_visible()
        expect(portal.get_by_text("In review")).to_have_count(0)
        assert_accessible(portal)
    portal.goto(f"{install.url}/datasets/{dataset['id']}")
    expect(portal.get_by_role("region", name="Suites that pin it")).to_contain_text("Rejected")
    portal.goto(f"{install.url}/quality/suites")
    expect(portal.get_by_text("request rejected")).to_be_visible()

    action = developer.request_activation(developer.create_frozen_version([make_check(dataset, 0.9)], version))
    portal.goto(f"{install.url}/approvals/{action['id']}")
    expect(portal.get_by_text("Too <b>lax</b>.")).to_be_visible()
    assert_accessible(portal)
    tenant.officer.approve_action(action)
    portal.goto(suite_url)
    expect(portal.get_by_text("Too <b>lax</b>.")).to_have_count(0)


def test_a_repeated_override_request_shows_the_earlier_rejection(portal, tenant, developer, install):
    developer.record_outputs(CORRECT_OUTPUTS)
    body = {"target": TARGET, "reason": "A hotfix."}
    reject_action(tenant, developer.post_json("/v1/gate/overrides", body), "Fix it first.")

    portal.goto(f"{install.url}/approvals/{developer.post_json('/v1/gate/overrides', body)['id']}")

    expect(portal.get_by_text("Fix it first.")).to_be_visible()


def test_retiring_the_only_version_is_confirmed_and_shown(portal, developer, install):
    suite_url = f"{install.url}/quality/suites/{developer.create_suite()['id']}"
    confirmations = []
    portal.on("dialog", lambda dialog: confirmations.append(dialog.message))
    portal.goto(f"{suite_url}/versions/1")

    click_button(portal, "Retire")

    expect(portal.locator(".toast")).to_have_text("Retired")
    assert "no version that can run" in confirmations[0]
    portal.goto(f"{suite_url}/details")
    expect(portal.get_by_role("region", name="Next step")).to_contain_text("Every version is retired")
    assert_accessible(portal)
    click_button(portal, "New draft")
    expect(portal.get_by_role("heading", name="Version 2")).to_be_visible()


def test_an_archived_suite_says_so_and_can_be_restored(portal, developer, install):
    suite = developer.create_suite()
    developer.request_json("PATCH", f"{SUITES}/{suite['id']}", {"archived": True})
    portal.goto(f"{install.url}/quality/suites?archived=true")
    expect(portal.get_by_role("rowheader")).to_contain_text("Archived")

    for path in ("/details", "/versions/1", ""):
        portal.goto(f"{install.url}/quality/suites/{suite['id']}{path}")
        expect(portal.get_by_text("This suite is archived.")).to_be_visible()
        assert_accessible(portal)
    click_button(portal, "Restore")

    expect(portal.locator(".toast")).to_have_text("Restored")
    assert developer.get_json(f"{SUITES}/{suite['id']}")["archived"] is False


def test_versions_whose_requests_closed_are_not_in_review(portal, tenant, developer, install):
    checks = [make_check(developer.create_dataset())]
    suite = developer.create_frozen_version(checks)
    versions = [suite, *(developer.create_frozen_version(checks, suite) for _ in range(3))]
    actions = [developer.request_activation(version) for version in versions]
    developer.post_json(f"{ACTIONS}/{actions[3]['id']}/withdraw")
    tenant.officer.approve_action(actions[1])

    portal.goto(f"{install.url}/quality/suites/{suite['id']}")

    expect(portal.get_by_role("region", name="Versions").locator(".badge")).to_have_text(
        ["Request withdrawn", "Request outdated", "Active", "Superseded"]
    )
    click_link(portal, "Version 1")
    expect(portal.get_by_text("Version 2 became the gate.")).to_be_visible()
    assert_accessible(portal)


def test_the_latest_result_names_its_version(portal, developer):
    developer.record_outputs(WRONG_OUTPUTS, "helper@1.1")
    developer.run_suite(developer.create_suite(), target="helper@1.1")

    portal.reload()

    expect(portal.get_by_role("cell", name="Failed")).to_contain_text("on @1.1")
    click_link(portal, "View details")
    expect(portal.get_by_role("region", name="Next step")).to_contain_text("on agent:helper@1.1 under version 1")
    assert_accessible(portal)


def test_an_added_check_is_shown_in_full_with_units_and_warnings(portal, tenant, developer, install):
    dataset = developer.create_dataset([case | {"team": "a"} for case in CASES], "words")
    suite = tenant.create_active_version([make_check(dataset)])
    fields = {"scorer_ref": "latency", "aggregation": "mean", "comparator": "gte"}
    slices = [{"slice_ref": "team=a", "comparator": "lte", "threshold": 3000}]
    checks = [make_check(dataset), make_check(dataset, 2000, "quick", slices=slices, **fields)]
    action = developer.request_activation(developer.create_frozen_version(checks, suite))
    suite_path = f"/quality/suites/{suite['id']}"

    for path in (f"/approvals/{action['id']}", f"{suite_path}/diff", f"{suite_path}/versions/2"):
        portal.goto(install.url + path)
        for text in ("mean at least 2,000 ms", "latency@1", "words@1", "team=a", "mean at most 3,000 ms"):
            expect(portal.locator("main")).to_contain_text(text)
        expect(portal.get_by_text("quick: The check contradicts its scorer")).to_be_visible()
        assert_accessible(portal)


def test_approvals_are_searched_and_a_deleted_suite_has_no_broken_link(portal, developer, install):
    developer.create_suite(name="kept")
    developer.request_json("DELETE", f"{SUITES}/{developer.create_suite(name='dropped')['id']}")
    portal.goto(f"{install.url}/approvals")

    portal.get_by_role("searchbox").fill("dropped")
    click_link(portal, "Search all requests")

    expect(portal.get_by_role("rowheader")).to_have_text(re.compile("dropped"))
    assert_accessible(portal)
    click_link(portal, "Activate dropped, version 1")
    expect(portal.get_by_text("The suite has been deleted.")).to_be_visible()
    urls = portal.locator("main a").evaluate_all("links => links.map(link => link.href)")
    assert {portal.request.get(url).status for url in urls} == {200}
