import csv
import json

import pytest
from werkzeug.http import parse_options_header

from portal.api.downloads import build_content_disposition
from tests.support.factories import CORRECT_OUTPUTS


def parse_filename(header):
    return parse_options_header(header)[1]["filename"]


def get_filename(client, path):
    with client.send_request("GET", path) as response:
        response.get_data()
        return parse_filename(response.headers["Content-Disposition"])


@pytest.mark.parametrize(
    ("filename", "expected"),
    [
        ('a"; filename="b.exe.csv', "a-filename-b.exe.csv"),
        ("../../a\\b\r\nX: y.csv", "a-b-X-y.csv"),
        ("a\u202egpj%41.csv", "a-gpj-41.csv"),
        ("हिंदी Größe.csv", "हिंदी-Größe.csv"),
        ("🙂.csv", "export.csv"),
        ("語" * 200 + "_v2.csv", "語" * 33 + "-" + "語" * 32 + "_v2.csv"),
    ],
)
def test_user_text_becomes_a_safe_filename(filename, expected):
    header = build_content_disposition(filename)

    assert header.isascii()
    assert parse_filename(header) == expected


def test_a_dataset_export_is_named_for_the_dataset_and_version(developer):
    path = f"/v1/datasets/{developer.create_dataset(ref='support questions')['id']}/versions/1/export?format=csv"

    assert get_filename(developer, path) == "support-questions_v1.csv"


@pytest.fixture
def run(developer):
    developer.record_outputs(CORRECT_OUTPUTS)
    return developer.run_suite(developer.create_suite(name="Returns desk"))


def test_a_run_export_is_named_for_the_suite_and_target(developer, run):
    path = f"/v1/evaluations/runs/{run['id']}/export?format=junit"

    assert get_filename(developer, path) == "Returns-desk_agent-helper@1.xml"


def test_a_case_has_the_same_number_on_the_page_and_in_exports(developer, run):
    path = f"/v1/evaluations/runs/{run['id']}/export?format="
    csv_rows = csv.DictReader(developer.send_request("GET", path + "csv").text.removeprefix("\ufeff").splitlines())
    json_rows = map(json.loads, developer.send_request("GET", path + "jsonl").text.splitlines())
    table_rows = developer.get_html(f"/quality/runs/{run['id']}").select("#list [data-row]")
    numbers = {row.select_one("[data-open]").text: int(row.td.text) for row in table_rows}

    assert {row["input"]: int(row["position"]) for row in csv_rows} == numbers
    assert {row["input"]: row["position"] for row in json_rows} == numbers
    assert {row["input"]: row["case_number"] for row in developer.list_results(run)} == numbers


def test_the_position_of_api_results_counts_from_0(developer, run):
    assert [result["position"] for result in developer.list_results(run)] == [0, 1, 2, 3]
