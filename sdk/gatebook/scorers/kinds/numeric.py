from decimal import Decimal
from fractions import Fraction
from typing import Annotated

from pydantic import Field

from gatebook.common.schema import Number
from gatebook.common.text import as_text, to_alternatives
from gatebook.scorers.base import Score, TextScorer, create_error_score, format_quoted
from gatebook.scorers.context import ScoringContext
from gatebook.scorers.numbers import UnreadableNumberError, is_same_notation, read_last_number

_NO_NUMBER = "The expected answer has no number."


class Numeric(TextScorer):
    """1 if the last number in the answer equals the last number in `expected`, within a tolerance.

    It reads 1,234.5, 1.234,5 and 1 234, -3, 1e3 and 3 × 10^8, 3/4 and 2 1/2, 2 million, and their LaTeX forms.
    Digits in a time, date, range, formula or name are an error, and so is a notation whose readings disagree.
    It does not read number words.
    """

    kind = "numeric"

    tolerance: Annotated[Number, Field(ge=0)] = Field(0, title="Tolerance", description="In the number's own units.")
    relative_tolerance: Annotated[Number, Field(ge=0)] = Field(
        0, title="Relative tolerance", description="A share of the expected number, such as 0.01."
    )

    def get_required_fields(self) -> tuple[str, ...]:
        return ("expected",)

    def score_text(self, text: str, context: ScoringContext) -> Score:
        alternatives = [as_text(alternative) for alternative in to_alternatives(context.example["expected"])]
        scores = [self._compare_numbers(text, expected) for expected in alternatives]
        # A match decides, and then an error.
        return max(
            scores,
            key=lambda score: (score.value == 1, score.value is None and score.reason != _NO_NUMBER, score.value == 0),
        )

    def _compare_numbers(self, text: str, expected: str) -> Score:
        subject = "expected answer"
        try:
            if not (expected_values := read_last_number(expected)):
                return create_error_score(_NO_NUMBER)
            subject = "answer"
            values = read_last_number(text)
        except UnreadableNumberError as error:
            if is_same_notation(text, expected):
                return Score(1.0, "Equals the expected answer.")
            return create_error_score(
                f"The {subject} ends in {format_quoted(str(error))}, which is not certainly one number."
            )
        if not values:
            return Score(0.0, "The answer has no number.")
        matches = {self._is_within_tolerance(value, target) for value in values for target in expected_values}
        actual = " or ".join(map(_format_number, values))
        if matches == {True} or values == expected_values:
            return Score(1.0, f"Gives {actual}.")
        comparison = f"Expected {' or '.join(map(_format_number, expected_values))} but got {actual}."
        return (
            create_error_score(f"A notation is ambiguous. {comparison}") if True in matches else Score(0.0, comparison)
        )

    def _is_within_tolerance(self, value: Fraction, expected: Fraction) -> bool:
        if value == expected or not (self.tolerance or self.relative_tolerance):
            return value == expected
        absolute, relative = Fraction(str(self.tolerance)), Fraction(str(self.relative_tolerance))
        return abs(value - expected) <= max(absolute, relative * abs(expected))


def _format_number(value: Fraction) -> str:
    return format_quoted(str(Decimal(value.numerator) / value.denominator))
