"""Playwright leaves an event loop running on the test's thread, and so do notebooks."""

import asyncio

import pytest

from gatebook.common.event_loop import run_coroutine


def call_inside_event_loop(function):
    async def call_function():
        return function()

    return run_coroutine(call_function())


def test_an_exception_reaches_a_caller_inside_an_event_loop():
    with pytest.raises(TimeoutError):
        call_inside_event_loop(lambda: run_coroutine(asyncio.wait_for(asyncio.Event().wait(), 0)))


@pytest.mark.sqlite_only
def test_a_target_is_tested_from_a_thread_with_a_running_event_loop(developer, endpoint):
    target = developer.connect_target(endpoint())

    response = call_inside_event_loop(lambda: developer.post_json(f"/v1/targets/{target['id']}/test"))

    assert response["answer"]["text"] == "hello."


@pytest.mark.sqlite_only
def test_a_scorer_is_tested_from_a_thread_with_a_running_event_loop(developer):
    body = {"kind": "exact_match", "example": {"input": "1 + 1", "expected": "2"}, "output": "2"}

    assert call_inside_event_loop(lambda: developer.post_json("/v1/scorers/try", body))["passed"]
