import csv
import io
import json

import pytest

from portal.web.support.config_diff import diff_texts
from tests.support.factories import make_check, make_examples


def create_experiment(developer, suite):
    run_ids = [developer.run_suite(suite, target=f"helper@{version}")["id"] for version in (1, 2)]
    experiment = developer.post_json("/v1/evaluations/experiments", {"run_ids": run_ids})
    return f"/v1/evaluations/experiments/{experiment['id']}/export"


def test_the_csv_has_every_case_side_by_side(developer):
    examples = make_examples(205)
    developer.record_outputs({example["input"]: example["expected"] for example in examples}, "helper@1")
    developer.record_outputs({example["input"]: "=1+1" for example in examples}, "helper@2")
    path = create_experiment(developer, developer.create_suite(examples))

    rows = list(csv.DictReader(io.StringIO(developer.send_request("GET", path).data.decode("utf-8-sig"))))

    assert [int(row["case"]) for row in rows] == list(range(1, 206))
    assert rows[-1]["agent:helper@1 outcome"] == "passed"
    assert rows[-1]["agent:helper@2 outcome"] == "failed"
    assert rows[-1]["agent:helper@2 output"] == "'=1+1"


@pytest.mark.parametrize("file_format", ["csv", "jsonl"])
def test_an_export_redacts_the_holdout(tenant, developer, file_format):
    dataset = developer.create_dataset([{"input": "say it", "expected": "classified", "split": "holdout"}])
    for version in (1, 2):
        developer.record_outputs({"say it": "classified"}, f"helper@{version}")
    path = create_experiment(developer, developer.create_frozen_version([make_check(dataset, split="holdout")]))

    assert "classified" not in tenant.reader.send_request("GET", f"{path}?format={file_format}").text
    assert "classified" in tenant.officer.send_request("GET", f"{path}?format={file_format}").text


@pytest.mark.sqlite_only
def test_the_diff_and_json_lines_name_both_versions(developer, endpoint):
    for version, last_line in ((1, "Be brief."), (2, "Ramble on.")):
        developer.connect_target(
            endpoint(), f"helper@{version}", config={"model": "m", "system": f"Help.\n{last_line}"}
        )
    path = create_experiment(developer, developer.create_suite())

    diff = developer.send_request("GET", f"{path}?format=diff").text
    first_row = json.loads(developer.send_request("GET", f"{path}?format=jsonl").text.splitlines()[0])

    assert "+++ agent:helper@2/system\n@@ -1,2 +1,2 @@\n Help.\n-Be brief.\n+Ramble on.\n" in diff
    assert [answer["target"] for answer in first_row["answers"]] == ["agent:helper@1", "agent:helper@2"]


@pytest.mark.parametrize(
    ("before", "after", "expected_changes"),
    [
        ("word " * 50_000 + "yes", "word " * 50_000 + "no", [("missing", " yes"), ("extra", " no")]),
        (
            "one two three",
            "zero two four",
            [("missing", "one"), ("extra", "zero"), ("missing", " three"), ("extra", " four")],
        ),
        ("text", "text\n", [("extra", "↵\n")]),
        ("", "text", [("extra", "text")]),
    ],
    ids=["long", "two_changes", "newline", "added"],
)
def test_a_word_diff_keeps_every_change(before, after, expected_changes):
    assert [segment for segment in diff_texts(before, after) if segment.kind != "same"] == expected_changes
