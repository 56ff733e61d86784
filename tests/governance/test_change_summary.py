"""What the diff and approval pages say about a change."""

import pytest

from tests.support.factories import CASES, make_check, make_examples
from tests.support.releases import COMPARATIVE, ReleaseFixture

pytestmark = pytest.mark.sqlite_only
TIGHTENS, NEUTRAL, LOOSENS = "Tightens the gate", "Leaves the gate as it is", "Loosens the gate"
SUPERIORITY = {"rule": "superiority"}


def get_text(element):
    return " ".join(element.text.split())


def get_diff_sections(developer, suite):
    page = developer.get_html(f"/quality/suites/{suite['id']}/diff?from=1&to=2")
    return {section["aria-label"]: get_text(section) for section in page.select(".changes")}


@pytest.mark.parametrize(
    ("before", "after", "expected_headings"),
    [
        ({}, {}, []),
        ({}, {"decision": COMPARATIVE}, [TIGHTENS]),
        ({}, {"decision": COMPARATIVE, "check": {"margin": 0.2}}, [TIGHTENS, NEUTRAL]),
        (
            {},
            {"decision": SUPERIORITY | {"alpha": 0.1, "sequential_plan": "obrien_fleming", "looks": 3}},
            [TIGHTENS, NEUTRAL],
        ),
        ({"decision": COMPARATIVE}, {"decision": SUPERIORITY}, [TIGHTENS]),
        ({"decision": COMPARATIVE}, {}, [LOOSENS]),
        ({"decision": SUPERIORITY}, {"decision": COMPARATIVE}, [LOOSENS]),
        ({"decision": COMPARATIVE}, {"decision": COMPARATIVE | {"margin": 0.2}}, [LOOSENS]),
        ({"decision": COMPARATIVE}, {"decision": COMPARATIVE | {"alpha": 0.2}}, [LOOSENS]),
        ({"decision": COMPARATIVE}, {"decision": COMPARATIVE, "check": {"margin": 0.05}}, [TIGHTENS]),
        ({"decision": COMPARATIVE}, {"decision": COMPARATIVE, "check": {"margin": 0.2}}, [LOOSENS]),
        ({}, {"max_error_rate": 0.05}, [TIGHTENS]),
        ({}, {"max_error_rate": 0.1}, [NEUTRAL]),
        ({}, {"max_error_rate": 0.5}, [LOOSENS]),
        ({}, {"modes": ["offline", "release_gate"]}, [NEUTRAL]),
        ({}, {"check": {"aggregation": "all_pass", "threshold": 1}}, [TIGHTENS]),
        ({"check": {"required": False}}, {"check": {"threshold": 0.5}}, [TIGHTENS, NEUTRAL]),
    ],
)
def test_a_change_is_listed_under_its_effect(developer, before, after, expected_headings):
    dataset = developer.create_dataset()

    def build_content(fields):
        checks = [make_check(dataset) | fields.get("check", {}), make_check(dataset, key="other")]
        return {"checks": checks} | {name: value for name, value in fields.items() if name != "check"}

    suite = developer.create_frozen_version(**build_content(before))
    developer.create_draft(suite=suite, **build_content(after))

    assert list(get_diff_sections(developer, suite)) == expected_headings


def test_a_blank_pin_is_compared_as_the_version_that_a_freeze_would_pin(developer):
    dataset = developer.create_dataset()
    suite = developer.create_frozen_version([make_check(dataset)])
    developer.create_dataset(CASES[1:], dataset["ref"])
    developer.create_draft([make_check(dataset)], suite)

    assert f"uses {dataset['ref']}@2 in place of {dataset['ref']}@1" in get_diff_sections(developer, suite)[LOOSENS]


def test_an_identical_dataset_leaves_the_gate_as_it_is(developer):
    suite = developer.create_frozen_version([make_check(developer.create_dataset())])
    developer.create_draft([make_check(developer.create_dataset())], suite)

    assert list(get_diff_sections(developer, suite)) == [NEUTRAL]


def test_a_removed_check_is_described_in_full(developer):
    dataset = developer.create_dataset([case | {"team": "a"} for case in CASES], "words")
    slices = [{"slice_ref": "team=a", "threshold": 90}]
    removed_check = make_check(dataset, 100, "quick", scorer_ref="latency", aggregation="mean", slices=slices)
    suite = developer.create_frozen_version([make_check(dataset), removed_check])
    developer.create_draft([make_check(dataset)], suite)

    text = get_diff_sections(developer, suite)[LOOSENS]

    assert "It demanded: mean at most 100 ms" in text
    assert "Scorer: latency@1" in text
    assert "Dataset: words@1" in text
    assert "Slice team=a: mean at most 90 ms" in text


def test_an_open_request_counts_pairs_with_the_current_baseline(tenant, developer):
    release = ReleaseFixture(tenant, decision=COMPARATIVE)
    check = make_check(developer.create_dataset(make_examples(100)))
    action = developer.request_activation(developer.create_frozen_version([check], release.suite, **release.settings))
    release.record_version(1)
    release.promote_version(1)

    text = get_text(tenant.officer.get_html(f"/approvals/{action['id']}"))

    assert f"The current baseline, {release.family}@1, has answers for 60 of the 100 examples" in text
