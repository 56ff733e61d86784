"""Scoring an answer without delaying the event loop, where the delay would count as the latency of other calls."""

import asyncio
import time
from collections.abc import Mapping
from typing import Any

from gatebook.common.strict_json import Json
from gatebook.engine.plan import ScorerAssignment
from gatebook.providers.answer import Answer
from gatebook.providers.client import EndpointClient
from gatebook.scorers.base import Score
from gatebook.scorers.context import ScoringContext
from gatebook.scorers.execution import run_remote_scorer, run_scorer, run_slow_scorer

_MAX_UNPACED_SECONDS = 0.0002
_AVERAGE_WEIGHT = 0.1


class AnswerScoring:
    def __init__(self, clients: Mapping[str, EndpointClient]) -> None:
        """`clients` are those of the remote scorers, by label."""
        self._clients = clients
        # A moving average of the time that one answer's inline scorers take.
        self._inline_seconds = 0.0
        self._pacing_lock = asyncio.Lock()

    async def score_answer(
        self,
        example: Json,
        answer: Answer,
        assignments: list[ScorerAssignment],
        cached_scores: Mapping[int, Score] | None,
    ) -> list[Score]:
        if self._inline_seconds > _MAX_UNPACED_SECONDS:
            # One answer for each iteration of the loop, so that responses which arrive together are read first.
            async with self._pacing_lock:
                await asyncio.sleep(0)
        scores: list[Any] = []
        deferred, start_time = [], time.perf_counter()
        context = ScoringContext(example, answer)
        for index, (planned, _) in enumerate(assignments):
            context.is_inverted = planned.is_inverted
            if cached_scores and index in cached_scores:
                scores.append(cached_scores[index])
            elif planned.label in self._clients or planned.scorer.is_slow(context):
                deferred.append((index, planned))
                scores.append(None)
            else:
                scores.append(run_scorer(planned.scorer, planned.scale, context))
        self._inline_seconds += (time.perf_counter() - start_time - self._inline_seconds) * _AVERAGE_WEIGHT
        for index, planned in deferred:
            context.is_inverted = planned.is_inverted
            if client := self._clients.get(planned.label):
                scores[index] = await run_remote_scorer(planned.scorer, planned.scale, context, client)
            else:
                scores[index] = await run_slow_scorer(planned.scorer, planned.scale, context)
        return scores
