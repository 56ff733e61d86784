import csv
import io
import json
import re

import pytest

from tests.support.factories import CASES, make_check
from tests.support.skips import DATA_DIRECTORY, needs_data

WORD_PROBLEM = "Janet has 16 ducks and every morning Janet sells their eggs at the market. What does Janet earn?"


def get_version_path(dataset):
    return f"/v1/datasets/{dataset['id']}/versions/{dataset['frozen']['number']}"


def test_a_draft_is_edited_compared_and_exported(developer):
    dataset = developer.create_dataset()
    developer.post_json(f"{get_version_path(dataset)}/copy", status=201)
    draft_path = f"/v1/datasets/{dataset['id']}/versions/2"
    error = developer.post_json(f"/v1/datasets/{dataset['id']}/versions", {"examples": CASES}, 409)
    assert error["code"] == "conflict"

    edited_example = {"input": "=1+1", "expected": ["a", 0], "split": "validation"}
    developer.request_json("PUT", f"{draft_path}/examples/1", edited_example)
    developer.request_json("DELETE", f"{draft_path}/examples/2")
    developer.post_json(f"{draft_path}/examples", {"examples": [{"input": "new", "key": 7}]})

    assert developer.post_json(f"{draft_path}/freeze")["example_count"] == 4
    assert developer.request_json("DELETE", f"{draft_path}/examples/1", status=409)["code"] == "VERSION_FROZEN"
    changes = developer.get_json(f"/v1/datasets/{dataset['id']}/diff", **{"from": 1, "to": 2, "show": "removed"})
    assert changes["added"] == 2
    assert [row["input"] for row in changes["items"]] == ["say one", "say two"]
    assert [row["position"] for row in developer.list_items(f"{draft_path}/examples", split="validation")] == [1]
    copy_path = developer.upload_dataset(developer.send_request("GET", f"{draft_path}/export").data, "export.jsonl")
    assert developer.post_json(f"{copy_path}/freeze")["digest"] == developer.get_json(draft_path)["digest"]
    csv_text = developer.send_request("GET", f"{draft_path}/export?format=csv").data.decode("utf-8-sig")
    assert next(csv.DictReader(io.StringIO(csv_text)))["input"] == "'=1+1"


def test_splits_are_assigned_by_percentage(developer):
    path = developer.upload_dataset(b"input\n" + b"".join(b"%d\n" % number for number in range(400)), "numbers.csv")
    developer.post_json(f"{path}/splits", {"holdout": 25, "validation": 10})

    counts = [
        len(developer.list_items(f"{path}/examples", split=split)) for split in ("holdout", "validation", "development")
    ]
    assert counts == pytest.approx([100, 40, 260], abs=20)


def test_leakage_blocks_freezing_a_holdout_check_until_a_clean_version_is_pinned(developer):
    development = ["What is 2 + 2?", WORD_PROBLEM, "What is the capital of Spain?"]
    holdout = [
        "what is  2+2",
        WORD_PROBLEM.replace("Janet", "Maria"),
        WORD_PROBLEM.replace("16", "9"),
        "What is the capital of Peru?",
    ]
    dataset = developer.create_dataset(
        [
            {"input": text, "expected": "x", "split": "holdout" if text in holdout else ""}
            for text in development + holdout
        ]
    )

    leaks = developer.list_items(f"{get_version_path(dataset)}/leakage")
    assert [(leak["kind"], leak["holdout"]["position"], leak["other"]["position"]) for leak in leaks] == [
        ("exact", 4, 1),
        ("near", 5, 2),
    ]
    draft = developer.create_draft(
        [make_check(dataset, split="holdout", dataset_version=1), make_check(dataset, key="other", scorer_ref="none")]
    )
    error = developer.post_json(f"{draft['path']}/freeze", status=409)
    assert error["code"] == "HOLDOUT_CONTAMINATED"
    assert len(error["details"]["problems"]) == 2
    assert developer.post_json(f"{get_version_path(dataset)}/copy", {"without_leaks": True})["example_count"] == 5
    assert developer.post_json(f"/v1/datasets/{dataset['id']}/versions/2/freeze")["leakage_count"] == 0
    developer.request_json("PUT", draft["path"], {"checks": draft["content"]["checks"][:1]})
    page_path = f"/quality/suites/{draft['id']}/versions/1"
    assert "is pinned at 1, now at 2" in developer.get_html(page_path).text
    developer.get_html(f"{page_path}/update-pins", 303, form={})
    developer.post_json(f"{draft['path']}/freeze", status=200)
    usages = developer.list_items(f"/v1/datasets/{dataset['id']}/suites")
    assert [usage["pinned_version"] for usage in usages] == [2]


