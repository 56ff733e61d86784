import io
import json
import zipfile

import openpyxl
import pytest

from tests.support.skips import DATA_DIRECTORY, needs_data

pytestmark = pytest.mark.sqlite_only
ROWS = [
    {"input": "Où est le café ?\nSecond line", "expected": "1,5", "language": "fr"},
    {"input": 'Say "agent"', "expected": "007", "language": "en"},
]
COMMA_CSV = 'input,expected,language\n"Où est le café ?\nSecond line","1,5",fr\n"Say ""agent""",007,en\n'
SEMICOLON_CSV = COMMA_CSV.replace(",", ";").replace('"1;5"', "1,5")
JSON_LINES = "".join(json.dumps(row) + "\n" for row in ROWS)


def make_workbook(*sheets):
    workbook, buffer = openpyxl.Workbook(), io.BytesIO()
    for rows in sheets:
        sheet = workbook.create_sheet()
        for row in rows:
            sheet.append(row)
    workbook.save(buffer)
    return buffer.getvalue()


SHEET_ROWS = [list(ROWS[0]), *(list(row.values()) for row in ROWS)]
FILE_CONTENTS = {
    "clean.csv": COMMA_CSV.encode(),
    "bom and crlf.csv": COMMA_CSV.replace("\n", "\r\n").encode("utf-8-sig"),
    "windows.csv": COMMA_CSV.encode("cp1252"),
    "unicode.txt": SEMICOLON_CSV.replace(";", "\t").encode("utf-16"),
    "semicolons.csv": SEMICOLON_CSV.encode(),
    "spaced.csv": COMMA_CSV.replace("input,expected,", "input, expected, ")
    .replace('",', '", ')
    .replace("007,", "007, ")
    .encode(),
    "fenced.txt": f"```csv\n{COMMA_CSV}```\n".encode(),
    "excel hint.csv": f"sep=;\n{SEMICOLON_CSV}".encode(),
    "title.csv": f"Questions, March\n\n{COMMA_CSV}".encode(),
    "empty rows.csv": f"\n{COMMA_CSV},,\n\n".replace("fr\n", "fr\n,,\n").encode(),
    "usual names.csv": COMMA_CSV.replace("input,expected,language", " QUESTION,Ground Truth,Language").encode(),
    "book.xlsx": make_workbook([["A title"], [], *SHEET_ROWS]),
    "list.json": json.dumps(ROWS).encode(),
    "wrapped.json": json.dumps({"name": "mine", "data": {"rows": ROWS}}, indent=2).encode("utf-16"),
    "lines.jsonl": f"\ufeff{JSON_LINES}\n\n".replace("\n", "\r\n").encode(),
}


@pytest.mark.parametrize("filename", FILE_CONTENTS)
def test_each_file_variant_gives_the_same_digest_as_plain_json(developer, filename):
    path = developer.upload_dataset(FILE_CONTENTS[filename], filename, mimetype="application/vnd.ms-excel")

    assert developer.post_json(f"{path}/freeze")["digest"] == developer.create_dataset(ROWS)["frozen"]["digest"]


def test_the_suite_form_the_datasets_screen_and_push_give_the_same_digest(developer, install, tmp_path):
    def make_upload():
        return io.BytesIO(FILE_CONTENTS["bom and crlf.csv"]), "cases.csv"

    form = {"name": "s", "target": "t", "dataset": "by form", "metrics": "contains", "thresholds": '{"contains": 1}'}
    developer.get_html("/quality/suites/new", 303, form | {"file": make_upload()})
    draft_path = developer.send_request(
        "POST", "/datasets/new", data={"ref": "on screen", "file": make_upload()}
    ).location
    developer.get_html(f"{draft_path}/freeze", 303, form={})
    (tmp_path / "cases.csv").write_bytes(FILE_CONTENTS["bom and crlf.csv"])
    (tmp_path / "suite.yaml").write_text("{name: p, target: t, checks: [], datasets: [{ref: p, file: cases.csv}]}")
    key = developer.create_key_client().key["key"]
    assert install.run_command("push", tmp_path, GATEBOOK_URL=install.url, GATEBOOK_API_KEY=key).status == 0
    developer.create_dataset(ROWS)

    assert len({dataset["versions"][0]["digest"] for dataset in developer.list_items("/v1/datasets")}) == 1


