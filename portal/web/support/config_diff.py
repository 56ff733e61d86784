"""The word diff of two target versions' configurations, with long unchanged text elided."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from rapidfuzz.distance import Indel, Postfix, Prefix

from gatebook.common.text import truncate_text
from portal.runs.experiment_exports import format_config_fields
from portal.targets.models import TargetVersion

# A leading space belongs to its token, or unrelated texts would align on their spaces.
_TOKEN = re.compile(r" ?\w+| ?[^\w\s]|\s")
# Alignment takes memory quadratic in the number of tokens between the first and the last difference.
_MAX_ALIGNED_TOKEN_COUNT = 20_000
_CONTEXT_LENGTH = 60


class Segment(NamedTuple):
    # `same`, `missing` or `extra`.
    kind: str
    text: str


def diff_configs(before: TargetVersion, after: TargetVersion) -> dict[str, list[Segment]]:
    """Return the diff of each field in which `after` differs from `before`."""
    old, new = format_config_fields(before), format_config_fields(after)
    return {
        name: diff_texts(old.get(name, ""), new.get(name, "")) for name in old | new if old.get(name) != new.get(name)
    }


def diff_texts(before: str, after: str) -> list[Segment]:
    segments = [segment for segment in _align_tokens(_TOKEN.findall(before), _TOKEN.findall(after)) if segment.text]
    return [
        _elide_context(segment, is_first=index == 0, is_last=index == len(segments) - 1)
        if segment.kind == "same"
        else segment._replace(text=segment.text.replace("\n", "↵\n"))
        for index, segment in enumerate(segments)
    ]


def truncate_diffs(diffs: dict[str, list[Segment]]) -> dict[str, list[Segment]]:
    """Keep the first changes of each field, for a table cell."""
    return {
        name: [Segment(kind, truncate_text(text, 3 * _CONTEXT_LENGTH)) for kind, text in segments[:7]]
        + [Segment("same", " …")] * (len(segments) > 7)
        for name, segments in diffs.items()
    }


def _align_tokens(old: list[str], new: list[str]) -> Iterator[Segment]:
    start = Prefix.similarity(old, new)
    suffix_length = Postfix.similarity(old[start:], new[start:])
    suffix = old[len(old) - suffix_length :]
    yield Segment("same", "".join(old[:start]))
    old, new = old[start : len(old) - suffix_length], new[start : len(new) - suffix_length]
    blocks = Indel.opcodes(old, new).as_matching_blocks() if len(old) + len(new) <= _MAX_ALIGNED_TOKEN_COUNT else []
    old_index = new_index = 0
    for old_start, new_start, size in [*((block.a, block.b, block.size) for block in blocks), (len(old), len(new), 0)]:
        yield Segment("missing", "".join(old[old_index:old_start]))
        yield Segment("extra", "".join(new[new_index:new_start]))
        yield Segment("same", "".join(old[old_start : old_start + size]))
        old_index, new_index = old_start + size, new_start + size
    yield Segment("same", "".join(suffix))


def _elide_context(segment: Segment, *, is_first: bool, is_last: bool) -> Segment:
    if len(segment.text) <= 2.5 * _CONTEXT_LENGTH:
        return segment
    head, tail = segment.text[:_CONTEXT_LENGTH], segment.text[-_CONTEXT_LENGTH:]
    return Segment("same", f"…{tail}" if is_first else f"{head}…" if is_last else f"{head} … {tail}")