def test_a_shared_template_is_not_leakage(developer):
    template = "You are a careful assistant for a furniture shop. Read the question and answer briefly. Question: "
    topics = [f"about {first}{second} chairs" for first in "abcdefgh" for second in "klmnop"]
    rows = [{"input": template + topic, "split": "holdout" if n % 2 else ""} for n, topic in enumerate(topics)]

    assert developer.create_dataset(rows)["frozen"]["leakage_count"] == 0


@needs_data
@pytest.mark.sqlite_only
def test_gsm8k_has_no_leakage_and_all_injected_duplicates_are_detected(developer):
    def load_questions(name):
        return [
            json.loads(line)["question"] for line in (DATA_DIRECTORY / f"gsm8k/{name}.jsonl").read_bytes().splitlines()
        ]

    def replace_name(question):
        names = re.findall(r"\b[A-Z][a-z]+", question) or ["the"]
        return re.sub(rf"\b{max(names, key=names.count)}\b", "Zorblat", question)

    train, test = load_questions("train"), load_questions("test")
    transforms = (str.upper, lambda text: text.replace(" ", "  "), replace_name)
    duplicates = [transforms[index % 3](text) for index, text in enumerate(test)]
    holdout = [{"input": question, "split": "holdout"} for question in test]

    clean, leaky = (
        developer.create_dataset([{"input": text} for text in rows] + holdout) for rows in (train, train + duplicates)
    )

    assert clean["frozen"]["leakage_count"] == 0
    assert leaky["frozen"]["leakage_count"] == 1319


def test_erasing_removes_the_text_everywhere_and_keeps_digests_and_metrics(tenant, developer, install):
    private_text = f"{tenant.name}-private"
    private_example = {"input": f"I am {private_text}", "expected": "x", "who": private_text, "group": "a"}
    dataset = developer.create_dataset([private_example, *(case | {"group": "b"} for case in CASES)])
    developer.record_outputs({case["input"]: case["input"] for case in [private_example, *CASES]})
    slices = [{"slice_ref": f"group={group}", "threshold": 0} for group in "ab"]
    version = developer.create_frozen_version([make_check(dataset, 0, slices=slices, min_coverage=0)])
    run_before = developer.run_suite(version)
    developer.create_dataset([private_example | {"split": "holdout"}])
    discarded_path = developer.upload_dataset(f"input\n{private_example['input']} again".encode(), "discarded.csv")
    developer.request_json("DELETE", discarded_path)

    assert tenant.admin.post_json(f"{get_version_path(dataset)}/erase", {"positions": [1]}) == {"erased": 2}

    tables = ("examples", "answers", "results", "recorded_outputs", "runs", "reports", "audit_events")
    assert private_text not in str([install.execute_sql(f"SELECT * FROM {table}") for table in tables])
    assert developer.get_run(run_before) == run_before
    assert developer.list_results(run_before)[0]["scores"]["correct"]["value"] == 0
    assert "Erased" in developer.get_html(f"/quality/runs/{run_before['id']}").text
    assert developer.get_html(f"/quality/runs/{run_before['id']}/cases/0").select("dialog")
    tenant.officer.approve_action(developer.request_activation(version))
    run_after = developer.run_suite(version)
    assert run_after["status"] == "inconclusive"
    assert [slice_result["errored"] for slice_result in run_after["checks"][0]["slices"]] == [1, 0]
    error = developer.post_json(f"/v1/datasets/{dataset['id']}/versions", {"examples": [private_example]}, 409)
    assert "erased" in error["message"]


def test_a_discarded_drafts_id_is_never_reused(developer, install):
    ids = []
    for _ in range(2):
        path = developer.upload_dataset(b"input\na\n", "a.csv")
        ids += install.execute_sql("SELECT max(id) FROM dataset_versions")
        developer.request_json("DELETE", path)

    assert ids[0] != ids[1]
