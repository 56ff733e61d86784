"""SQL that differs between SQLite and PostgreSQL."""

import json
import re
from collections.abc import Sequence
from itertools import batched, chain
from typing import Any

import sqlalchemy as sa
from sqlalchemy.dialects.postgresql import JSONB, JSONPATH
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql.functions import FunctionElement

from gatebook.common.text import casefold_text
from portal.core.db.base import Model
from portal.core.db.session import db

Query = sa.Select[*tuple[Any, ...]]
Row = sa.Row[*tuple[Any, ...]]
ROWS_PER_STATEMENT = 500
# Cases of one letter that `str.upper` and `str.lower` do not all map to each other.
_IRREGULAR_CASE_GROUPS = ("iI\u0130", "\u0131I", "\u03c3\u03c2\u03a3", "\u00df\u1e9e")


def insert_rows(
    connection: sa.Connection, model: type[Model], columns: Sequence[str], rows: Sequence[Sequence[Any]]
) -> None:
    """Insert plain values in bulk, skipping rows that violate a unique constraint.

    Each statement inserts many rows because the driver releases the GIL once per statement,
    and a writer thread competing with a busy event loop waits to reacquire it each time.
    """
    placeholder = "?" if connection.dialect.name == "sqlite" else "%s"
    column_list = ", ".join(f'"{column}"' for column in columns)
    row_placeholders = f"({', '.join([placeholder] * len(columns))})"
    for chunk in batched(rows, ROWS_PER_STATEMENT, strict=False):
        values = ", ".join([row_placeholders] * len(chunk))
        connection.exec_driver_sql(
            f"INSERT INTO {model.__table__.name} ({column_list}) VALUES {values} ON CONFLICT DO NOTHING",
            tuple(chain.from_iterable(chunk)),
        )


class DatabaseClock(FunctionElement[float]):
    """Unix time in seconds from the database's clock, the only clock that all machines share."""

    type = sa.Double()
    inherit_cache = True


@compiles(DatabaseClock, "sqlite")
def _compile_sqlite_clock(*_: Any, **__: Any) -> str:
    return "((julianday('now') - 2440587.5) * 86400)"


@compiles(DatabaseClock, "postgresql")
def _compile_postgresql_clock(*_: Any, **__: Any) -> str:
    return "CAST(EXTRACT(EPOCH FROM clock_timestamp()) AS double precision)"


def match_exact_substring(text: str, column: Any) -> sa.ColumnElement[bool]:
    find_position = sa.func.instr if db.engine.dialect.name == "sqlite" else sa.func.strpos
    return find_position(column, text) > 0


def match_folded_substring(text: str, column: Any) -> sa.ColumnElement[bool]:
    """Like `match_substring`, for a case-folded `column`."""
    return match_exact_substring(casefold_text(text), column)


def _list_case_variants(character: str) -> list[str]:
    variants = {character, character.lower(), character.upper(), character.title(), character.upper().lower()}
    for group in _IRREGULAR_CASE_GROUPS:
        if character in group:
            variants.update(group)
    return sorted(variant for variant in variants if len(variant) == 1)


def _build_caseless_regex(text: str) -> str:
    variants = map(_list_case_variants, text)
    return "".join(f"[{''.join(cases)}]" if len(cases) > 1 else re.escape(cases[0]) for cases in variants)


def match_substring(text: str, *columns: Any) -> sa.ColumnElement[bool]:
    """Build a condition that any of `columns` contains `text`, case-insensitively.

    The pattern lists each letter's cases, because SQLite's LIKE folds only ASCII, and ILIKE depends on the locale.
    """
    if db.engine.dialect.name != "sqlite":
        return sa.or_(*(column.regexp_match(_build_caseless_regex(text)) for column in columns))
    variants = map(_list_case_variants, text)
    first, *others = [[f"[{case}]" if case in "*?[" else case for case in cases] for cases in variants] or [[""]]
    suffix = "".join(f"[{''.join(cases)}]" if len(cases) > 1 else cases[0] for cases in others)
    # GLOB is several times slower if a character class follows `*`, so each case of the first letter has a pattern.
    return sa.or_(*(column.bool_op("GLOB")(f"*{case}{suffix}*") for column in columns for case in first))


def match_json_values(text: str, column: Any, fields: Sequence[str] = ()) -> sa.ColumnElement[bool]:
    """Like `match_substring` for the values, at any depth, in a `column` of serialized JSON. Names do not match.

    With `fields`, only those top-level fields are searched.
    """
    serialized = sa.cast(column, sa.Text)
    # PostgreSQL rejects an escaped NUL, and GLOB stops at one.
    document = sa.func.replace(serialized, r"\u0000", r"\u0020")
    paths = [f"$.{name}" for name in fields] or ["$"]
    has_value = sa.or_(*(_match_values_at_path(text, document, path) for path in paths))
    # The CASE ensures that only documents whose serialized text matches are parsed.
    is_candidate = match_substring(json.dumps(text, ensure_ascii=False)[1:-1], serialized)
    return sa.case((is_candidate, has_value), else_=sa.false())


def _match_values_at_path(text: str, document: Any, path: str) -> sa.ColumnElement[bool]:
    if db.engine.dialect.name == "sqlite":
        nodes = sa.func.json_tree(document, path).table_valued("type", "atom")
        value = sa.case((nodes.c.type.in_(("true", "false")), nodes.c.type), else_=nodes.c.atom)
        return sa.exists().select_from(nodes).where(match_substring(text, value)).correlate_except(nodes)

    # No subquery: its estimated cost would make PostgreSQL JIT-compile the query, which takes longer than the scan.
    def select_values(condition: str) -> sa.ColumnElement[str]:
        json_path = sa.cast(f"strict {path}.** ? ({condition})", JSONPATH)
        # The last argument makes a missing field an empty result instead of an error.
        values = sa.func.jsonb_path_query_array(sa.cast(document, JSONB), json_path, sa.literal_column("'{}'"), True)
        return sa.cast(values, sa.Text)

    has_string = select_values(f"@ like_regex {json.dumps(_build_caseless_regex(text), ensure_ascii=False)}") != "[]"
    if not re.fullmatch(r"[-.\d]+|[aeflrstu]+", text, re.IGNORECASE):
        return has_string
    return has_string | match_substring(text, select_values('@.type() == "number" || @.type() == "boolean"'))


def set_idle_transaction_timeout(connection: sa.Connection, timeout_seconds: int) -> None:
    """Have PostgreSQL abort this transaction after `timeout_seconds` idle, so that a hung client releases its locks."""
    if connection.dialect.name == "postgresql":
        connection.exec_driver_sql(f"SET LOCAL idle_in_transaction_session_timeout = '{timeout_seconds}s'")
