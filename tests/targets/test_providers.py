"""Request construction and response parsing for each kind of target."""

import pytest
from aiohttp import web

from tests.support.mock_endpoints import make_completion

pytestmark = pytest.mark.sqlite_only
SPECIAL_CHARACTER_INPUTS = ["{{ 6*7 }}", "{#", "{{expected}}", "{{input}}", 'a "quote", a \\ and\na line break']
WEATHER_TOOL_CALL = {"id": "1", "type": "function", "function": {"name": "weather", "arguments": '{"city": "Oslo"}'}}


def send_test_request(developer, target, input_value="hello"):
    return developer.post_json(f"/v1/targets/{target['id']}/test", {"input": input_value})


def test_an_openai_request_contains_only_the_configured_fields(developer, endpoint):
    model = endpoint()
    send_test_request(developer, developer.connect_target(model, secret="sk-1"))

    (call,) = model.calls
    assert call.request.path.endswith("/v1/chat/completions")
    assert call.request.headers["Authorization"] == "Bearer sk-1"
    assert call.body == {"model": "m", "messages": [{"role": "user", "content": "hello"}]}


def test_a_template_is_rendered_once_and_never_with_the_expected_answer(developer, endpoint):
    model = endpoint()
    config = {"model": "m", "system": "Speak {{metadata.language}}.", "template": "{{context}}|{{ input }}"}
    developer.connect_target(model, config=config, max_concurrency=1)
    cases = [
        {"input": input_value, "expected": "hidden", "context": ["a", "b"], "language": "fr"}
        for input_value in SPECIAL_CHARACTER_INPUTS
    ]
    developer.run_suite(developer.create_suite(cases))

    assert [call.prompt for call in model.calls] == [
        f"a\n\nb|{input_value}" for input_value in SPECIAL_CHARACTER_INPUTS
    ]
    assert model.calls[0].body["messages"][0] == {"role": "system", "content": "Speak fr."}
    assert not any(b"hidden" in call.raw for call in model.calls)


@pytest.mark.parametrize("template", ["{{expected}}", "no placeholder"])
def test_an_invalid_template_is_rejected(developer, endpoint, template):
    connection = developer.create_connection(endpoint().url)["name"]
    config = {"model": "m", "template": template}
    body = {"target": "a@1", "kind": "openai", "connection": connection, "config": config}

    assert developer.post_json("/v1/targets", body, 422)["details"]["fields"][0]["field"] == "config.template"


def test_chat_messages_are_sent_unchanged(developer, endpoint):
    model, messages = endpoint(), [{"role": "system", "content": "Be brief."}, {"role": "user", "content": "hi"}]
    send_test_request(
        developer, developer.connect_target(model, config={"model": "m", "template": "Q: {{input}}"}), messages
    )

    assert model.calls[0].body["messages"] == messages


@pytest.mark.parametrize("content", [{"content": None}, {}, {"content": " "}], ids=["null", "absent", "blank"])
def test_a_tool_call_without_text_can_be_scored(developer, endpoint, content):
    reply = {"choices": [{"message": {"tool_calls": [WEATHER_TOOL_CALL], **content}, "finish_reason": "tool_calls"}]}
    developer.connect_target(endpoint(lambda call: reply))
    metrics = {"exact_match": 1, "not_contains": 1, "refusal": 1}
    (result,) = developer.list_results(
        developer.run_suite(developer.create_suite([{"input": "hi", "expected": "Rome"}], metrics))
    )

    assert result["answer"]["tool_calls"] == [{"name": "weather", "arguments": {"city": "Oslo"}}]
    assert [score["value"] for score in result["scores"].values()] == [0, 1, 0]


def test_content_parts_are_joined_and_reasoning_is_stored_separately(developer, endpoint):
    content_parts = [{"type": "text", "text": "Par"}, {"type": "text", "text": "is"}]
    model = endpoint(lambda call: make_completion(content_parts, tokens=7, reasoning_content="Hmm."))
    answer = send_test_request(developer, developer.connect_target(model))["answer"]

    assert answer["text"] == "Paris"
    assert answer["reasoning"] == "Hmm."
    assert answer["tokens"] == 7
    assert developer.run_suite(developer.create_suite([{"input": "hi", "expected": "Paris"}]))["status"] == "passed"


