"""The highest position that each dataset version has assigned, so that none is reused"""

import unicodedata

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def refill_suite_search_keys():
    """A suite's search key now has its whole target, not only the ref."""
    connection, parameters = op.get_bind(), []
    query = sa.text("SELECT id, name, target_type, target_ref, target_version FROM suites")
    for suite_id, name, target_type, ref, version in connection.execute(query).all():
        suffix = "@" + version.encode()[:200].decode(errors="ignore") if version else ""
        search_key = unicodedata.normalize("NFC", f"{name}\n{target_type}:{ref}{suffix}".casefold())
        parameters.append({"id": suite_id, "search_key": search_key})
    if parameters:
        connection.execute(sa.text("UPDATE suites SET search_key = :search_key WHERE id = :id"), parameters)


def upgrade():
    refill_suite_search_keys()
    op.add_column("dataset_versions", sa.Column("last_position", sa.Integer(), nullable=False, server_default="0"))
    op.execute(
        "UPDATE dataset_versions SET last_position = "
        "(SELECT coalesce(max(position), 0) FROM dataset_rows WHERE version_id = dataset_versions.id)"
    )
