"""A baseline is the evidence that it was promoted on, and only a pass or a second person moves it."""

import pytest

from tests.support.api_client import ACTIONS, SUITES
from tests.support.factories import make_check, make_examples
from tests.support.releases import COMPARATIVE, ReleaseFixture, make_agent

EVERY_FOURTH = range(0, 1000, 4)


@pytest.fixture
def release(tenant):
    return ReleaseFixture(tenant, decision=COMPARATIVE)


@pytest.fixture
def staging(release, endpoint):
    """One URL that served the promoted version 1, and now serves the worse version 2."""
    agent = endpoint(make_agent())
    for version in (1, 2):
        release.connect_version(version, agent)
    release.promote_version(1)
    agent.handler = make_agent(EVERY_FOURTH)
    return agent


def get_comparison(run):
    return run["checks"][0]["comparison"]


def test_a_metadata_column_keeps_the_answers_of_the_baseline(release, staging):
    action = release.activate_examples([example | {"team": "a"} for example in release.examples])

    run = release.run_version(2)

    assert action["pairs"][0]["paired_count"] == 60
    assert get_comparison(run)["baseline_value"] == 1
    assert run["status"] == "failed"
    assert len(staging.calls) == 120


def test_new_examples_are_not_fetched_from_a_url_that_serves_the_candidate(release, staging, tenant):
    action = release.activate_examples(make_examples(240))

    run = release.run_version(2)

    assert action["pairs"][0]["paired_count"] == 60
    assert get_comparison(run)["paired_count"] == 60
    assert run["checks"][0]["scored"] == 240
    assert run["status"] == "failed"
    assert "compared on 60 of 240" in tenant.developer.get_html(f"/quality/runs/{run['id']}").text


def test_a_later_run_of_the_baseline_is_not_its_evidence(release, staging):
    release.activate_examples(make_examples(240))
    release.run_version(1)

    assert get_comparison(release.run_version(2))["baseline_value"] == 1


def test_an_advisory_run_does_not_replace_the_answers_of_the_pass(release, endpoint, tenant):
    advisory_suite = tenant.developer.post_json(SUITES, {"name": "advisory", "target": release.family})
    tenant.developer.request_json("DELETE", f"{SUITES}/{advisory_suite['id']}/versions/1")
    check = make_check(tenant.developer.create_dataset(release.examples))
    tenant.create_active_version([check], advisory_suite, blocking=False, modes=["release_gate"])
    agent = endpoint(make_agent())
    for version in (1, 2):
        release.connect_version(version, agent)
    release.promote_version(1, dry_run=True)
    agent.handler = make_agent(EVERY_FOURTH)
    assert release.promote_version(1)["status"] == "promoted"

    assert get_comparison(release.run_version(2))["baseline_value"] == 1


def test_an_equal_candidate_passes_on_a_grown_dataset(release, staging):
    release.activate_examples(make_examples(80))
    staging.handler = make_agent()

    assert release.promote_version(2)["status"] == "promoted"


def test_new_examples_are_fetched_from_another_url(release, endpoint):
    for version in (1, 2):
        release.connect_version(version, endpoint(make_agent()))
    release.promote_version(1)
    release.activate_examples(make_examples(80))

    assert get_comparison(release.run_version(2))["paired_count"] == 80


def test_a_check_without_pairs_is_decided_by_its_threshold(release, staging):
    release.activate_examples(make_examples(160)[100:])

    assert release.promote_version(2)["status"] == "promoted"


def test_too_few_pairs_point_to_a_baseline_reset(release, staging, tenant):
    release.activate_examples(make_examples(120)[55:])
    staging.handler = make_agent()
    assert "baseline reset" in release.promote_version(2)["gate"]["suites"][0]["fix"]

    action = tenant.admin.post_json("/v1/gate/baseline-resets", {"target": release.family, "reason": "New data."}, 202)
    assert tenant.admin.approve_action(action, 403)["code"] == "SEPARATION_OF_DUTIES"
    assert release.promote_version(2)["status"] == "blocked"

    assert "thresholds alone" in tenant.officer.get_html(f"/approvals/{action['id']}").text
    tenant.officer.approve_action(action)
    assert release.promote_version(2)["status"] == "promoted"


def test_an_early_pass_still_collects_every_answer(tenant, endpoint):
    decision = COMPARATIVE | {"sequential_plan": "obrien_fleming", "looks": 4}
    release, agent = ReleaseFixture(tenant, 400, decision=decision), endpoint(make_agent())
    release.record_version(1)
    release.promote_version(1)
    release.connect_version(2, agent)

    (run,) = release.promote_version(2)["runs"]

    assert tenant.developer.get_run(run)["method"]["examples_used"] < 400
    assert len(agent.calls) == 400


def test_outputs_uploaded_after_a_promotion_never_enter_a_comparison(release):
    release.record_version(1)
    release.promote_version(1)
    release.activate_examples(make_examples(120))
    release.record_version(1, range(60, 120))
    release.record_version(2, range(20))

    run = release.run_version(2)

    assert get_comparison(run)["paired_count"] == 60
    assert run["status"] == "failed"


@pytest.fixture
def promoted_history(release):
    """A weak version, then a strong one, both promoted on a pass."""
    for version, wrong_numbers in (("weak", EVERY_FOURTH), ("strong", ())):
        release.record_version(version, wrong_numbers)
        assert release.promote_version(version)["status"] == "promoted"
    release.record_version("candidate", EVERY_FOURTH)


def test_a_rollback_does_not_move_the_baseline(release, promoted_history):
    assert release.roll_back()["target"] == f"{release.family}@weak"

    assert release.run_version("candidate")["baseline"] == f"{release.family}@strong"
    assert not release.get_gate("candidate")["allowed"]


def test_an_override_is_neither_a_baseline_nor_a_rollback_destination(release, promoted_history):
    release.record_version("hotfix", range(55))
    release.override_version("hotfix")
    assert release.promote_version("hotfix")["status"] == "promoted"
    assert release.run_version("candidate")["baseline"] == f"{release.family}@strong"

    release.record_version("next")
    release.promote_version("next")
    assert release.roll_back()["target"] == f"{release.family}@strong"


def test_a_reset_makes_a_once_promoted_version_the_baseline(release, promoted_history, tenant):
    key = tenant.developer.create_key_client()
    body = {"target": f"{release.family}@weak", "reason": "The strong version is too slow."}
    assert (
        "never promoted"
        in key.post_json("/v1/gate/baseline-resets", body | {"target": f"{release.family}@candidate"}, 409)["message"]
    )

    action = key.post_json("/v1/gate/baseline-resets", body, 202)
    assert action["kind"] == "reset_baseline"
    assert tenant.officer.approve_action(action, 403)["code"] == "SEPARATION_OF_DUTIES"
    tenant.developer.post_json(f"{ACTIONS}/{action['id']}/confirm")
    tenant.officer.approve_action(action)

    assert release.promote_version("candidate")["status"] == "promoted"


def test_the_gate_page_charts_each_check_across_promotions(release, promoted_history, tenant):
    page = tenant.developer.get_html(f"/gates?open=1&q={release.family}@strong", follow_redirects=True)

    assert [title.text.rpartition("@")[2] for title in page.select(".trend circle title")] == [
        "weak: 75%",
        "strong: 100%",
    ]
