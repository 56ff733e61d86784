"""The sheet, delimiter and header row of a file: the default rules, and the options that override them."""

import io
import json

import pytest
from bs4 import BeautifulSoup

from tests.support.files import get_import_error, import_examples, make_workbook

pytestmark = pytest.mark.sqlite_only
CASES = [["input", "expected"], ["a", "b"]]
EXAMPLES = [{"input": "a", "expected": "b"}]


@pytest.mark.parametrize(
    "other_rows", [[["Read me"]], [["Date", "User", "Change"], ["May", "Ann", "New"]], [["Frage"], ["c"]]]
)
def test_several_sheets_are_refused_by_name_until_one_is_chosen(developer, other_rows):
    content = make_workbook(Other=other_rows, Cases=CASES)

    assert "Other and Cases" in get_import_error(developer, content, "a.xlsx")
    assert import_examples(developer, content, "a.xlsx", sheet="Cases") == EXAMPLES


def test_several_lists_in_json_are_refused_by_name_until_one_is_chosen(developer):
    content = json.dumps({"log": [{"user": "Ann"}], "data": {"cases": EXAMPLES}})

    assert "log and data.cases" in get_import_error(developer, content, "a.json")
    assert import_examples(developer, content, "a.json", sheet="data.cases") == EXAMPLES


def test_a_single_json_row_is_not_a_wrapper(developer):
    content = json.dumps({"input": "a", "documents": [{"text": "b"}]})

    assert import_examples(developer, content, "a.jsonl") == [{"input": "a", "context": [{"text": "b"}]}]


@pytest.mark.parametrize("row", [{"input": {"items": [{"text": "a"}]}}, {"input": "a", "metadata": {"b": [{"id": 1}]}}])
def test_a_list_inside_a_field_is_not_the_list_of_rows(developer, row):
    assert import_examples(developer, json.dumps(row), "a.jsonl") == [row]


@pytest.mark.parametrize("answer", ["Rot, Grün, Blau", "Rot, text, Blau", "a|b|c"])
def test_the_delimiter_is_the_one_in_the_header(developer, answer):
    content = f"Frage;Antwort\nFarben?;{answer}\nMehr?;{answer}\n"

    assert "Frage and Antwort" in get_import_error(developer, content)
    examples = import_examples(developer, content, columns={"input": "Frage", "expected": "Antwort"})
    assert examples[0] == {"input": "Farben?", "expected": answer}


def test_two_possible_delimiters_are_refused_until_one_is_chosen(developer):
    content = "a,b;c\nd,e;f\n"

    assert "comma or semicolon" in get_import_error(developer, content, header_row=0)
    assert import_examples(developer, content, header_row=0, delimiter=";")[0] == {"input": "a,b", "expected": "c"}


@pytest.mark.parametrize(
    "content",
    [
        "utterance,intent\nhi,greeting\nwhy?,question\nbye,farewell\nno,denial\n",
        "utterance,intent\nhi,greeting\n\nwhy?,question\nbye,farewell\nno,denial\n",
        "utterance,intent\nhi,greeting\nanswer,question\nbye,farewell\nno,denial\n",
        ",utterance,intent\n0,hi,greeting\n1,why?,question\n2,bye,farewell\n3,no,denial\n",
        "utterance\nhi\nquestion\nbye\nno\n",
    ],
)
def test_a_row_of_data_never_becomes_the_header(developer, content):
    assert "No column looks like input" in get_import_error(developer, content)
    assert len(import_examples(developer, content, columns={"input": "utterance"})) == 4


@pytest.mark.parametrize("filename", ["a.tsv", "a.txt"])
def test_a_file_without_a_header_imports_with_header_row_0(developer, filename):
    content = "Hello, you\tHi, there\nOne, two\tThree, four\n"

    assert "No header was found" in get_import_error(developer, content, filename)
    assert import_examples(developer, content, filename, header_row=0) == [
        {"input": "Hello, you", "expected": "Hi, there"},
        {"input": "One, two", "expected": "Three, four"},
    ]


