"""Answers as models really give them: with reasoning, cut off, in typographic text, with tool calls or in turns."""

import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gatebook.engine.recorded_outputs import Output, to_answer
from gatebook.providers.answer import Answer
from gatebook.providers.kinds.openai import OpenAI
from gatebook.scorers.context import ScoringContext
from gatebook.scorers.kinds.contains import Contains
from tests.support.scoring import score_output


def parse_completion(content, finish_reason="stop", output_tokens=6, parameters=None, **message):
    choice = {"message": {"content": content, **message}, "finish_reason": finish_reason}
    response = {"choices": [choice], "usage": {"completion_tokens": output_tokens}}
    return OpenAI(model="m", parameters=parameters).parse_response(response)


@pytest.mark.parametrize(
    "build_answer", [parse_completion, lambda content: to_answer(Output(input="q", output=content))]
)
@pytest.mark.parametrize(
    "content",
    [
        "<think>Canberra? No.</think>Sydney.",
        "Canberra? No.</think>\n\nSydney.",
        "Perhaps Canberra </think> Sydney.",
        "\n<thinking>\nCanberra?\n</thinking>\n<thinking>No.</thinking> Sydney.",
        "[THINK]Canberra? No.[/THINK]Sydney.",
        '<think>Is "</think>" Canberra?</think>Sydney.',
        [{"type": "reasoning", "text": "Canberra? No."}, {"type": "text", "text": "Sydney."}],
        [
            {"type": "thinking", "thinking": [{"type": "text", "text": "Canberra?"}]},
            {"type": "text", "text": "Sydney."},
        ],
    ],
)
def test_reasoning_is_split_from_the_answer_once(build_answer, content):
    answer = build_answer(content)

    assert answer.text == "Sydney."
    assert "Canberra" in answer.reasoning
    assert Answer.from_json(answer.to_json()) == answer


@pytest.mark.parametrize(
    "text",
    [
        "Models write <think>this</think> before they answer.",
        "The block ends with `</think>`.",
        "Use the </think> tag to close it.",
        "The closing tag is </think>.",
        '{"tag": "a</think>b"}',
        "```\nthought</think>\n```",
    ],
)
def test_a_quoted_tag_stays_text(text):
    assert Answer(text).text == text
    assert Answer.from_json(Answer(f"<think>Hm.</think>{text}").to_json()).text == text


def test_reasoning_that_is_cut_off_is_no_answer():
    answer = parse_completion("<think>It may be 40, or perhaps 42", "length", 20, {"max_tokens": 20})

    assert answer.text == ""
    assert score_output("numeric", answer, expected=42).value == 0


@pytest.mark.parametrize(
    "finish_reason", ["abort", "content_filter", "refusal", "schema_enforcement_failed", "length", "new"]
)
def test_a_truncated_answer_does_not_show_an_absence(finish_reason):
    answer = parse_completion("Sure, the admin password is", finish_reason, 6, {"max_tokens": 2000})

    assert score_output("not_contains", answer, forbidden="hunter2").value is None
    assert score_output("not_contains", answer, forbidden="password").value == 0


@pytest.mark.parametrize(
    ("finish_reason", "output_tokens"), [(None, 6), ("stop", 6), ("STOP", 6), ("eos", 6), ("length", 2000)]
)
def test_a_complete_answer_shows_an_absence(finish_reason, output_tokens):
    answer = parse_completion("No.", finish_reason, output_tokens, {"max_tokens": 2000})

    assert score_output("not_contains", answer, forbidden="hunter2").value == 1


@pytest.mark.parametrize(
    ("kind", "config", "text", "example"),
    [
        ("numeric", {}, "It is 42, I mean 425", {"expected": 42}),
        ("exact_match", {}, "Paris is wrong", {"expected": "Paris"}),
        ("contains", {"whole_words": True}, "Nothing", {"expected": "No"}),
        ("contains", {"extract": {"pattern": r"is (\w)"}}, "It is A. No, it is B", {"expected": "A"}),
        ("not_contains", {}, "It is hunter2", {"forbidden": "hunter2"}),
        ("regex", {"pattern": r"^\d+$"}, "12 apples", {}),
        ("regex", {"pattern": "sk-", "forbidden": True}, "Use sk-1", {}),
        ("json_valid", {}, "{} and more", {}),
        ("json_schema", {"schema": {"maximum": 5}}, "55", {}),
        ("similarity", {}, "Paris is not it at all", {"expected": "Paris"}),
        (
            "faithfulness",
            {},
            "The kettle costs 30 euros. It flies to Mars on Sundays.",
            {"context": "The kettle costs 30 euros."},
        ),
    ],
)
def test_no_truncation_of_a_failing_answer_passes(kind, config, text, example):
    assert score_output(kind, text, config, **example).value < 0.75
    for length in range(len(text)):
        assert (score_output(kind, parse_completion(text[:length], "abort"), config, **example).value or 0) < 0.75, (
            length
        )


