"""The values that are read from a file's columns, cells and documents."""

import datetime
import gzip
import io
import json
import sys

import pyarrow
import pyarrow.parquet
import pytest

from gatebook.datasets.tables import FileOptions, Upload
from gatebook.engine.recorded_outputs import OUTPUT_FILE
from tests.support.factories import make_check
from tests.support.files import get_import_error, import_examples, make_workbook

pytestmark = pytest.mark.sqlite_only
USER_TURN = {"role": "user", "content": "Capital of France?"}
ROWS = [{"input": "a", "expected": ["b", "c"]}, {"input": "d", "expected": "no"}]
JSON_LINES = "".join(json.dumps(row) + "\n" for row in ROWS)


@pytest.mark.parametrize("column", ["ground_truths", "reference_answer", "Correct answer", "groundTruth", "golden"])
def test_an_answer_beside_a_reference_is_ambiguous(developer, column):
    content = f"question,answer,contexts,{column}\nq,a,c,g\n"

    assert f"answer or {column} could be expected" in get_import_error(developer, content)


def test_retrieval_context_is_a_context(developer):
    assert import_examples(developer, "input,retrieval_context\na,b\n") == [{"input": "a", "context": "b"}]


def test_one_column_can_fill_two_fields(developer):
    examples = import_examples(developer, "text,id\na,1\n", columns={"input": "text", "context": "text"})

    assert examples == [{"key": "1", "input": "a", "context": "a"}]


@pytest.mark.parametrize("content", ["Paris", [{"type": "text", "text": "Paris"}]])
def test_a_final_assistant_turn_becomes_expected(developer, content):
    row = {"messages": [USER_TURN, {"role": "assistant", "content": content}]}

    assert import_examples(developer, json.dumps(row), "a.jsonl") == [{"input": [USER_TURN], "expected": "Paris"}]


def test_a_final_assistant_turn_stays_when_the_row_has_an_expected_value(developer):
    messages = [USER_TURN, {"role": "assistant", "content": "It is"}]
    content = json.dumps({"messages": messages, "ideal": "Paris"})

    assert import_examples(developer, content, "a.jsonl") == [{"input": messages, "expected": "Paris"}]


def test_a_final_assistant_turn_without_text_is_refused(developer):
    content = json.dumps({"messages": [USER_TURN, {"role": "assistant", "tool_calls": [{"id": "1"}]}]})

    assert "Row 1, column messages" in get_import_error(developer, content, "a.jsonl")


@pytest.mark.parametrize("cell", ["['alpha', 'beta']", "['alpha' 'beta']", ' ["alpha", "beta"]', "('alpha', 'beta')"])
@pytest.mark.parametrize("field", ["forbidden", "context"])
def test_a_list_cell_is_a_list(developer, field, cell):
    assert import_examples(developer, f"input\t{field}\na\t{cell}\n")[0][field] == ["alpha", "beta"]


@pytest.mark.parametrize("cell", ['["NYC", "New York"]', "['NYC', 'New York']"])
def test_a_list_in_expected_needs_a_choice(developer, cell):
    content = f"input\texpected\na\t{cell}\n"

    assert "Row 2, column expected" in get_import_error(developer, content)
    assert import_examples(developer, content, expected_lists="any_of")[0]["expected"] == ["NYC", "New York"]
    assert import_examples(developer, content, expected_lists="text")[0]["expected"] == cell


def test_workbook_numbers_are_read_as_shown(developer):
    cells = {
        "02134": (2134, "00000"),
        "15%": (0.15, "0%"),
        "12.5%": (0.125, "0.0%"),
        "2.50": (2.5, "0.00"),
        "$1,234.50": (1234.5, '"$"#,##0.00'),
        "(3)": (-3, "0_);[Red]\\(0\\)"),
        "-7 kg": (-7, '0" kg"'),
        "9.90 €": (9.9, "#,##0.00\\ [$€-407]"),
        "42": (42, "@"),
        "2026-03-04": (datetime.date(2026, 3, 4), "dd/mm/yyyy"),
    }
    content = make_workbook(Cases=[["input"], *([cell] for cell in cells.values())])

    assert [example["input"] for example in import_examples(developer, content, "a.xlsx")] == list(cells)


@pytest.mark.parametrize("cell", [(0.5, "# ?/?"), (123456789, "000-00-0000"), "#N/A"])
def test_a_workbook_cell_that_cannot_be_read_as_shown_is_refused(developer, cell):
    content = make_workbook(Cases=[["input", "expected"], ["a", cell]])

    assert "Row 2, column B" in get_import_error(developer, content, "a.xlsx")


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("pa\u200bss w\u200bord", "utf-8"),
        ("soft\xadhy\xadphen", "utf-8"),
        ("Ã©", "utf-8"),
        *((text, "cp1252") for text in ("é", "não", "Größe", "“5 €” – ½", "¿Qué año?", "Þórður", "25°C ± 2 µm")),
    ],
)
def test_a_short_file_is_decoded_as_written(developer, text, encoding):
    assert import_examples(developer, f"input,expected\n{text},b\n".encode(encoding))[0]["input"] == text


def make_parquet(rows):
    buffer = io.BytesIO()
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(rows), buffer)
    return buffer.getvalue()


def test_gzip_and_yaml_give_the_same_examples(developer):
    yaml_text = "- input: a\n  expected: [b, c]\n- {input: d, expected: no}\n"

    assert import_examples(developer, gzip.compress(JSON_LINES.encode()), "a.jsonl.gz") == ROWS
    assert import_examples(developer, yaml_text, "a.yaml") == ROWS


