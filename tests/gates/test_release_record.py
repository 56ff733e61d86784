"""The release record: its page, the links to it, and the same facts from the signed evidence."""

import base64
import json
from pathlib import Path

import pytest
from click.testing import CliRunner

from gatebook.cli.verify import verify_evidence
from tests.support.releases import COMPARATIVE, ReleaseFixture, make_agent

STORED_EVIDENCE_PATH = Path(__file__).parents[1] / "stored" / "0.1.0.evidence.json"


def get_text(element):
    return " ".join(element.text.split())


def get_record(client, promotion):
    return client.get_html(f"/releases/{promotion['id']}").main


def get_facts(element):
    return {get_text(term): get_text(term.find_next_sibling("dd")) for term in element.select("dt")}


def run_verify(directory, envelope, key, *options):
    (path := directory / "evidence.json").write_text(json.dumps(envelope))
    return CliRunner().invoke(verify_evidence, [str(path), "--key", key, *options], catch_exceptions=False)


@pytest.fixture
def release(tenant):
    """Version 1 is promoted on a pass. Version 2 answers 2 of 10 examples correctly."""
    release = ReleaseFixture(tenant, 10)
    release.record_version(1)
    release.record_version(2, range(8))
    release.first_promotion = release.promote_version(1)
    return release


@pytest.fixture
def overridden(release):
    """Version 2 is blocked, and then promoted by override."""
    release.blocked_promotion = release.promote_version(2)
    release.override = release.override_version(2)
    release.promotion = release.promote_version(2)
    release.failed_run = release.blocked_promotion["runs"][0]
    return release


def test_an_override_is_recorded_with_its_people_reason_and_evidence(overridden, tenant):
    record = get_record(tenant.reader, overridden.promotion)

    assert get_text(record.select_one(".banner h2")) == "Released by override"
    facts = get_facts(record.select_one("[aria-label=Override]"))
    assert facts["Reason"] == "A hotfix."
    assert facts["Requested"].startswith("by developer at 20")
    assert facts["Approved"].startswith("by officer at 20")
    assert "failed" in get_text(record.select_one("[aria-label='Gating runs at the time of the approval']")).lower()
    assert "20%" in get_text(record.select_one("[aria-label^='Checks of']"))
    assert get_facts(record)["Promoted version before"] == f"{overridden.family}@1"
    assert get_facts(record)["Baseline afterwards"] == f"{overridden.family}@1"


def test_later_changes_leave_the_record_unchanged(overridden, tenant):
    def get_section_texts():
        return [get_text(section) for section in get_record(tenant.reader, overridden.promotion).select("section")[:-1]]

    expected_texts = get_section_texts()
    overridden.run_version(2)
    overridden.record_version(3)
    overridden.promote_version(3)
    overridden.activate_examples(overridden.examples[8:])

    assert get_section_texts() == expected_texts


def test_a_run_after_the_approval_is_not_shown_as_known_to_the_approver(release, tenant):
    release.override_version(2)
    release.run_version(2)

    override_section = get_record(tenant.reader, release.promote_version(2)).select_one("[aria-label=Override]")

    assert get_facts(override_section)["Evidence at the approval"] == "No gating run of this version had finished."


@pytest.mark.sqlite_only
def test_a_verdict_after_the_decision_is_not_part_of_the_record(release, tenant, endpoint):
    release.connect_version(3, endpoint(make_agent(), delay=2))
    release.override_version(3)
    run = release.start_run(3)
    promotion = release.promote_version(3)
    tenant.developer.wait_for_run(run)

    record = get_record(tenant.reader, promotion)

    assert "Unfinished" in get_text(record.select_one("[aria-label^='Runs of']"))
    assert record.select("[aria-label^='Checks of']") == []


def test_an_override_with_no_run_still_names_the_suites_approval(release, tenant):
    release.override_version(2)

    approvals = get_record(tenant.reader, release.promote_version(2)).select_one("[aria-label=Approvals]")

    assert f"Activation of {release.family}, version 1" in get_text(approvals)


def test_a_baseline_reset_is_recorded_with_its_confirmation(tenant, developer):
    release = ReleaseFixture(tenant, decision=COMPARATIVE)
    for version in (1, 2):
        release.record_version(version)
    release.promote_version(1)
    body = {"target": release.family, "reason": "The dataset was replaced."}
    reset = developer.create_key_client().post_json("/v1/gate/baseline-resets", body, 202)
    developer.post_json(f"/v1/governance/actions/{reset['id']}/confirm")
    tenant.officer.approve_action(reset)

    facts = get_facts(get_record(tenant.reader, release.promote_version(2)))

    assert facts["Baseline"] == "None"
    assert facts["Confirmed"] == "by developer"
    assert facts["Reason"] == "The dataset was replaced."


