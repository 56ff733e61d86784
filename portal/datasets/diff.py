"""Comparing the rows of two dataset versions. Whatever changes a version's digest is a difference."""

from collections import Counter
from dataclasses import dataclass

import sqlalchemy as sa

from gatebook.common.text import format_count
from portal.core.db.session import db
from portal.datasets.models import DatasetRow, DatasetVersion

# A row's example id and key.
type _RowContent = tuple[int, str | None]


@dataclass(frozen=True)
class RowChanges:
    added_positions: list[int]
    removed_positions: list[int]
    # The versions have the same rows in a different order.
    is_reordered: bool


def compare_rows(before: DatasetVersion, after: DatasetVersion) -> RowChanges:
    old_rows, new_rows = _load_row_contents(before), _load_row_contents(after)
    added, removed = _list_unmatched_positions(new_rows, old_rows), _list_unmatched_positions(old_rows, new_rows)
    return RowChanges(added, removed, not (added or removed) and list(old_rows.values()) != list(new_rows.values()))


def describe_row_changes(before: DatasetVersion, after: DatasetVersion) -> str:
    changes = compare_rows(before, after)
    counts = f"{len(changes.added_positions):,} added, {len(changes.removed_positions):,} removed"
    sizes = f"from {format_count(before.example_count, 'row')} to {after.example_count:,}"
    return f"{sizes}: {'reordered' if changes.is_reordered else counts}"


def _load_row_contents(version: DatasetVersion) -> dict[int, _RowContent]:
    query = sa.select(DatasetRow.position, DatasetRow.example_id, DatasetRow.key).filter_by(version_id=version.id)
    rows = db.session.connection().execute(query.order_by(DatasetRow.position)).all()
    return {position: (example_id, key) for position, example_id, key in rows}


def _list_unmatched_positions(rows: dict[int, _RowContent], other_rows: dict[int, _RowContent]) -> list[int]:
    """Each of `other_rows` matches one row at most, so an extra copy of a row is unmatched."""
    remaining_counts, positions = Counter(other_rows.values()), []
    for position, content in rows.items():
        if remaining_counts.get(content):
            remaining_counts[content] -= 1
        else:
            positions.append(position)
    return positions
