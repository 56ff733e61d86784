"""Endpoints that fail at the transport or HTTP level."""

import asyncio
import itertools

import pytest
from aiohttp import web

from tests.support.factories import CASES, make_examples
from tests.support.mock_endpoints import get_last_word, make_error_response

pytestmark = pytest.mark.sqlite_only


def make_streaming_handler(chunk, interval_seconds, chunk_count):
    async def stream_response(call):
        response = web.StreamResponse()
        await response.prepare(call.request)
        for _ in itertools.repeat(None, chunk_count):
            await response.write(chunk)
            await asyncio.sleep(interval_seconds)
        return response

    return stream_response


def reset_connection(call):
    call.request.transport.abort()
    return "never sent"


@pytest.mark.parametrize(
    ("handler", "expected_message"),
    [
        (make_streaming_handler(b" ", 0.02, 5000), "The request timed out after 0.4 s"),
        (make_streaming_handler(b" " * 2**20, 0, 100), "larger than the limit of 2 MB"),
        (reset_connection, "The connection failed"),
    ],
    ids=["slow response", "100 MB response", "connection reset"],
)
def test_a_transport_failure_is_an_error_on_the_case(developer, endpoint, handler, expected_message):
    developer.connect_target(endpoint(handler), timeout_ms=400)
    run = developer.run_suite(developer.create_suite(CASES[:1]))

    assert run["status"] == "inconclusive"
    assert expected_message in developer.list_results(run)[0]["error"]


def test_a_run_passes_when_the_endpoint_rate_limits_half_of_its_calls(developer, endpoint):
    model = endpoint(lambda call: make_error_response(429, "slow down") if call.number % 2 else get_last_word(call))
    developer.connect_target(model, max_concurrency=64)

    assert developer.run_suite(developer.create_suite(make_examples(24), {"exact_match": 1}))["status"] == "passed"