def test_each_kind_of_promotion_has_a_record(release, tenant):
    release.record_version(3)
    promotions = {
        "Released": release.first_promotion,
        "Blocked": release.promote_version(2),
        "Dry run: allowed": release.promote_version(3, dry_run=True),
        "Dry run: blocked": tenant.developer.promote_target("unknown@1", dry_run=True),
    }
    release.promote_version(3)
    promotions["Rolled back"] = release.roll_back()

    for expected_outcome, promotion in promotions.items():
        assert get_text(get_record(tenant.reader, promotion).select_one(".banner h2")) == expected_outcome
    rollback_facts = get_facts(get_record(tenant.reader, promotions["Rolled back"]))
    assert rollback_facts["Reason given"] == "It was worse."
    assert rollback_facts["Promoted version before"] == f"{release.family}@3"


@pytest.mark.sqlite_only
def test_a_pending_promotion_has_a_page(release, tenant, endpoint):
    release.connect_version(3, endpoint(make_agent(), delay=3))
    promotion = tenant.developer.post_json("/v1/promotions", {"target": f"{release.family}@3"})

    assert get_text(get_record(tenant.reader, promotion).select_one(".banner h2")) == "Pending"


def test_the_record_and_its_evidence_link_to_each_other(overridden, tenant):
    record_path, run = f"/releases/{overridden.promotion['id']}", overridden.failed_run
    gate_path = f"/gates/{tenant.reader.list_items('/v1/targets', q=run['target'])[0]['id']}"
    paths = [
        gate_path,
        f"/reports/{run['report_id']}",
        f"/quality/runs/{run['id']}",
        f"/approvals/{overridden.override['id']}",
        "/releases",
    ]

    for path in [*paths, "/reports"]:
        assert tenant.reader.get_html(path).select(f"main a[href='{record_path}']"), path
    record = get_record(tenant.reader, overridden.promotion)
    for path in paths:
        assert record.select(f"a[href='{path}']"), path


def test_reports_mark_evidence_and_every_report_of_an_overridden_version(overridden, tenant):
    overridden.run_version(1)
    overridden.run_version(2)

    cells = tenant.reader.get_html("/reports").select("tbody .release")

    assert list(map(get_text, cells)) == [
        "Released by override Not its evidence",
        "",
        "Released by override",
        "Released",
    ]


@pytest.mark.parametrize(
    ("query", "expected_outcomes"),
    [
        ("", ["Released by override", "Blocked", "Released"]),
        ("outcome=overridden", ["Released by override"]),
        ("outcome=blocked", ["Blocked"]),
        ("q=@1", ["Released"]),
    ],
)
def test_the_list_of_records_is_filtered(overridden, tenant, query, expected_outcomes):
    badges = tenant.reader.get_html(f"/releases?{query}").select("tbody .badge")

    assert list(map(get_text, badges)) == expected_outcomes


def test_verify_prints_every_fact_of_the_page(overridden, tenant, tmp_path):
    key = tenant.reader.list_items("/v1/signing-keys")[0]["public_key"]
    envelope = tenant.reader.get_json(f"/v1/promotions/{overridden.promotion['id']}/evidence")

    result = run_verify(tmp_path, envelope, key)

    assert result.exit_code == 1, "an override is not a pass"
    texts = [get_text(element) for element in get_record(tenant.reader, overridden.promotion).select("dd, td")]
    assert len(texts) > 40
    assert [text for text in texts if text.lower() not in result.output.lower()] == []
    assert json.loads(run_verify(tmp_path, envelope, key, "--json").output)["record"]["outcome"] == (
        "Released by override"
    )


def test_the_evidence_names_the_digest_that_was_blocked(release, tenant, endpoint):
    target = release.connect_version(3, endpoint(make_agent(range(10))))
    promotion = release.promote_version(3)
    tenant.install.execute_sql("UPDATE target_versions SET digest = 'sha256:0' WHERE public_id = :id", id=target["id"])

    envelope = tenant.reader.get_json(f"/v1/promotions/{promotion['id']}/evidence")

    (subject,) = json.loads(base64.b64decode(envelope["payload"]))["subject"]
    assert f"sha256:{subject['digest']['sha256']}" == target["digest"]


@pytest.mark.parametrize(
    ("name", "expected_text"),
    [
        ("pass", "Released: agent:shop-helper@best"),
        ("override", "Released by override: agent:shop-helper@hotfix"),
        ("rollback", "Rolled back: agent:shop-helper@first"),
        ("report", "approved by officer"),
    ],
)
def test_evidence_signed_by_release_0_1_0_verifies_and_prints(tmp_path, name, expected_text):
    stored_evidence = json.loads(STORED_EVIDENCE_PATH.read_text())

    output = run_verify(tmp_path, stored_evidence[name], stored_evidence["key"]).output

    assert output.startswith("Genuine")
    assert expected_text in output


def test_the_gate_page_shows_waiting_requests(release, tenant, developer):
    developer.post_json("/v1/gate/overrides", {"target": f"{release.family}@2", "reason": "<b>Urgent</b>"})
    developer.post_json("/v1/gate/baseline-resets", {"target": release.family, "reason": "New data."})

    def list_notices(version):
        (target,) = developer.list_items("/v1/targets", q=f"{release.family}@{version}")
        return [get_text(notice) for notice in tenant.reader.get_html(f"/gates/{target['id']}").select(".notice")]

    override_notice, reset_notice = list_notices(2)
    assert "<b>Urgent</b>" in override_notice
    assert "New data." in reset_notice
    assert list_notices(1) == [reset_notice]
