"""Strict JSON parsing within the depth and size limits."""

import json
import math
import re
from typing import Any, NoReturn

from gatebook.common import limits

Json = dict[str, Any]

# Counts the delimiters `,`, `:`, `[` and `{` outside strings: one precedes node name and node value.
_TOO_MANY_VALUES = re.compile(
    rf'(?:(?:[^",:\[{{]++|"(?:[^"\\]++|\\.)*+")*+[,:\[{{]){{{limits.JSON_VALUES + 1}}}+', re.DOTALL
)


def _reject_number(text: str) -> NoReturn:
    raise ValueError(f"{text} is not a number that JSON can represent")


def _parse_finite_float(text: str) -> float:
    number = float(text)
    return number if math.isfinite(number) else _reject_number(text)


STRICT_JSON = json.JSONDecoder(parse_constant=_reject_number, parse_float=_parse_finite_float)


class JsonLimitError(ValueError):
    limit: int


class JsonDepthError(JsonLimitError):
    limit = limits.JSON_DEPTH

    def __str__(self) -> str:
        return f"it is nested more than {self.limit} levels deep"


class JsonValueCountError(JsonLimitError):
    limit = limits.JSON_VALUES

    def __str__(self) -> str:
        return f"it contains more than {self.limit:,} names and values"


def check_value_count(text: str) -> None:
    """Enforce `limits.JSON_VALUES` before parsing, since a small value takes 30 times more memory once parsed."""
    max_count = limits.JSON_VALUES
    if len(text) > max_count and sum(map(text.count, ",:[{")) > max_count and _TOO_MANY_VALUES.match(text):
        raise JsonValueCountError


def parse_json(text: str) -> Any:
    """Parse strict JSON, or raise ValueError."""
    check_value_count(text)
    try:
        return STRICT_JSON.decode(text)
    except RecursionError:
        raise JsonDepthError from None


def is_too_deep(value: Any) -> bool:
    level = [value]
    for _ in range(limits.JSON_DEPTH + 1):
        containers = [node for node in level if isinstance(node, dict | list)]
        if not containers:
            return False
        level = [child for node in containers for child in (node.values() if isinstance(node, dict) else node)]
    return True


def describe_json_error(error: ValueError) -> str:
    if isinstance(error, json.JSONDecodeError):
        return f"Invalid JSON at line {error.lineno}, column {error.colno}: {error.msg.removesuffix(' at')}."
    return f"Invalid JSON: {error}."


def is_same_json(left: Any, right: Any) -> bool:
    """Deep equality that, unlike `==`, distinguishes booleans from the numbers 1 and 0."""
    if isinstance(left, dict) and isinstance(right, dict):
        return left.keys() == right.keys() and all(is_same_json(left[key], right[key]) for key in left)
    if isinstance(left, list) and isinstance(right, list):
        return len(left) == len(right) and all(map(is_same_json, left, right, strict=False))
    return isinstance(left, bool) == isinstance(right, bool) and left == right