def test_header_row_skips_the_rows_above_it_and_the_response_names_them(developer):
    dataset = developer.post_json("/v1/datasets", {"ref": "a"})
    form = {"file": (io.BytesIO(b"From,Ann\nTo,Bob\ninput,expected\na,b\n"), "a.csv"), "header_row": "3"}

    response = developer.send_request("POST", f"/v1/datasets/{dataset['id']}/versions", data=form)

    assert response.json["example_count"] == 1
    assert response.headers["Gatebook-Skipped-Rows"] == "1, 2"


@pytest.mark.parametrize(
    ("content", "options", "expected_message"),
    [
        ("input,expected\na,b\ninput,expected\nc,d\n", {}, "Row 3 repeats the header"),
        (",input\n0,a\nnote,\n", {}, "Row 3, column input"),
        ("input\na\n", {"header_row": 9}, "header_row is 9"),
        ("input\na\n", {"header_row": -1}, "header_row"),
        ("input\na\n", {"delimiter": "ab"}, "delimiter"),
        ("input\na\n", {"sheet": "Cases"}, "sheet does not apply"),
        ("1,a,b\n2,c,d\n", {"header_row": 0}, "column_1, column_2 and column_3"),
        (make_workbook(Cases=CASES), {"sheet": "Absent"}, "no rows in a sheet named Absent"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_invalid_layout_is_refused(developer, content, options, expected_message):
    assert expected_message in get_import_error(developer, content, **options)


def test_push_sends_the_options_of_a_dataset_entry(developer, install, tmp_path):
    (tmp_path / "a.xlsx").write_bytes(make_workbook(Notes=[["x"]], Cases=[["b", "a"]]))
    entry = "{ref: p, file: a.xlsx, sheet: Cases, header_row: 0, columns: {input: column_2, expected: column_1}}"
    (tmp_path / "suite.yaml").write_text(f"{{name: p, target: t, checks: [], datasets: [{entry}]}}")
    key = developer.create_key_client().key["key"]

    assert install.run_command("push", tmp_path, GATEBOOK_URL=install.url, GATEBOOK_API_KEY=key).status == 0
    (dataset,) = developer.list_items("/v1/datasets")
    assert dataset["versions"][0]["digest"] == developer.create_dataset(EXAMPLES)["frozen"]["digest"]


@pytest.mark.parametrize("path", ["/datasets/new", "/quality/suites/new"])
def test_the_preview_offers_the_sheets_of_a_refused_workbook(developer, path):
    form = {"redraw": "1", "file": (io.BytesIO(make_workbook(Notes=[["x"]], Cases=CASES)), "a.xlsx")}

    page = BeautifulSoup(developer.send_request("POST", path, data=form).text, "html.parser")

    assert [option["value"] for option in page.select("[name=sheet] option")] == ["", "Notes", "Cases"]


def test_recorded_outputs_take_the_same_options(developer):
    target = developer.record_outputs({"other": "x"})
    form = {"file": (io.BytesIO(make_workbook(Notes=[["x"]], Outputs=[["a", "b"]])), "a.xlsx")}

    developer.post_json(
        f"/v1/targets/{target['id']}/outputs", status=200, data=form | {"sheet": "Outputs", "header_row": "0"}
    )

    assert developer.list_results(developer.run_suite(developer.create_suite(EXAMPLES)))[0]["output"] == "b"


@pytest.mark.parametrize("is_frozen", [False, True])
def test_an_import_replaces_the_rows_of_the_latest_version(developer, is_frozen):
    path = developer.upload_dataset(b"input\nold\n", "a.csv")
    if is_frozen:
        developer.post_json(f"{path}/freeze")
    form = {"how": "only", "file": (io.BytesIO(b"input\nnew\n"), "b.csv")}

    developer.get_html(path.removeprefix("/v1").replace("versions/1", "import"), 303, form)

    draft_path = path.replace("versions/1", f"versions/{1 + is_frozen}")
    assert [row["input"] for row in developer.list_items(f"{draft_path}/examples")] == ["new"]