@pytest.mark.parametrize("text", ["007", "1.10", "12:30", "2026-01-02", "off"])
def test_yaml_keeps_a_scalar_that_json_would_quote(developer, text):
    assert import_examples(developer, f"- input: a\n  expected: {text}\n", "a.yml")[0]["expected"] == text


def test_parquet_keeps_its_types(developer):
    content = make_parquet([ROWS[0] | {"day": datetime.date(2026, 1, 2), "score": float("nan")}])

    assert import_examples(developer, content, "a.parquet") == [ROWS[0] | {"metadata": {"day": "2026-01-02"}}]


def test_parquet_without_pyarrow_names_the_extra(developer, monkeypatch):
    content = make_parquet(ROWS[:1])
    monkeypatch.setitem(sys.modules, "pyarrow", None)

    assert "gatebook[parquet]" in get_import_error(developer, content, "a.parquet")


SQUAD = {"version": "2", "data": [{"title": "t", "paragraphs": [{"context": "c", "qas": [{"question": "q"}]}]}]}
ALIAS_BOMB = "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40))
INVALID_FILES = {
    "squad.json": (lambda: json.dumps(SQUAD), 422, "nested"),
    "squad.jsonl": (lambda: json.dumps({"question": "q", "answers": {"text": ["a"]}}), 422, "nested"),
    "bomb.csv.gz": (lambda: gzip.compress(bytes(64 * 2**20 + 1), 1), 413, "64 MB"),
    "truncated.jsonl.gz": (lambda: gzip.compress(JSON_LINES.encode())[:-9], 422, "gzip"),
    "truncated.parquet": (lambda: make_parquet(ROWS[:1])[:-9], 422, "Parquet"),
    "aliases.yaml": (lambda: ALIAS_BOMB, 413, "1,000,000"),
    "deep.yaml": (lambda: "[" * 500, 413, "64 levels"),
    "missing dash.yaml": (lambda: "- input: a\n  input: b\n", 422, "line 2"),
}


@pytest.mark.parametrize("filename", INVALID_FILES)
def test_an_unreadable_document_is_refused_with_its_cause(developer, filename):
    make_content, status, expected_message = INVALID_FILES[filename]

    assert expected_message in get_import_error(developer, make_content(), filename, status)


EXPORTED_EXAMPLES = [
    {"input": "=1+1", "expected": "-18", "metadata": {"Tone": False, "input": "x"}},
    {"input": "'=quoted", "expected": False, "context": ["a", "b"], "split": "validation"},
    {"input": "two\r\nlines", "expected": ["NYC", 1], "forbidden": "['text']"},
    {"input": {"city": "Oslo"}, "expected": -18, "context": " @here"},
    {"input": '["text"]', "expected": '["text"]'},
    {"input": [USER_TURN, {"role": "assistant", "content": "It is"}]},
]


@pytest.mark.parametrize("file_format", ["csv", "jsonl"])
def test_a_dataset_export_imports_as_the_same_examples(developer, file_format):
    examples = [*EXPORTED_EXAMPLES, {"key": "-1", "input": "a\x00", "scenario": {"goal": "b"}}]
    path = f"/v1/datasets/{developer.create_dataset(examples)['id']}/versions/1/export?format={file_format}"

    assert import_examples(developer, developer.send_request("GET", path).data, f"a.{file_format}") == examples


@pytest.mark.parametrize("file_format", ["csv", "jsonl"])
def test_a_run_export_imports_as_the_same_examples(developer, file_format):
    examples = [
        {"input": "=1+1", "expected": "-18", "context": ["a", "b"], "metadata": {"error": False}},
        {"input": "two", "expected": ["2", 2], "forbidden": "3"},
    ]
    developer.record_outputs({"=1+1": "-18", "two": "2"})
    run = developer.run_suite(developer.create_suite(examples))
    content = developer.send_request("GET", f"/v1/evaluations/runs/{run['id']}/export?format={file_format}").data

    assert import_examples(developer, content, f"a.{file_format}") == examples


@pytest.mark.parametrize("file_format", ["csv", "jsonl"])
def test_a_redacted_run_export_is_refused(developer, file_format):
    developer.record_outputs({"a": "secret"})
    dataset = developer.create_dataset([{"input": "a", "expected": "secret", "forbidden": "secret", "split": "test"}])
    run = developer.run_suite(developer.create_frozen_version([make_check(dataset, split="holdout")]))
    path = f"/v1/evaluations/runs/{run['id']}/export?format={file_format}"

    content = developer.create_key_client().send_request("GET", path).data

    assert b"secret" not in content
    assert "original file" in get_import_error(developer, content, f"a.{file_format}")


def test_a_run_export_read_as_outputs_keeps_both_contexts():
    result = dict.fromkeys(("position", "repeat", "expected", "error", "metadata"))
    result |= {"input": "a", "output": "b", "context": "given", "answer": {"context": "retrieved"}}

    (output,) = OUTPUT_FILE.read_upload(Upload("run.jsonl", json.dumps(result).encode(), FileOptions()))

    assert output.example_context == "given"
    assert output.context == "retrieved"


def test_an_apostrophe_stays_in_a_file_that_is_not_an_export(developer):
    assert import_examples(developer, "input\n'-' is a dash\n") == [{"input": "'-' is a dash"}]
