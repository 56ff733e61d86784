"""The database session, SQLite connection setup, and transactions."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager

from flask_sqlalchemy import SQLAlchemy

from portal.core.db.base import Model

db = SQLAlchemy(metadata=Model.metadata, session_options={"expire_on_commit": False})


def prepare_sqlite(connection: sqlite3.Connection, _record: object) -> None:
    # The driver then opens a transaction only before the first write, and acquires the write lock with it.
    connection.isolation_level = "IMMEDIATE"
    for pragma in (
        "busy_timeout=30000",
        "journal_mode=WAL",
        "synchronous=NORMAL",
        "foreign_keys=ON",
        "secure_delete=FAST",
    ):
        connection.execute(f"PRAGMA {pragma}")


@contextmanager
def begin_transaction() -> Iterator[None]:
    """Commit when the block succeeds, and roll back when it raises."""
    try:
        yield
        db.session.commit()
    except BaseException:
        db.session.rollback()
        raise
