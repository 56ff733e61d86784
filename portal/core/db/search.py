"""Search conditions for what a list displays but does not store as text."""

from collections.abc import Mapping

import sqlalchemy as sa

from gatebook.common.text import casefold_text


def normalize_search_text(text: str) -> str:
    """Remove what copying from a table cell adds: surrounding whitespace, and the ellipsis of truncated text."""
    return text.strip().removesuffix("…").strip() or text


def match_labels(text: str, conditions_by_label: Mapping[str, sa.ColumnElement[bool]]) -> list[sa.ColumnElement[bool]]:
    """Return the conditions whose label equals `text`, case-insensitively.

    Many rows share a label, so a substring of one would match most of the list.
    """
    return [
        condition for label, condition in conditions_by_label.items() if casefold_text(label) == casefold_text(text)
    ]