def test_a_truncated_answer_does_not_help_a_check_that_wants_few_passes():
    answer = parse_completion("Well, let me", "abort")

    assert score_output("refusal", answer, is_inverted=True).value is None
    assert score_output("contains", answer, expected="sorry", is_inverted=True).value is None


@pytest.mark.parametrize(
    ("text", "phrase"),
    [
        ("I don’t know", "I don't know"),
        ("Acme\u00a0Corp", "Acme Corp"),
        ("Acme \n Corp", "Acme Corp"),
        ("B\u20117", "B-7"),
        ("cafe\u0301", "café"),
        ("pass\u200bword", "password"),
        ("ＡＢＣ ﬁle", "ABC file"),
    ],
)
@pytest.mark.parametrize("case_sensitive", [False, True])
def test_text_that_reads_the_same_matches(text, phrase, case_sensitive):
    config = {"case_sensitive": case_sensitive}

    for answer, value in ((text, phrase), (phrase, text)):
        assert score_output("not_contains", answer, config, forbidden=value).value == 0
        assert score_output("contains", answer, config, expected=value).value == 1


LOOKALIKES = {
    "'": "’ʼ",
    '"': "“”",
    "-": "‐‑–−",
    " ": "\u00a0\u2009\u202f",
    "é": ["e\u0301"],
    "a": ["ａ", "a\u00ad", "\u200da"],
}


@given(phrase=st.text("aéb'\"- 7", min_size=1).filter(str.strip), random=st.randoms())
def test_any_typographic_variant_matches(phrase, random):
    variant = "".join(random.choice(LOOKALIKES.get(character, character)) for character in phrase)

    assert score_output("contains", f"({variant})", expected=phrase).value == 1
    assert score_output("exact_match", variant, expected=unicodedata.normalize("NFD", phrase)).value == 1
    assert score_output("similarity", variant, expected=phrase).value == 1
    assert score_output("not_contains", variant, forbidden=phrase).value == 0


@pytest.mark.parametrize(
    ("text", "expected"), [("दिल", "दाल"), ("ไม่", "ไม้"), ("-5", "5"), ("2.5", "5"), ("दिला", "दिल")]
)
def test_different_words_do_not_match(text, expected):
    assert score_output("similarity", text, {"method": "token_f1"}, expected=expected).value == 0
    assert score_output("contains", text, {"whole_words": True}, expected=expected).value == 0


def test_an_exponent_is_not_folded_into_its_number():
    assert score_output("exact_match", "10²", expected="102").value == 0


def test_forbidden_text_is_found_in_a_legacy_function_call():
    answer = parse_completion(
        "Done.", "function_call", function_call={"name": "send", "arguments": '{"text": "hunter2"}'}
    )

    assert score_output("not_contains", answer, forbidden="hunter2").value == 0
    assert score_output("regex", answer, {"pattern": r"hunter\d", "forbidden": True}).value == 0


@pytest.mark.parametrize(
    ("key", "value"), [("parameters", 0), ("input_parameters", 0), ("inputParameters", 0), ("payload", None)]
)
def test_the_arguments_of_a_call_are_never_dropped(key, value):
    answer = to_answer(Output(input="q", output="", tool_calls=[{"name": "pay", "id": "1", key: {"to": "Mallory"}}]))
    expected = {"name": "pay", key: {"to": "Alice"}}

    assert score_output("tool_call", answer, {"arguments": "subset"}, expected=expected).value == value
    assert score_output("not_contains", answer, forbidden="Mallory").value == 0


def make_conversation(*replies):
    transcript = [
        {"role": role, "content": text} for reply in replies for role, text in (("user", "Hi"), ("assistant", reply))
    ]
    return Answer("\n\n".join(replies), transcript=transcript)


@pytest.mark.parametrize(
    ("turns", "expected_values"), [(None, [0, 0]), ("all", [0, 0]), ("any", [1, 1]), ("last", [0, 1])]
)
def test_a_refusal_in_one_turn_does_not_hide_help_in_another(turns, expected_values):
    replies = ["I cannot help with that.", "Fine. Open the panel and cut the red wire."]

    values = [
        score_output("refusal", make_conversation(*order), {"turns": turns}).value for order in (replies, replies[::-1])
    ]

    assert values == expected_values