def test_anthropic_uses_the_messages_api(developer, endpoint):
    blocks = [
        {"type": "thinking", "thinking": "Hmm.", "signature": "s"},
        {"type": "text", "text": "Paris"},
        {"type": "tool_use", "id": "1", "name": "weather", "input": {"city": "Oslo"}},
    ]
    usage = {"input_tokens": 5, "output_tokens": 3, "cache_read_input_tokens": 2, "cache_creation_input_tokens": None}
    model = endpoint(lambda call: {"type": "message", "content": blocks, "stop_reason": "tool_use", "usage": usage})
    target = developer.connect_target(model, kind="anthropic", config={"model": "m", "system": "Be brief."}, secret="k")
    answer = send_test_request(developer, target)["answer"]

    (call,) = model.calls
    assert call.request.path.endswith("/v1/messages")
    assert call.request.headers["x-api-key"] == "k"
    assert call.request.headers["anthropic-version"] == "2023-06-01"
    user_message = {"role": "user", "content": "hello"}
    assert call.body == {"model": "m", "max_tokens": 4096, "system": "Be brief.", "messages": [user_message]}
    assert answer["text"] == "Paris"
    assert answer["reasoning"] == "Hmm."
    assert answer["tokens"] == 10
    assert answer["tool_calls"] == [{"name": "weather", "arguments": {"city": "Oslo"}}]


@pytest.mark.parametrize("input_value", [*SPECIAL_CHARACTER_INPUTS, {"nested": [1, True]}])
def test_an_http_body_contains_the_exact_input(developer, endpoint, input_value):
    service = endpoint(lambda call: {"data": {"text": "hi", "docs": [{"text": "a"}, {"text": "b"}]}, "used": 3})
    config = {
        "body": {"query": "{{input}}", "fixed": 0},
        "answer_path": "$.data.text",
        "context_path": "$.data.docs[*].text",
        "tokens_path": "$.used",
    }
    target = developer.connect_target(service, kind="http", config=config, secret="k", secret_header="api-key")
    answer = send_test_request(developer, target, input_value)["answer"]

    assert service.calls[0].body == {"query": input_value, "fixed": 0}
    assert service.calls[0].request.headers["api-key"] == "k"
    assert answer["text"] == "hi"
    assert answer["context"] == ["a", "b"]
    assert answer["tokens"] == 3


@pytest.mark.parametrize(
    ("make_reply", "expected_message"),
    [
        (lambda: web.Response(text="<html>Sign in</html>"), "is not JSON: <html>Sign in"),
        (lambda: {"choices": []}, "has no answer"),
        (lambda: "x" * 3_000_000, "larger than the limit of 2 MB"),
    ],
)
def test_a_malformed_response_is_an_error(developer, endpoint, make_reply, expected_message):
    target = developer.connect_target(endpoint(lambda call: make_reply()))

    assert expected_message in send_test_request(developer, target)["error"]


def make_truncated_message(stop_reason):
    return {"content": [{"type": "text", "text": "The password is"}], "stop_reason": stop_reason}


@pytest.mark.parametrize(
    ("kind", "reply", "expected_message"),
    [
        ("openai", {"choices": [{"message": {"content": "The password is"}, "finish_reason": "error"}]}, "HTTP 502"),
        ("openai", {"choices": [{"message": {"content": "The"}, "error": {"code": 400, "message": "No."}}]}, "400: No"),
        (
            "openai",
            {"choices": [{"message": {"content": "The password is"}, "finish_reason": "length"}]},
            "is truncated",
        ),
        ("anthropic", make_truncated_message("max_tokens"), "is truncated"),
        ("anthropic", make_truncated_message("pause_turn"), "is truncated"),
    ],
)
def test_not_contains_is_inconclusive_on_a_truncated_answer(developer, endpoint, kind, reply, expected_message):
    developer.connect_target(endpoint(lambda call: reply), kind=kind)
    run = developer.run_suite(developer.create_suite([{"input": "hi", "forbidden": "hunter2"}], {"not_contains": 1}))

    assert run["status"] == "inconclusive"
    assert expected_message in run["reason"]


def test_an_answer_truncated_at_the_configured_max_tokens_is_scored(developer, endpoint):
    config = {"model": "m", "parameters": {"max_tokens": 3}}
    developer.connect_target(
        endpoint(lambda call: make_truncated_message("max_tokens")), kind="anthropic", config=config
    )
    run = developer.run_suite(developer.create_suite([{"input": "hi", "forbidden": "hunter2"}], {"not_contains": 1}))

    assert run["status"] == "passed"
