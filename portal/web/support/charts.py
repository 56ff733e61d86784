"""Chart axes, which map values to percentages for the SVG templates, and word diffs."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from rapidfuzz.distance import Indel

from gatebook.common.strict_json import Json
from gatebook.common.text import as_text

_MAX_DIFF_LENGTH = 20_000


def create_axis(
    *values: float | None, bounds: Sequence[float | None] = (None, None), min_span: float = 0
) -> Callable[[float], float]:
    """Return a scale that covers `values` with padding, spans at least `min_span`, and is clamped to `bounds`."""
    numbers = [value for value in values if value is not None]
    minimum, maximum = min(numbers), max(numbers)
    padding = max((maximum - minimum) * 0.15, (min_span - maximum + minimum) / 2) or abs(numbers[0]) * 0.1 or 1
    low, high = minimum - padding, maximum + padding
    low = low if bounds[0] is None else min(max(low, bounds[0]), *numbers)
    high = high if bounds[1] is None else max(min(high, bounds[1]), *numbers)
    return lambda value: round(100 * (value - low) / ((high - low) or 1), 2)


def create_shared_axis(metrics: Json, rows: Sequence[Json]) -> Callable[[float], float]:
    """Return one scale for all `rows` (a check and its slices) that have the same range as `metrics`."""
    same_range_rows = [row for row in rows if row["range"] == metrics["range"]]
    values = [value for row in same_range_rows for value in (row["value"], row["threshold"], *(row["interval"] or ()))]
    low, high = metrics["range"]
    return create_axis(*values, bounds=(low, high), min_span=((high or 0) - low) * 0.3)


def diff_words(expected: Any, answer: str) -> list[tuple[str, str]]:
    """Return (`same` | `missing` | `extra`, text) segments, or [] for equal, oversized or non-scalar values."""
    if not isinstance(expected, str | int | float) or len(as_text(expected)) + len(answer) > _MAX_DIFF_LENGTH:
        return []
    expected_tokens, answer_tokens = (re.findall(r"\w+|\s+|.", text.strip()) for text in (as_text(expected), answer))

    if expected_tokens != answer_tokens and not {word for word in expected_tokens if word.strip()} & set(answer_tokens):
        # With no word in common, aligning on whitespace would only interleave the two texts.
        return [("missing", "".join(expected_tokens)), ("same", " "), ("extra", "".join(answer_tokens))]

    def iterate_segments() -> Iterator[tuple[str, str]]:
        for opcode in Indel.opcodes(expected_tokens, answer_tokens):
            if opcode.tag == "insert":
                yield "extra", "".join(answer_tokens[opcode.dest_start : opcode.dest_end])
            else:
                kind = "same" if opcode.tag == "equal" else "missing"
                yield kind, "".join(expected_tokens[opcode.src_start : opcode.src_end])

    return [] if expected_tokens == answer_tokens else list(iterate_segments())
