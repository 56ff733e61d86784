import hashlib

import pytest

from gatebook.common.digests import serialize_canonical_json
from gatebook.suites.resolution import build_digest_input
from tests.support.api_client import SUITES
from tests.support.factories import CASES, make_check


def test_a_draft_includes_its_defaults_and_round_trips(developer):
    dataset = developer.create_dataset()
    draft = developer.create_draft(
        [make_check(dataset), make_check(dataset, 500, "quick", scorer_ref="latency", aggregation="mean")]
    )

    assert [check["comparator"] for check in draft["content"]["checks"]] == ["gte", "lte"]
    assert draft["content"]["validity_hours"] == 168
    assert draft["content"]["checks"][0]["case_limit"] == 2000
    assert developer.request_json("PUT", draft["path"], draft["content"])["content"] == draft["content"]


def test_there_is_one_draft_and_a_stale_save_is_rejected(developer):
    draft = developer.create_draft([make_check(developer.create_dataset())])
    headers = {"If-Match": developer.send_request("GET", draft["path"]).headers["ETag"]}

    developer.request_json("PUT", draft["path"], draft["content"] | {"repeat_count": 2}, 200, headers=headers)

    assert developer.request_json("PUT", draft["path"], draft["content"], 409, headers=headers)["code"] == "conflict"
    assert developer.get_json(draft["path"])["content"]["repeat_count"] == 2
    assert developer.post_json(f"{SUITES}/{draft['id']}/draft", status=409)["code"] == "conflict"
    developer.request_json("DELETE", draft["path"])
    assert developer.post_json(f"{SUITES}/{draft['id']}/draft")["content"]["checks"] == []


def test_a_frozen_version_does_not_change_and_a_copy_keeps_its_pins_and_digest(developer):
    dataset = developer.create_dataset()
    version = developer.create_frozen_version([make_check(dataset)])
    developer.create_dataset(CASES[:2], dataset["ref"])

    for method, path in (("PUT", ""), ("DELETE", ""), ("POST", "/freeze")):
        error = developer.request_json(method, version["path"] + path, version["content"], 409)
        assert error["code"] == "VERSION_FROZEN"
    developer.post_json(f"{SUITES}/{version['id']}/draft", {"from_version": 1})
    assert developer.post_json(f"{SUITES}/{version['id']}/versions/2/freeze")["digest"] == version["digest"]
    new_version = developer.create_frozen_version([make_check(dataset)], version)
    assert new_version["content"]["checks"][0]["dataset_version"] == 2


def test_the_canonical_bytes_and_digest_are_pinned(developer):
    """Changing this test means that stored digests no longer verify."""
    dataset = developer.create_dataset([{"key": "a", "input": "Où ?", "expected": 1.0, "language": "fr"}], "golden")
    version = developer.create_frozen_version(
        [make_check(dataset, slices=[{"slice_ref": "language=fr", "threshold": 0.5}])]
    )

    example_digest = hashlib.sha256('{"expected":1,"input":"Où ?","metadata":{"language":"fr"}}'.encode()).hexdigest()
    dataset_digest = hashlib.sha256(f'evalbook.dataset_version.v1\n{example_digest} "a"\n'.encode()).hexdigest()
    scorer_digest = hashlib.sha256(
        b'{"config":{"ignore_case":false},"kind":"exact_match","revision":1,'
        b'"scale":{"direction":"higher","high":1,"low":0,"pass_at":1},"schema":"evalbook.scorer_version.v1"}'
    ).hexdigest()
    expected = (
        '{"content":{"blocking":true,"budget_tokens":null,"checks":[{"aggregation":"pass_rate","case_limit":2000,'
        '"check_key":"correct","comparator":"gte","dataset_ref":"golden","dataset_version":1,"margin":null,'
        '"min_coverage":1,"min_samples":1,"required":true,"scorer_ref":"exact_match","scorer_version":1,'
        '"slice_ref":null,"slices":[{"aggregation":"pass_rate","comparator":"gte","min_samples":1,"required":true,'
        '"slice_ref":"language=fr","threshold":0.5}],"split":null,"threshold":0.8}],"decision":{"alpha":0.05,'
        '"correction":"none","looks":null,"margin":null,"rule":"absolute","sequential_plan":"none"},'
        '"modes":["offline"],"repeat_count":1,"simulated_user":null,"timeout_ms":3600000,"validity_hours":168},'
        f'"pins":{{"datasets":{{"golden@1":{{"digest":"sha256:{dataset_digest}","ref":"golden","version":1}}}},'
        f'"scorers":{{"exact_match@1":{{"digest":"sha256:{scorer_digest}","direction":"higher","kind":"exact_match",'
        '"ref":"exact_match","version":1}}},"schema":"evalbook.suite_version.v1"}'
    ).encode()
    assert serialize_canonical_json(build_digest_input(version["content"], version["pins"])) == expected
    assert version["digest"] == f"sha256:{hashlib.sha256(expected).hexdigest()}"


