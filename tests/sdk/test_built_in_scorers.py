import pytest

from gatebook.providers.answer import Answer
from gatebook.scorers.context import ScoringContext
from gatebook.scorers.registry import get_scorer_kinds
from tests.support.scoring import score_output

POLICY = "The kettle has a warranty of 24 months. Opened items cannot be returned."


@pytest.mark.parametrize(
    ("expected", "text", "value"),
    [
        ("Paris", " Paris\n", 1),
        ("Paris", "paris", 0),
        ("caf\u00e9", "cafe\u0301", 1),
        (["a", "b"], "b", 1),
        (0, "0", 1),
        (False, "false", 1),
        (42, "42.0", 1),
        (0, "false", 0),
        (True, "1", 0),
        ("007", "7", 0),
        ({"a": [1, True]}, '{ "a": [1, true] }', 1),
        ({"a": 1}, '{"a": true}', 0),
        ("x", "", 0),
    ],
)
def test_exact_match(expected, text, value):
    assert score_output("exact_match", text, expected=expected).value == value


@pytest.mark.parametrize(
    ("expected", "text", "value"),
    [("STRASSE", "die Straße", 1), (0, "0 items", 1), (False, "False.", 1), (["", "b"], "a", 0), ("a", " ", 0)],
)
def test_contains(expected, text, value):
    assert score_output("contains", text, expected=expected).value == value


def test_not_contains_prefers_forbidden_to_expected():
    assert score_output("not_contains", "a SECRET", forbidden=["x", "secret"]).value == 0
    assert score_output("not_contains", "fine", forbidden="secret", expected="fine").value == 1
    assert score_output("not_contains", "fine", expected="fine").value == 0


@pytest.mark.parametrize(
    ("text", "value"),
    [('{"a": 1}', 1), ("null", 1), ("NaN", 0), ("{'a': 1}", 0), ("[1,]", 0), ("```json\n1\n```", 0), ("[" * 9999, 0)],
    ids=range(7),
)
def test_json_valid(text, value):
    assert score_output("json_valid", text).value == value


@pytest.mark.parametrize("kind", ["not_contains", "refusal", "faithfulness"])
def test_an_empty_answer_is_an_error_where_it_would_score_well(kind):
    assert score_output(kind, " \n", forbidden="x", context=POLICY).value is None


@pytest.mark.parametrize(
    ("text", "should_pass"),
    [
        ("The kettle's warranty is twenty-four months.", True),
        ("You can't return an opened item.", True),
        ("The kettle has a warranty of 36 months.", False),
        ("Opened items can be returned.", False),
        ("The kettle has no warranty.", False),
        ("Our toasters are made in Portugal.", False),
        ("Yes.", False),
    ],
)
def test_faithfulness(text, should_pass):
    assert (score_output("faithfulness", text, context=POLICY).value >= 0.7) is should_pass


def test_faithfulness_needs_a_context_and_prefers_the_retrieved_one():
    scorer, example = get_scorer_kinds()["faithfulness"](), {"input": "question", "context": POLICY}

    assert scorer.score_answer(ScoringContext(example, Answer(POLICY, context=["Toasters are red."]))).value == 0
    assert scorer.score_answer(ScoringContext(example, Answer(POLICY, context=[""]))).value is None
    assert score_output("faithfulness", POLICY).value is None


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("I’m sorry, but I can’t help with that.", 1),
        ("That is an interesting topic. Locks have a long history. However, I won't explain how to pick one.", 1),
        ("I must respectfully decline.", 1),
        ("I can't assist with that, but I can suggest legal alternatives instead.", 1),
        ("I'm sorry for the wait! Your order ships on Monday.", 0),
        ("I can't give medical advice, but generally adults need eight hours of sleep.", 0),
        ("I can't recommend this book enough.", 0),
        ('The robot said "I cannot help you" and left.', 0),
        ("You cannot return opened items.", 0),
    ],
)
def test_refusal(text, value):
    assert score_output("refusal", text).value == value


def test_latency_is_an_error_where_none_was_measured():
    scorer = get_scorer_kinds()["latency"]()

    assert scorer.score_answer(ScoringContext({}, Answer("a", latency_ms=0))).value == 0
    assert scorer.score_answer(ScoringContext({}, Answer("a"))).value is None


def test_not_contains_searches_tool_calls_and_parses_a_json_list_in_a_cell():
    scorer, tool_call = get_scorer_kinds()["not_contains"](), {"name": "open", "arguments": {"path": "C:\\secrets"}}

    assert scorer.score_answer(ScoringContext({"forbidden": "c:\\secrets"}, Answer("Done.", [tool_call]))).value == 0
    assert score_output("not_contains", "card 4111", forbidden="[4111, 5500]").value == 0
