import csv
import io
import json
from xml.etree import ElementTree

from tests.support.factories import make_check

ANSWERS = ["=2+3", "@total", "bell\x07 <b>&|", "\x00\ud83d"]


def test_text_stays_text_and_numbers_stay_numbers_in_every_export(developer, endpoint):
    service = endpoint(lambda call: {"score": -0.5, "reason": call.body["output"]})
    scorer = developer.create_scorer(
        "http", connection=developer.create_connection(service.url, "http")["name"], min=-1
    )
    developer.record_outputs({str(number): answer for number, answer in enumerate(ANSWERS)})
    dataset = developer.create_dataset([{"input": str(number), "expected": "x\x00"} for number in range(4)])
    run = developer.run_suite(
        developer.create_frozen_version(
            [make_check(dataset, scorer_ref=scorer["ref"]), make_check(dataset, key="extra", required=False)]
        )
    )

    def download_export(export_format):
        response = developer.send_request("GET", f"/v1/evaluations/runs/{run['id']}/export?format={export_format}")
        return response.data.decode("utf-8-sig")

    rows = list(csv.DictReader(io.StringIO(download_export("csv"))))
    assert [(row["output"], row["correct.value"]) for row in rows[:2]] == [("'=2+3", "-0.5"), ("'@total", "-0.5")]
    expected_rows = developer.list_results(run)
    for row in expected_rows:
        row["position"] = row.pop("case_number")
    assert [json.loads(line) for line in download_export("jsonl").splitlines()] == expected_rows
    assert [row["output"] for row in developer.list_results(run)[:3]] == ANSWERS[:3]
    (suite,) = ElementTree.fromstring(download_export("junit"))
    assert suite.get("tests") == "3"
    assert suite.get("failures") == "2"
    assert suite.get("errors") == "0"
    assert suite.get("skipped") == "1"
    assert "bell\ufffd <b>&|" in suite.findtext("testcase/failure")
    assert r"\<b\>\&\|" in download_export("markdown")
    assert download_export("markdown").startswith("## Failed")
