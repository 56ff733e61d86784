"""File uploads in forms, with a preview in which the user can choose the file's layout and column mapping."""

from dataclasses import dataclass, field
from typing import Any

from flask import request

from gatebook.common.errors import GatebookError
from gatebook.common.schema import parse_input
from gatebook.common.text import truncate_text
from gatebook.datasets.cell_values import parse_cell
from gatebook.datasets.column_mapping import ColumnMapping, is_ambiguous
from gatebook.datasets.tables import DELIMITERS, FileOptions, Layout, Table, Upload
from portal.web.support.responses import get_source_id

_PREVIEW_ROWS = 5
# The ids of the preview's controls. A change to one invalidates the values of those after it.
_CONTROL_ORDER = ("file", "sheet", "delimiter", "header_row")


@dataclass
class Preview:
    options: FileOptions = field(default_factory=FileOptions)
    layout: Layout = field(default_factory=Layout)
    columns: list[str] = field(default_factory=list)
    # Maps each field to its column in the file, to "" if it has none, and to None if the user must choose.
    selected_columns: dict[str, str | None] = field(default_factory=dict)
    has_expected_lists: bool = False
    # The first rows, by field.
    rows: list[dict[str, Any]] = field(default_factory=list)
    row_count: int = 0
    error: str | None = None

    @property
    def delimiter_names(self) -> dict[str, str]:
        return {delimiter: name for name, delimiter in DELIMITERS.items()}

    @property
    def delimiter_choices(self) -> list[tuple[str, str]]:
        return [(name, name.capitalize()) for name in DELIMITERS]

    @property
    def sheet_choices(self) -> list[tuple[str, str]]:
        return [(name, name) for name in self.layout.sheet_names]

    @property
    def header_choices(self) -> list[tuple[int, str]]:
        rows = [(number, ", ".join(filter(None, row))) for number, row in enumerate(self.layout.first_rows, 1)]
        return [
            (0, "No header"),
            *((number, truncate_text(f"Row {number}: {text}", 50)) for number, text in rows if text),
        ]


def get_posted_upload() -> Upload | None:
    file = request.files.get("file")
    if not file:
        return None
    file.seek(0)
    source_id = get_source_id()
    valid_names = (
        _CONTROL_ORDER[: _CONTROL_ORDER.index(source_id) + 1]
        if source_id in _CONTROL_ORDER
        else FileOptions.model_fields
    )
    options: dict[str, Any] = {name: value for name in valid_names if (value := request.form.get(name))}
    if "columns" in valid_names:
        options["columns"] = {
            name.removeprefix("column."): column for name, column in request.form.items() if name.startswith("column.")
        }
    return Upload(file.filename or "", file.read(), parse_input(FileOptions, options, "file"))


def build_preview(column_mapping: ColumnMapping[Any]) -> Preview | None:
    preview = Preview()
    try:
        if (upload := get_posted_upload()) is None:
            return None
        preview.options = upload.options
        table = column_mapping.read_table(upload, preview.layout)
        preview.columns, preview.row_count = table.columns, len(table.records)
        candidates = column_mapping.find_candidate_columns(table, upload.options.columns)
        preview.selected_columns = {
            name: None if is_ambiguous(columns) else next(iter(columns), "") for name, columns in candidates.items()
        }
        preview.has_expected_lists = _has_list_cells(table, preview.selected_columns.get("expected"))
        preview.rows = [
            {name: record.get(column) for name, column in preview.selected_columns.items() if column}
            for _, record in table.records[:_PREVIEW_ROWS]
        ]
        rows = column_mapping.validate_rows(table, upload.options)[:_PREVIEW_ROWS]
        shown_fields = [
            name
            for name, column in preview.selected_columns.items()
            if column or (name == "expected" and any(row.expected is not None for row in rows))
        ]
        preview.rows = [{name: getattr(row, name) for name in shown_fields} for row in rows]
    except GatebookError as error:
        preview.error = error.get_field_messages()[0][1]
    return preview


def _has_list_cells(table: Table, column: str | None) -> bool:
    if table.is_typed or not column:
        return False
    return any(isinstance(parse_cell("expected", record.get(column, "")), list) for _, record in table.records)
