from typing import Any

from pydantic import Field

from gatebook.common.strict_json import is_same_json, parse_json
from gatebook.common.text import to_alternatives
from gatebook.common.words import fold_text
from gatebook.scorers.base import Score, TextScorer, format_quoted
from gatebook.scorers.context import ScoringContext


class ExactMatch(TextScorer):
    """1 if the answer equals `expected`, after trimming.

    An `expected` that is not text is compared as a JSON value.
    """

    kind = "exact_match"

    ignore_case: bool = Field(False, title="Ignore letter case")

    def get_required_fields(self) -> tuple[str, ...]:
        return ("expected",)

    def score_text(self, text: str, context: ScoringContext) -> Score:
        expected = context.example["expected"]
        for alternative in to_alternatives(expected):
            if self._is_exact_match(text, alternative):
                return Score(1.0, "Equals the expected answer.")
        is_substring = isinstance(expected, str) and expected in text
        hint = " It is in the answer, which the scorer contains would accept." * is_substring
        return Score(0.0, f"Expected {format_quoted(expected)} but got {format_quoted(text.strip())}.{hint}")

    def _is_exact_match(self, text: str, expected: Any) -> bool:
        if isinstance(expected, str):
            return self._normalize_text(text) == self._normalize_text(expected)
        try:
            return is_same_json(
                parse_json(self._normalize_text(text) if isinstance(expected, bool) else text), expected
            )
        except ValueError:
            return False

    def _normalize_text(self, text: str) -> str:
        return fold_text(text, ignore_case=self.ignore_case).strip() or text
