"""An event's details as text. A value is shown in full or omitted, since a truncated one can mean its opposite."""

from typing import Any

from gatebook.common.strict_json import Json
from gatebook.common.text import as_text, format_count, sanitize_text

_MAX_SUMMARY_VALUE_LENGTH = 200


def format_details(details: Json) -> dict[str, str]:
    """Every field of `details` that has a value, with one line for each entry of `changes`."""
    return {
        name: sanitize_text("\n".join(map(_format_change, value)) if _is_change_list(name, value) else as_text(value))
        for name, value in details.items()
        if value not in (None, "")
    }


def summarize_details(details: Json) -> dict[str, str]:
    """Like `format_details`, without digests and IDs, and with the size in place of each long value."""
    summary = {}
    for name, text in format_details(details).items():
        if len(text) > _MAX_SUMMARY_VALUE_LENGTH:
            value = details[name]
            size = format_count(len(value), "item") if isinstance(value, list) else f"{len(text):,} characters"
            summary[name] = f"({size}; open the event)"
        elif not name.endswith(("digest", "_id")):
            summary[name] = text
    return summary


def _is_change_list(name: str, value: Any) -> bool:
    return (
        name == "changes"
        and isinstance(value, list)
        and all(isinstance(change, dict) and change.keys() == {"path", "from", "to"} for change in value)
    )


def _format_change(change: Json) -> str:
    return f"{change['path']} from {as_text(change['from'])} to {as_text(change['to'])}"