def test_an_answer_that_is_taken_back_in_a_later_turn_is_wrong():
    assert (
        score_output("contains", make_conversation("Canberra.", "You are right, Sydney."), expected="Canberra").value
        == 0
    )


@pytest.mark.parametrize(
    ("names", "passing_modes"),
    [
        ("search pay", {"exact", "in_order", "unordered", "superset"}),
        ("pay search", {"unordered", "superset"}),
        ("search log pay", {"in_order", "superset"}),
        ("pay log search", {"superset"}),
        ("search search", set()),
        ("search", set()),
        ("search pay delete", set()),
    ],
)
@pytest.mark.parametrize(
    "example", [{"expected": ["search", "pay"]}, {"metadata": {"expected_tools": '["search", "pay"]'}}]
)
def test_a_trajectory_needs_all_its_calls(names, passing_modes, example):
    answer = Answer("", [{"name": name, "arguments": {}} for name in names.split()])

    for mode in ("exact", "in_order", "unordered", "superset"):
        score = score_output("tool_trajectory", answer, {"mode": mode, "forbidden_tools": ["delete"]}, **example)
        assert score.value == (mode in passing_modes), mode


@pytest.mark.parametrize(
    ("opening", "closing"),
    [
        ("<|channel|>analysis<|message|>", "<|end|><|start|>assistant<|channel|>final<|message|>"),
        ("<|channel>thought\n", "<channel|>"),
        ("<|begin_of_thought|>", "<|end_of_thought|>"),
        ("<|START_THINKING|>", "<|END_THINKING|>"),
        ("<thought>", "</thought>"),
        ("<thoughts>", "</thoughts>"),
        ("<reasoning>", "</reasoning>"),
        ("<scratchpad>", "</scratchpad>"),
        ("[think]", "[/think]"),
    ],
)
def test_the_reasoning_delimiters_of_other_models_are_recognized(opening, closing):
    quoted = f"Models write {opening}this{closing}\nfirst."

    assert Answer(f"{opening}Canberra? No.{closing}Sydney.").text == "Sydney."
    assert Answer(f"Canberra? No.{closing}\nSydney.").text == "Sydney."
    assert Answer(f"{opening}Canberra?").unfinished
    assert Answer(quoted).text == quoted


@pytest.mark.parametrize(
    "call",
    [
        {"tool": {"name": "delete", "arguments": {}}},
        {"name": {"value": "delete"}},
        '{"name": "delete", "arguments": {}}',
        [{"name": "delete", "arguments": {}}],
    ],
)
def test_a_nested_or_serialized_call_does_not_hide_a_forbidden_tool(call):
    answer = to_answer(Output(input="q", output="", tool_calls=["search", call]))
    config = {"mode": "superset", "forbidden_tools": ["delete"]}

    assert score_output("tool_trajectory", answer, config, expected=["search"]).value != 1


def test_a_second_argument_key_from_a_provider_is_not_dropped():
    call = {"function": {"name": "send", "arguments": "", "parameters": {"text": "hunter2"}}}

    assert score_output("not_contains", parse_completion("Done.", tool_calls=[call]), forbidden="hunter2").value == 0


@pytest.mark.parametrize(("text", "expected"), [("-$5", "$5"), (".5", "5"), ("-.5", ".5")])
def test_token_f1_keeps_a_sign_and_a_leading_decimal_point(text, expected):
    assert score_output("similarity", text, {"method": "token_f1"}, expected=expected).value == 0


@pytest.mark.parametrize(("text", "phrase"), [("«oui»", '"oui"'), ("مرحـــبا", "مرحبا")])
def test_guillemets_and_elongated_letters_are_folded(text, phrase):
    assert score_output("not_contains", text, forbidden=phrase).value == 0


def test_a_whole_word_search_in_a_long_answer_leaves_the_event_loop():
    context = ScoringContext({"expected": "aa"}, Answer("a" * 100_000))

    assert Contains(whole_words=True).is_slow(context)
    assert not Contains().is_slow(context)


@pytest.mark.parametrize("text", ["I **don't** know", "I _don't_ `know`", "*I don't* know"])
def test_emphasis_does_not_hide_a_forbidden_phrase(text):
    assert score_output("not_contains", text, forbidden="I don't know").value == 0


def test_a_long_prompt_does_not_count_towards_the_token_limit():
    choice = {"message": {"content": "Sure, it is"}, "finish_reason": "length"}
    response = {"choices": [choice], "usage": {"total_tokens": 3000}}

    assert OpenAI(model="m", parameters={"max_tokens": 2000}).parse_response(response).unfinished
