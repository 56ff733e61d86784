"""Separating a reasoning model's thoughts from its answer, where they arrive inline or as content parts."""

import re
from itertools import islice
from typing import Any, NamedTuple

from gatebook.common.text import as_text

_TAG_NAME = r"(?:\w{1,20}:)?think(?:ing)?|thoughts?|reasoning|scratchpad"
# The delimiters that are not XML tags: each opening one by its closing one, in lower case.
_SPECIAL_TAGS = {
    "[/think]": "[think]",
    "◁/think▷": "◁think▷",
    "<|end_of_thought|>": "<|begin_of_thought|>",
    "<|end_thinking|>": "<|start_thinking|>",
    "<channel|>": "<|channel>thought",
    "<|end|><|start|>assistant<|channel|>final<|message|>": "<|channel|>analysis<|message|>",
}
_OPENING_TAG = re.compile(
    rf"[\s\ufeff]*(?:<({_TAG_NAME})>|{'|'.join(map(re.escape, _SPECIAL_TAGS.values()))})", re.IGNORECASE
)
# A chat template can put the opening tag into the prompt, so that the reply has only the closing one.
_CLOSING_TAG = re.compile(rf"</(?:{_TAG_NAME})>|{'|'.join(map(re.escape, _SPECIAL_TAGS))}", re.IGNORECASE)
_REASONING_PART_TYPES = ("reasoning", "reasoning_text", "reasoning_content", "thinking", "redacted_thinking")
_QUOTE_PAIRS = ("``", '""', "''", "“”", "‘’", "«»", "()")
_MAX_INSPECTED_TAGS = 20


class SplitContent(NamedTuple):
    text: str
    reasoning: str | None
    # The reasoning never ended, so there is no answer.
    is_unfinished: bool = False


def split_inline_reasoning(text: str, *, accept_unopened: bool) -> SplitContent:
    """Remove the reasoning blocks that `text` starts with. A tag inside the answer stays text."""
    blocks: list[str] = []
    start = 0
    while opening := _OPENING_TAG.match(text, start):
        pattern = re.compile(f"</{re.escape(opening[1])}>", re.IGNORECASE) if opening[1] else _CLOSING_TAG
        closing = next((tag for tag in pattern.finditer(text, opening.end()) if not _is_between_quotes(tag)), None)
        if closing is None:
            return SplitContent("", "\n".join([*blocks, text[opening.end() :].strip()]), is_unfinished=True)
        blocks.append(text[opening.end() : closing.start()].strip())
        start = closing.end()
    if blocks:
        return SplitContent(text[start:].lstrip(), "\n".join(blocks))
    for closing in islice(_CLOSING_TAG.finditer(text), _MAX_INSPECTED_TAGS if accept_unopened else 0):
        tag = closing[0].lower()
        if _SPECIAL_TAGS.get(tag, tag.replace("/", "").removesuffix(">")) in text[: closing.start()].lower():
            break
        if not _is_between_quotes(closing) and not _is_mentioned(closing):
            return SplitContent(text[closing.end() :].lstrip(), text[: closing.start()].strip())
    return SplitContent(text, None)


def _is_between_quotes(tag: re.Match[str]) -> bool:
    before, after = tag.string[tag.start() - 1 : tag.start()], tag.string[tag.end() : tag.end() + 1]
    return bool(before and after) and before + after in _QUOTE_PAIRS


def _is_mentioned(tag: re.Match[str]) -> bool:
    """Whether `tag` is in code, in a quotation or JSON string, or in the middle of a sentence."""
    before, after = tag.string[: tag.start()], tag.string[tag.end() :]
    line_start, line_end = before.rpartition("\n")[2], after.partition("\n")[0]
    is_enclosed = any(line_start.replace('\\"', "").count(mark) % 2 and mark in line_end for mark in '`"')
    is_in_sentence = re.search(r"[\w,:] \Z", before[-2:]) and re.match(r" [a-z(]|[.,;:!?]|\s*\Z", after)
    return is_enclosed or (before.count("```") % 2 == 1 and "```" in after) or bool(is_in_sentence)


def _is_reasoning_part(part: Any) -> bool:
    return isinstance(part, dict) and (part.get("type") in _REASONING_PART_TYPES or part.get("thought") is True)


def has_reasoning_parts(content: Any) -> bool:
    return isinstance(content, list) and any(map(_is_reasoning_part, content))


def extract_text(content: Any) -> str:
    """Return the text of a message's `content`, which may be None, a string or a list of content parts."""
    if isinstance(content, list):
        return "".join(
            extract_text(part.get("text", part.get("refusal")) if isinstance(part, dict) else part)
            for part in content
            if not _is_reasoning_part(part)
        )
    return "" if content is None else as_text(content)


def extract_reasoning(content: Any) -> str | None:
    """Return the text of the reasoning parts of `content`."""
    parts = filter(_is_reasoning_part, content) if isinstance(content, list) else ()
    names = ("text", "thinking", "reasoning", "summary", "content")
    return "".join(extract_text(part.get(name)) for part in parts for name in names) or None