def test_freezing_lists_every_validation_issue_and_changes_nothing(developer):
    dataset = developer.create_dataset([*CASES, {"input": "bare"}])
    empty_dataset = developer.post_json("/v1/datasets", {"ref": "empty"})
    empty_slice = {"slice_ref": "language=xx", "aggregation": "all_pass"}
    checks = [
        make_check(dataset, key="a", scorer_ref="unknown"),
        make_check(empty_dataset, key="b"),
        make_check(dataset, key="c", split="validation"),
        make_check(dataset, key="d", scorer_ref="json_valid", slices=[empty_slice]),
        make_check(dataset, key="e", scorer_ref="json_valid", min_samples=6),
        make_check(dataset, key="f"),
    ]
    draft = developer.create_draft([check | {"required": False} for check in checks], modes=["online"])
    error = developer.post_json(f"{draft['path']}/freeze", status=409)

    expected_messages = [
        "No check is required",
        "online run never",
        "no scorer unknown",
        "no frozen version",
        "validation split",
        "slice language=xx has no examples",
        "min_samples 6",
        "have no expected (row 5)",
    ]
    assert error["code"] == "FREEZE_REFUSED"
    for expected_message, issue in zip(expected_messages, error["details"]["problems"], strict=True):
        assert expected_message in issue["message"]
    assert developer.get_json(draft["path"])["content"] == draft["content"]
    assert "no check" in developer.post_json(f"{developer.create_draft([])['path']}/freeze", status=409)["message"]


@pytest.mark.sqlite_only
@pytest.mark.parametrize(
    ("fields", "settings", "field", "expected_message"),
    [
        ({"threshold": None}, {}, "checks.0.threshold", "Give a threshold"),
        ({"threshold": ""}, {}, "checks.0.threshold", "Give a threshold"),
        *(({"threshold": value}, {}, "checks.0.threshold", "0.8") for value in ("nan", True, 80)),
        ({"aggregation": "all_pass"}, {}, "checks.0.threshold", "always gte 1"),
        ({"check_key": "Has Space"}, {}, "checks.0.check_key", "lowercase"),
        ({"case_limit": 10_001}, {}, "checks.0.case_limit", "10000"),
        ({"treshold": 1}, {}, "checks.0.treshold", "spelling"),
        ({"slices": [{"slice_ref": "fr", "threshold": 1}]}, {}, "checks.0.slices.0.slice_ref", "field=value"),
        ({}, {"repeat_count": 21}, "repeat_count", "20"),
        ({}, {"decision": {"alpha": 0.5}}, "decision.alpha", "0.5"),
        ({}, {"decision": {"rule": "non_inferiority"}}, "decision.margin", "needs a margin"),
        (
            {},
            {"decision": {"sequential_plan": "obrien_fleming", "looks": 3}},
            "decision.sequential_plan",
            "comparative",
        ),
    ],
)
def test_a_validation_error_names_the_invalid_field(developer, fields, settings, field, expected_message):
    body = {"checks": [make_check({"ref": "any"}) | fields], **settings}
    (field_error,) = developer.request_json("PUT", developer.create_draft([])["path"], body, 422)["details"]["fields"]

    assert field_error["field"] == field
    assert expected_message in field_error["message"]


