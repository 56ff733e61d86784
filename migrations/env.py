"""Alembic's entry point. It does not configure logging, and it ignores the DBOS tables in the same database."""

from alembic import context

from portal.core.db.base import EnumText, UtcTime
from portal.core.db.session import db


def is_application_object(name, kind, _parent_names):
    return kind != "table" or name in db.metadata.tables


def render_column_type(kind, item, _context):
    if isinstance(item, EnumText):
        return "sa.Text()"
    return "sa.DateTime()" if isinstance(item, UtcTime) else False


with db.engine.connect() as connection:
    if connection.dialect.name == "sqlite":
        # The driver would run DDL outside a transaction, and a crash would leave a partial schema.
        connection.exec_driver_sql("BEGIN IMMEDIATE")
    context.configure(
        connection,
        target_metadata=db.metadata,
        include_name=is_application_object,
        render_item=render_column_type,
        render_as_batch=False,
    )
    with context.begin_transaction():
        context.run_migrations()
    connection.commit()
