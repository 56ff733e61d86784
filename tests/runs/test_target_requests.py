"""Retries, rate and concurrency limits, and cancellation of target requests."""

import pytest
from aiohttp import web

from portal.runs.reports.exports import EXTENSIONS
from tests.support.factories import CASES, make_examples
from tests.support.mock_endpoints import get_last_word, make_error_response
from tests.support.postgres import find_free_port
from tests.support.processes import wait_until

MANY_EXAMPLES = make_examples(200)
SECRET = "sk-very/secret-0123456789"


@pytest.mark.sqlite_only
def test_retry_after_is_honoured_and_excluded_from_the_latency(developer, endpoint):
    model = endpoint(
        lambda call: make_error_response(429, "slow down", {"Retry-After": "2"}) if call.number == 1 else "one"
    )
    developer.connect_target(model)
    run = developer.run_suite(developer.create_suite(CASES[:1], {"exact_match": 1, "latency": 1999}))

    assert run["status"] == "passed"
    assert model.calls[1].at - model.calls[0].at >= 2


@pytest.mark.sqlite_only
@pytest.mark.parametrize(
    ("make_reply", "expected_reason"),
    [
        (lambda: make_error_response(429, "Come back tomorrow", {"Retry-After": "86400"}), "asks to wait 86,400 s"),
        (lambda: make_error_response(401, "Incorrect API key provided"), "HTTP 401: Incorrect API key provided"),
        (
            lambda: make_error_response(429, "You exceeded your current quota", type="insufficient_quota"),
            "exceeded your current",
        ),
        (lambda: make_error_response(400, "Your credit balance is too low"), "credit balance"),
        (lambda: make_error_response(429, "You have reached your API usage limits"), "usage limits"),
        (lambda: {"error": {"code": 401, "message": "No auth credentials"}}, "HTTP 401: No auth"),
        (lambda: web.Response(status=307, headers={"Location": "/elsewhere"}), "redirects are not followed"),
    ],
)
def test_a_non_retryable_error_stops_the_run_with_the_providers_message(
    developer, endpoint, make_reply, expected_reason
):
    model = endpoint(lambda call: make_reply())
    developer.connect_target(model)
    suite = developer.create_suite(MANY_EXAMPLES)
    run = developer.run_suite(suite)

    assert run["status"] == "inconclusive"
    assert expected_reason in run["reason"]
    assert len(model.calls) <= 16
    model.handler = get_last_word
    retried_run = developer.wait_for_run(developer.post_json(f"/v1/evaluations/runs/{run['id']}/retry-errors"))
    assert retried_run["status"] == "passed"


@pytest.mark.sqlite_only
def test_a_refused_connection_stops_the_run(developer, endpoint):
    unreachable_endpoint = endpoint()
    unreachable_endpoint.url = f"http://127.0.0.1:{find_free_port()}/v1"
    developer.connect_target(unreachable_endpoint)
    run = developer.run_suite(developer.create_suite(MANY_EXAMPLES))

    assert run["status"] == "inconclusive"
    assert "Could not connect" in run["reason"]
    assert run["progress"]["done"] < 50


@pytest.mark.sqlite_only
def test_a_400_is_shown_and_not_retried_while_a_500_is(developer, endpoint):
    def handle_call(call):
        if call.prompt == "say one":
            return make_error_response(400, "Unsupported parameter")
        is_first_attempt = sum(previous_call.prompt == call.prompt for previous_call in model.calls) == 1
        return make_error_response(500, "oops") if is_first_attempt else get_last_word(call)

    model = endpoint(handle_call)
    developer.connect_target(model)
    results = developer.list_results(developer.run_suite(developer.create_suite()))

    assert [row["error"] for row in results] == ["HTTP 400: Unsupported parameter", None, None, None]
    assert len(model.calls) == 1 + 3 * 2


@pytest.mark.sqlite_only
def test_a_call_that_hangs_times_out(developer, endpoint):
    developer.connect_target(endpoint(delay=30), timeout_ms=50)
    run = developer.run_suite(developer.create_suite(CASES[:1]))

    assert developer.list_results(run)[0]["error"] == "The request timed out after 0.05 s."