def test_zero_survives_saving_freezing_and_the_diff_and_warns(developer):
    dataset = developer.create_dataset()
    first_version = developer.create_frozen_version([make_check(dataset, slices=[]), make_check(dataset, key="gone")])
    second_version = developer.create_frozen_version([make_check(dataset, 0)], first_version, budget_tokens=0)

    changes = developer.get_json(f"{SUITES}/{first_version['id']}/diff", **{"from": 1, "to": 2})["changes"]
    assert {change["path"]: change["to"] for change in changes} == {
        "checks.correct.threshold": 0,
        "checks.gone": None,
        "budget_tokens": 0,
    }
    assert "cannot fail" in second_version["warnings"][0]["message"]


def test_only_an_inactive_frozen_version_can_change_state(tenant, developer):
    dataset = developer.create_dataset()
    active_version = tenant.create_active_version([make_check(dataset)])
    inactive_version = developer.create_frozen_version([make_check(dataset, 0.9)], active_version)
    draft = developer.create_draft([], active_version)

    for state in ("canary", "shadow", "retired"):
        assert developer.post_json(f"{inactive_version['path']}/move", {"to": state})["state"] == state
    for version in (active_version, inactive_version, draft):
        assert developer.post_json(f"{version['path']}/move", {"to": "shadow"}, 409)["code"] == "INVALID_TRANSITION"
    developer.post_json(f"{inactive_version['path']}/move", {"to": "active"}, 422)


def test_after_its_first_activation_a_suite_cannot_be_retargeted_or_deleted(tenant, developer):
    dataset = developer.create_dataset()
    inactive_version = developer.create_frozen_version([make_check(dataset)])
    active_version = tenant.create_active_version([make_check(dataset)])
    action, path = developer.request_activation(inactive_version), f"{SUITES}/{active_version['id']}"

    developer.request_json(
        "PATCH", f"{SUITES}/{inactive_version['id']}", {"target": {"type": "model", "ref": "corrected"}}
    )
    tenant.officer.approve_action(action, 409)
    name = developer.request_json("DELETE", f"{SUITES}/{inactive_version['id']}")["name"]
    developer.get_json(f"{SUITES}/{inactive_version['id']}", 404)
    assert developer.request_json("PATCH", path, {"name": name, "target": "helper@2"})["target"]["version"] == "2"
    for method, body in (("PATCH", {"target": "other"}), ("PATCH", {"archived": True}), ("DELETE", None)):
        developer.request_json(method, path, body, 409)
    tenant.create_active_version([make_check(dataset)], active_version, blocking=False)
    developer.request_json("PATCH", path, {"archived": True})
    assert developer.list_items(SUITES) == []
    assert len(developer.list_items(SUITES, archived="true")) == 1
    developer.request_json("PATCH", path, {"name": "Élan", "archived": False})
    assert len(developer.list_items(SUITES, q="éLAN")) == 1
    assert len(developer.list_items(SUITES, q="HELPER")) == 1
    assert developer.list_items(SUITES, q="absent") == []


def test_a_key_sees_only_its_projects_suites(tenant, developer):
    tenant.admin.post_json("/v1/projects", {"name": "Search"}, 201)
    project_suite, other_project_suite = developer.create_suite(project="search"), developer.create_suite()
    key_client = developer.create_key_client(project="Search")

    assert [suite["id"] for suite in key_client.list_items("/api/v1/suites")] == [project_suite["id"]]
    key_client.request_json("PATCH", f"{SUITES}/{other_project_suite['id']}", {"name": "taken over"}, 404)
    developer.record_outputs({"say one": "one"})
    key_client.post_json(f"/v1/evaluations/runs/{developer.start_run(other_project_suite)['id']}/cancel", status=404)
    developer.post_json(
        "/v1/evaluations/experiments", {"run_ids": [developer.start_run(other_project_suite)["id"] for _ in range(2)]}
    )
    assert key_client.list_items("/v1/evaluations/experiments") == []
    key_client.create_suite(project="default", status=404)
    assert developer.get_json(f"{SUITES}/{key_client.create_suite()['id']}")["project"] == "Search"
