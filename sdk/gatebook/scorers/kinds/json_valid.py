from gatebook.common.strict_json import describe_json_error, parse_json
from gatebook.scorers.base import Score, TextScorer
from gatebook.scorers.context import ScoringContext


class JsonValid(TextScorer):
    """1 if the answer is strict JSON: no code fence, comment, trailing comma or NaN."""

    kind = "json_valid"

    def is_every_turn_checked(self) -> bool:
        return True

    def score_text(self, text: str, context: ScoringContext) -> Score:
        try:
            parse_json(text)
        except ValueError as error:
            return Score(0.0, describe_json_error(error))
        return Score(1.0, "Valid JSON.")
