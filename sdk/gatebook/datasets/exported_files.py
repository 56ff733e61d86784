"""Gatebook's own exports: the CSV cell encoding that makes them lossless, and reading them again."""

import json
from collections.abc import Mapping
from typing import Any

from gatebook.common.strict_json import Json, parse_json
from gatebook.datasets.tables import Table, create_file_error
from gatebook.datasets.writers import is_formula

# Names the cells of its row that hold JSON. Its presence also marks leading apostrophes as formula guards.
JSON_COLUMNS = "json_columns"
_RUN_COLUMNS = frozenset({"position", "repeat", "input", "expected", "output", "error", "metadata"})


def _has_formula_guard(text: str) -> bool:
    return text.startswith("'") and is_formula(text[1:])


def _needs_json(value: Any) -> bool:
    if isinstance(value, str):
        return "\r" in value or "\x00" in value or _has_formula_guard(value)
    return value is not None


def is_plain_text(value: Any) -> bool:
    """Return whether `value` is read back unchanged from a CSV file that lacks `JSON_COLUMNS`."""
    if _needs_json(value):
        return False
    return value is None or not (is_formula(value) or value[:1].isspace() or value.startswith(("[", "{", "(")))


def encode_cells(values: Mapping[str, Any]) -> Json:
    """Return the CSV cells for `values`, and a `JSON_COLUMNS` cell."""
    # Numbers stay numbers, which `iter_csv_chunks` does not guard.
    json_cells = {
        name: value if type(value) in (int, float) else json.dumps(value, ensure_ascii=False)
        for name, value in values.items()
        if _needs_json(value)
    }
    return {**values, **json_cells, JSON_COLUMNS: " ".join(json_cells)}


def decode_cells(table: Table) -> None:
    """Reverse `encode_cells` and the formula guards in place, if `table` is a CSV export."""
    if table.is_typed or JSON_COLUMNS not in table.columns:
        return
    table.columns.remove(JSON_COLUMNS)
    table.is_typed = True
    for row_number, record in table.records:
        json_names = record.pop(JSON_COLUMNS, "").split()
        for name, text in record.items():
            try:
                # A spreadsheet saves booleans in upper case.
                if name in json_names:
                    record[name] = parse_json(text.lower() if text in ("TRUE", "FALSE") else text)
                elif _has_formula_guard(text):
                    record[name] = text[1:]
            except ValueError:
                raise create_file_error(
                    f"Row {row_number}, column {name} is not JSON. Correct it, or remove {name} from {JSON_COLUMNS}."
                ) from None


def is_run_export(table: Table) -> bool:
    return _RUN_COLUMNS.issubset(table.columns)


def flatten_answers(table: Table) -> None:
    """Rename a run export's columns in place for reading as outputs, where `context` is what the target retrieved."""
    for _, record in table.records:
        if (example_context := record.pop("context", None)) is not None:
            record["example_context"] = example_context
        if isinstance(record.get("answer"), dict):
            record.update(record.pop("answer"))
    table.columns = list({"output": None} | {name: None for _, record in table.records for name in record})