@pytest.mark.parametrize("status", [200, 400, 401])
def test_a_secret_echoed_by_the_endpoint_is_never_stored_or_displayed(developer, endpoint, install, status):
    def echo_secret(call):
        message = f"bad key {call.request.headers['Authorization']}"
        return message if status == 200 else make_error_response(status, message)

    target = developer.connect_target(endpoint(echo_secret), secret=SECRET)
    run = developer.run_suite(developer.create_suite())
    test_response = developer.post_json(f"/v1/targets/{target['id']}/test")

    assert "secret" in test_response["error"]
    export_paths = [f"/v1/evaluations/runs/{run['id']}/export?format={export_format}" for export_format in EXTENSIONS]
    observable_data = [
        *(developer.send_request("GET", path).text.replace("\\", "") for path in export_paths),
        *(
            run,
            test_response,
            developer.list_results(run),
            developer.list_items("/v1/connections"),
            install.log.read_text(),
        ),
        *(developer.get_html(f"/quality/runs/{run['id']}{path}") for path in ("", "/cases/0")),
        *(
            install.execute_sql(f"SELECT * FROM {table}")
            for table in ("audit_events", "connections", "answers", "reports")
        ),
    ]
    assert SECRET not in str(observable_data)


def test_runs_share_the_connections_max_concurrency_and_a_short_run_is_not_starved(developer, endpoint):
    model = endpoint(delay=0.1)
    developer.connect_target(model, max_concurrency=4)
    long_run = developer.start_run(developer.create_suite(make_examples(2000)))
    wait_until(lambda: model.calls)

    assert developer.run_suite(developer.create_suite())["status"] == "passed"
    assert developer.get_run(long_run)["status"] == "running"
    assert model.max_in_flight == 4
    developer.post_json(f"/v1/evaluations/runs/{long_run['id']}/cancel")


@pytest.mark.sqlite_only
def test_calls_respect_requests_per_minute(developer, endpoint):
    model = endpoint()
    developer.connect_target(model, requests_per_minute=120)
    developer.run_suite(developer.create_suite())

    assert model.calls[-1].at - model.calls[0].at > 1


def test_cancelling_ends_the_run_and_keeps_its_answers(developer, endpoint):
    model = endpoint(delay=0.05)
    developer.connect_target(model, max_concurrency=2)
    run = developer.start_run(developer.create_suite(MANY_EXAMPLES))
    wait_until(lambda: developer.get_run(run)["progress"]["done"])

    cancelled_run = developer.post_json(f"/v1/evaluations/runs/{run['id']}/cancel", status=200)

    assert cancelled_run["status"] == "cancelled"
    assert cancelled_run["reason"] == "developer cancelled the run."
    wait_until(lambda: developer.get_html(f"/quality/runs/{run['id']}").select("#list tr"))
    assert 0 < len(developer.list_results(run)) <= len(model.calls) < 200
    assert developer.get_run(run)["status"] == "cancelled"


def test_a_finished_run_cannot_be_cancelled(developer, endpoint):
    developer.connect_target(endpoint())
    run = developer.run_suite(developer.create_suite())

    assert developer.post_json(f"/v1/evaluations/runs/{run['id']}/cancel", status=409)["code"] == "INVALID_TRANSITION"


def test_a_budget_stops_the_calls(developer, endpoint):
    model = endpoint()
    developer.connect_target(model, max_concurrency=1)
    run = developer.run_suite(developer.create_suite(MANY_EXAMPLES), budget_tokens=95)

    assert run["status"] == "inconclusive"
    assert len(model.calls) == 10
    assert run["tokens"] == 100


def test_characters_that_cannot_be_stored_do_not_stop_a_run(developer, endpoint):
    developer.connect_target(endpoint(lambda call: "a\x00b\ud83dc 1234567890123456789"))
    run = developer.run_suite(developer.create_suite([{"input": "nul\x00", "expected": "x\x00"}]))

    (result,) = developer.list_results(run)
    assert run["status"] == "failed"
    assert result["input"] == "nul\x00"
    assert result["output"] == "a\ufffdb\ufffdc 1234567890123456789"
    assert developer.get_html(f"/quality/runs/{run['id']}/cases/0").select("dialog")
