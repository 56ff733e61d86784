"""Streaming CSV and JSON Lines writers."""

import csv
import io
import json
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from gatebook.common.text import as_text, sanitize_text


def is_formula(text: str) -> bool:
    """Return whether a spreadsheet may evaluate a cell with `text`."""
    return text.lstrip().startswith(("=", "+", "-", "@")) or text.startswith(("\t", "\r"))


def _escape_cell(value: Any) -> Any:
    if value is None or isinstance(value, int | float):
        return value
    text = sanitize_text(as_text(value))
    # A leading apostrophe forces text.
    return f"'{text}" if is_formula(text) else text


def iter_csv_chunks(header: Sequence[str], rows: Iterable[Sequence[Any]]) -> Iterator[str]:
    # Excel decodes the file as UTF-8 only if it starts with a byte-order mark.
    buffer = io.StringIO()
    buffer.write("\ufeff")
    writer = csv.writer(buffer)
    writer.writerow(map(_escape_cell, header))
    for row in rows:
        writer.writerow(map(_escape_cell, row))
        if buffer.tell() > 65_536:
            yield buffer.getvalue()
            buffer.seek(0)
            buffer.truncate()
    yield buffer.getvalue()


def iter_json_lines(rows: Iterable[Any]) -> Iterator[str]:
    return (json.dumps(row) + "\n" for row in rows)
