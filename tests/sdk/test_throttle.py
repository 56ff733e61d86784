import asyncio

import pytest

from gatebook.common.event_loop import run_coroutine
from gatebook.providers.throttle import RunStoppedError, Throttle


async def start_requests(throttle, count):
    """Start `count` acquisitions, and let those that can proceed do so."""
    tasks = [asyncio.create_task(throttle.acquire_slot()) for _ in range(count)]
    await asyncio.sleep(0)
    await asyncio.sleep(0)
    return tasks


def create_throttle(slot_count, requests_per_minute=None):
    throttle = Throttle(8, requests_per_minute)
    throttle.set_allocated_slots(slot_count)
    return throttle


@pytest.mark.parametrize(("slot_count", "in_flight"), [(0, 0), (3, 3), (8, 8), (50, 8)])
def test_requests_in_flight_stay_within_the_allocation_and_the_maximum(slot_count, in_flight):
    async def count_started():
        return sum(task.done() for task in await start_requests(create_throttle(slot_count), 20))

    assert run_coroutine(count_started()) == in_flight


def test_a_released_slot_goes_to_the_longest_waiter():
    async def release_one():
        throttle = create_throttle(1)
        waiters = (await start_requests(throttle, 3))[1:]
        throttle.release_slot()
        latecomers = await start_requests(throttle, 1)
        return [task.done() for task in waiters + latecomers]

    assert run_coroutine(release_one()) == [True, False, False]


@pytest.mark.parametrize(("success_count", "in_flight"), [(0, 4), (100, 8)])
def test_a_burst_of_overloads_halves_the_limit_once_and_successes_restore_it(success_count, in_flight):
    async def count_started():
        throttle = create_throttle(8)
        for _ in range(5):
            throttle.record_overload()
        for _ in range(success_count):
            throttle.record_success()
        await start_requests(throttle, 20)
        return throttle.in_flight

    assert run_coroutine(count_started()) == in_flight


def test_a_rate_limit_delays_the_second_request_although_slots_are_free():
    async def count_started():
        return sum(task.done() for task in await start_requests(create_throttle(8, requests_per_minute=1), 5))

    assert run_coroutine(count_started()) == 1


def test_a_stop_fails_waiters_backoffs_and_later_requests():
    async def stop_requests():
        throttle = create_throttle(0)
        tasks = [*await start_requests(throttle, 1), asyncio.create_task(throttle.wait_for_backoff(3600))]
        throttle.stop_requests()
        return await asyncio.gather(*tasks, throttle.acquire_slot(), return_exceptions=True)

    assert list(map(type, run_coroutine(stop_requests()))) == [RunStoppedError] * 3