def test_workbook_numbers_are_read_as_their_displayed_text(developer):
    content = make_workbook([["input", "expected"], [42, 0.1 + 0.2], ["zero", 0]])
    examples = developer.list_items(f"{developer.upload_dataset(content, 'numbers.xlsx')}/examples")

    assert [(row["input"], row["expected"]) for row in examples] == [("42", "0.3"), ("zero", "0")]


def make_zip_bomb():
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("xl/worksheets/sheet1.xml", bytes(257 * 2**20))
    return buffer.getvalue()


@pytest.mark.parametrize(
    ("make_content", "status", "expected_message"),
    [
        (lambda: b"input,expected\na,b\nc,1,5\n", 422, "Row 3, column 3"),
        (lambda: b'input,expected\na,b\n"c,d\ne,f\n', 422, "Row 3 has a quote"),
        (lambda: b"input,expected\na,b\n,d\n", 422, "Row 3, column input"),
        (lambda: b"question,answer,ideal\na,b,c\n", 422, "answer or ideal could be expected"),
        (lambda: b"foo,bar\na,b\n", 422, "No column looks like input"),
        (lambda: b"input,Input\na,b\n", 422, "two columns named input"),
        (lambda: b"input,expected\n", 422, "no rows"),
        (lambda: b'{"input": "a"}\n{"input": }\n', 422, "line 2, column 11"),
        (lambda: b'{"input": "a"}\n\n{"prompt": 1, "input": "\\ud83d"}\n', 422, "Row 3, column input"),
        (lambda: b'[{"input": "a", "ideal": 1234567890123456789}]', 422, "Row 1, column ideal"),
        (lambda: "input\nКакая столица России?\n".encode("cp1251"), 422, "Save it as UTF-8"),
        (lambda: make_workbook(SHEET_ROWS, SHEET_ROWS), 422, "several sheets"),
        (lambda: b"PK\x03\x04 cut short", 422, "cannot be read"),
        (lambda: b"input\n" + b"a\n" * 100_001, 413, "100,000 rows"),
        (lambda: make_workbook([["input"], *[[]] * 9000, {"XFD": "far"}]), 413, "5,000,000 cells"),
        (make_zip_bomb, 413, "unpacked workbook"),
    ],
)
def test_an_invalid_or_ambiguous_file_is_rejected_with_the_error_location(
    developer, make_content, status, expected_message
):
    assert expected_message in developer.upload_dataset(make_content(), "upload", status)["message"]
    assert developer.list_items("/v1/datasets")[0]["versions"] == []


def test_an_explicit_column_mapping_resolves_ambiguous_headers(developer):
    path = developer.upload_dataset(b"foo,answer,ideal\na,b,c\n", "f.csv", input="foo", expected="Ideal")

    (row,) = developer.list_items(f"{path}/examples")
    assert row["input"] == "a"
    assert row["expected"] == "c"
    assert row["metadata"] == {"answer": "b"}


@needs_data
def test_the_openai_evals_file_runs_as_chat_messages(developer, endpoint):
    data = (DATA_DIRECTORY / "openai-evals/samples.v0.jsonl").read_bytes()
    rows = [json.loads(line) for line in data.splitlines()]
    outputs_by_input = {json.dumps(row["input"], sort_keys=True): row["ideal"] for row in rows}
    developer.post_json(f"{developer.upload_dataset(data, 'samples.jsonl')}/freeze")
    developer.connect_target(endpoint(lambda call: outputs_by_input[json.dumps(call.body["messages"], sort_keys=True)]))

    dataset_ref = developer.list_items("/v1/datasets")[0]["ref"]
    run = developer.run_suite(developer.create_suite([], dataset={"ref": dataset_ref}))

    assert run["checks"][0]["scored"] == 250
    assert run["checks"][0]["value"] == 1
