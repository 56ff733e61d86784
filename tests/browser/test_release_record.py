from playwright.sync_api import expect

from tests.browser.test_every_page import assert_accessible_without_overflow
from tests.support.browser import assert_accessible, click_button, click_link, fill_fields
from tests.support.releases import COMPARATIVE, ReleaseFixture, make_agent

REASON = "<b>Checkout is down.</b>\nThe fix cannot wait."


def test_an_auditor_finds_and_prints_a_release_by_override(portal, new_page, tenant, developer):
    release = ReleaseFixture(tenant, decision=COMPARATIVE)
    release.record_version(1)
    release.record_version(2, range(40))
    for version in (1, 2):
        release.promote_version(version)
    click_link(portal, "Gates")
    click_link(portal, f"{release.family}@2")
    gate_url = portal.url
    click_button(portal, "Ask for an override")
    fill_fields(portal, {"Reason": REASON})
    click_button(portal, "Ask")
    click_link(portal, "See the gate")
    expect(portal.get_by_text("An override is waiting for approval.")).to_be_visible()
    assert_accessible_without_overflow(portal, gate_url)
    tenant.officer.approve_action(developer.list_items("/v1/governance/actions", status="open")[0])
    release.promote_version(2)

    page = new_page()
    page.goto(tenant.create_sign_in_link("auditor"))
    click_link(page, "Reports")
    expect(page.get_by_role("row").filter(has_text="Failed")).to_contain_text("Released by override")
    assert_accessible(page)
    click_link(page, "Released by override")
    override_section = page.get_by_role("region", name="Override", exact=True)
    expect(override_section).to_contain_text(REASON)
    record_url = page.url
    override_section.locator("a[href*=approvals]").click()
    click_link(page, "release record")
    expect(page).to_have_url(record_url)
    assert_accessible_without_overflow(page, record_url)

    # The printable width of A4 with default margins.
    page.set_viewport_size({"width": 718, "height": 1000})
    page.emulate_media(media="print")
    expect(page.get_by_role("button", name="Print")).to_be_hidden()
    expect(page.get_by_text(f"/v1/promotions/{record_url.rpartition('/')[2]}/evidence")).to_be_visible()
    assert page.locator(".table").evaluate_all("(tables) => tables.every((box) => box.scrollWidth <= box.clientWidth)")


def test_a_pending_record_becomes_the_decision(portal, tenant, developer, install, endpoint):
    release = ReleaseFixture(tenant, 4)
    release.connect_version(1, endpoint(make_agent(), delay=3))
    promotion = developer.post_json("/v1/promotions", {"target": f"{release.family}@1"})

    portal.goto(f"{install.url}/releases/{promotion['id']}")

    expect(portal.get_by_role("heading", name="Pending")).to_be_visible()
    assert_accessible(portal)
    expect(portal.get_by_role("heading", name="Released", exact=True)).to_be_visible()


def test_the_chart_across_promotions_has_version_labels_and_a_scale(portal, tenant):
    release = ReleaseFixture(tenant, 10)
    for version, wrong_count in (("1.0", 0), ("1.1", 2)):
        release.record_version(version, range(wrong_count))
        release.promote_version(version)

    click_link(portal, "Gates")
    click_link(portal, f"{release.family}@1.1")

    expect(portal.locator(".trend-labels span")).to_have_text(["1.0", "1.1"], use_inner_text=True)
    expect(portal.locator(".trend text")).to_have_text(["40%", "60%", "80%", "100%"])
