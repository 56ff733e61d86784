"""The declarative base, with its column types and index helpers."""

import secrets
from datetime import UTC, datetime
from enum import StrEnum
from functools import partial
from typing import Any, ClassVar

import sqlalchemy as sa
from sqlalchemy.orm import DeclarativeBase

from gatebook.common.strict_json import Json
from portal.core.actor import UserReference

# Byte order, so that SQLite and PostgreSQL sort names identically.
SortedText = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")
# For tables whose rows are deleted. SQLite would otherwise reuse the id, possibly for another tenant's row.
NEVER_REUSE_IDS = {"sqlite_autoincrement": True}


def generate_id() -> str:
    return secrets.token_hex(10)


class UtcTime(sa.TypeDecorator[datetime]):
    impl = sa.DateTime
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: sa.Dialect) -> datetime | None:
        return value and value.astimezone(UTC).replace(tzinfo=None)

    def process_result_value(self, value: datetime | None, dialect: sa.Dialect) -> datetime | None:
        return value and value.replace(tzinfo=UTC)


class EnumText[E: StrEnum](sa.TypeDecorator[E]):
    """A text column that loads as a member of `enum_class`. Unlike `sa.Enum`, a new member needs no migration."""

    impl = sa.Text
    cache_ok = True

    def __init__(self, enum_class: type[E]) -> None:
        super().__init__()
        self.enum_class = enum_class

    def process_result_value(self, value: str | None, dialect: sa.Dialect) -> E | None:
        return None if value is None else self.enum_class(value)


class Model(DeclarativeBase):
    __table__: ClassVar[sa.Table]
    metadata = sa.MetaData(
        naming_convention={
            "ix": "ix_%(table_name)s_%(column_0_N_name)s",
            "uq": "uq_%(table_name)s_%(column_0_N_name)s",
            "fk": "fk_%(table_name)s_%(column_0_name)s",
            "pk": "pk_%(table_name)s",
        }
    )
    type_annotation_map: ClassVar[dict[Any, Any]] = {
        str: sa.Text,
        float: sa.Double,
        datetime: UtcTime,
        **dict.fromkeys((Json, list[Json], list[str], UserReference, list[UserReference]), sa.JSON(none_as_null=True)),
    }


def create_partial_index(name: str, condition: str, *columns: str, unique: bool = False) -> sa.Index:
    where = sa.text(condition)
    return sa.Index(name, *columns, unique=unique, sqlite_where=where, postgresql_where=where)


create_partial_unique_index = partial(create_partial_index, unique=True)
