"""Detecting a request for a draft or a row that has changed since the client read it.

A position is never reused within a version, but a version number is reused after a draft is discarded.
"""

import hmac

from gatebook.common.errors import ConflictError, NotFoundError
from portal.core.db.session import db
from portal.core.db.sql import Row
from portal.core.secrets import derive_key
from portal.core.settings import get_settings
from portal.datasets.models import DatasetRow, DatasetVersion
from portal.datasets.versions import select_rows


def require_version_token(version: DatasetVersion, token: str | None) -> None:
    if token and token != version.token:
        raise ConflictError(
            "The draft that you opened was discarded or replaced. Nothing was changed. Reload the page."
        )


def compute_row_etag(version_id: int, row: Row) -> str:
    """`row` comes from `select_rows`. An HMAC, because a plain hash would confirm a guess at a redacted value."""
    message = f"{version_id}\n{row.position}\n{row.key or ''}\n{row.body}".encode()
    return hmac.digest(derive_key(get_settings().master_key, "row etag"), message, "sha256")[:10].hex()


def create_missing_row_error(version: DatasetVersion, position: int) -> NotFoundError:
    was_removed = 0 < position <= version.last_position
    return NotFoundError(f"{version.label} has no row {position}{': it was removed' if was_removed else ''}.")


def require_row(version: DatasetVersion, position: int, etag: str | None) -> None:
    """Call under the tenant lock. Without an `etag`, only the row's existence is checked."""
    row = db.session.execute(select_rows(version).where(DatasetRow.position == position)).first()
    if row is None:
        raise create_missing_row_error(version, position)
    if etag and etag != compute_row_etag(version.id, row):
        raise ConflictError(f"Someone changed row {position} after you opened it. Read it again first.")
