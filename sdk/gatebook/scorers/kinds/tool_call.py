from pydantic import Field

from gatebook.scorers.base import Score, create_error_score, format_quoted
from gatebook.scorers.calls import CallScorer, parse_expected_calls
from gatebook.scorers.context import ScoringContext


class ToolCall(CallScorer):
    """1 if the answer makes the call in `expected`: a tool's name, or `{"name": …, "arguments": {…}}`.

    A list in `expected` means any one of its calls.
    """

    kind = "tool_call"
    revision = 2

    only: bool = Field(False, title="No other call is allowed")

    def get_required_fields(self) -> tuple[str, ...]:
        return ("expected",)

    def score_answer(self, context: ScoringContext) -> Score:
        expected_calls, calls = parse_expected_calls(context.example.get("expected")), context.tool_calls
        if not expected_calls:
            return create_error_score("The example has no expected call.")
        if error_score := self.check_call_keys(calls, expected_calls):
            return error_score
        matches = [any(self.is_matching_call(call, expected) for expected in expected_calls) for call in calls]
        if any(matches) and (all(matches) or not self.only):
            return Score(1.0, f"Calls {format_quoted(calls[matches.index(True)]['name'])} as expected.")
        actual_description = format_quoted(calls) if calls else "no tool call"
        return Score(0.0, f"Expected {format_quoted(expected_calls[0])} but got {actual_description}.")
