"""The parts of a release record. The portal renders them as HTML, and `gatebook verify` as text."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal

from gatebook.common.strict_json import Json


@dataclass(frozen=True)
class Value:
    text: str
    # Selects the badge's tone and icon.
    status: str | None = None
    is_code: bool = False
    # The type and ID of the object that `text` links to.
    link: tuple[Literal["run", "report", "approval"], str] | None = None


@dataclass(frozen=True)
class Table:
    title: str
    headings: tuple[str, ...]
    rows: list[list[Value]]


@dataclass(frozen=True)
class Section:
    title: str
    facts: dict[str, Value]
    tables: list[Table] = field(default_factory=list)
    subsections: list[Section] = field(default_factory=list)

    def iter_lines(self, depth: int = 0) -> Iterator[str]:
        indent = "  " * depth
        yield f"{indent}{self.title}"
        yield from (f"{indent}  {label}: {value.text}" for label, value in self.facts.items())
        for table in self.tables:
            yield f"{indent}  {table.title}"
            for first_cell, *cells in table.rows:
                pairs = zip(table.headings[1:], cells, strict=True)
                details = "; ".join(f"{heading.lower()}: {cell.text}" for heading, cell in pairs if cell.text)
                yield f"{indent}    {first_cell.text} | {details}"
        for subsection in self.subsections:
            yield from subsection.iter_lines(depth + 1)


@dataclass(frozen=True)
class ReleaseRecord:
    target: str
    outcome: str
    status: str
    summary: str
    sections: list[Section]

    def iter_lines(self) -> Iterator[str]:
        yield f"{self.outcome}: {self.target}"
        yield self.summary
        for section in self.sections:
            yield from section.iter_lines()


def create_facts(facts: dict[str, Value | str | None]) -> dict[str, Value]:
    """Drop the entries of `facts` that are None or empty."""
    return {label: Value(value) if isinstance(value, str) else value for label, value in facts.items() if value}


def create_code_value(text: str | None) -> Value | None:
    return Value(text, is_code=True) if text else None


def create_status_value(status: str) -> Value:
    return Value({"pass": "Passed", "fail": "Failed"}.get(status, status.replace("_", " ").capitalize()), status)


def format_timestamp(timestamp: str) -> str:
    """`timestamp` is ISO 8601 in UTC."""
    return f"{timestamp[:19].replace('T', ' ')} UTC"


def format_user_action(user: Json, timestamp: str) -> str:
    return f"by {user['name']} at {format_timestamp(timestamp)}"
