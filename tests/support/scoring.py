"""Scoring one answer with the library, as the engine does."""

from gatebook.providers.answer import Answer
from gatebook.scorers.context import ScoringContext
from gatebook.scorers.execution import run_scorer
from gatebook.scorers.registry import get_scorer_kinds


def score_output(kind, answer, config=None, *, is_inverted=False, **example):
    """`answer` is an `Answer` or its text."""
    scorer = get_scorer_kinds()[kind].model_validate(config or {})
    answer = Answer(answer) if isinstance(answer, str) else answer
    return run_scorer(scorer, scorer.get_scale(), ScoringContext({"input": "question", **example}, answer, is_inverted))
