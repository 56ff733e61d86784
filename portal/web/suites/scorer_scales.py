"""The unit and default comparator of each scorer version, for the check editor's script."""

from contextlib import suppress

import sqlalchemy as sa

from gatebook.common.errors import DigestMismatchError
from gatebook.common.strict_json import Json
from gatebook.scorers.base import Scorer
from portal.core.actor import Actor
from portal.core.db.session import db
from portal.scorers.models import RegisteredScorer, ScorerVersion
from portal.scorers.versions import load_scorer


def _describe_scale(scorer: Scorer) -> Json:
    scale = scorer.get_scale()
    score_range = f"from {scale.low:g}" if scale.high is None else f"{scale.low:g} to {scale.high:g}"
    return {
        "unit": scorer.unit or f"score, {score_range}",
        "mean_comparator": "lte" if scale.direction == "lower" else "gte",
    }


def load_scorer_scales(actor: Actor) -> dict[str, Json]:
    """Map each scorer ref to the scale of its `active` version and, by number, of each version that differs from it."""
    query = (
        sa.select(RegisteredScorer.ref, RegisteredScorer.active_version, ScorerVersion)
        .select_from(ScorerVersion)
        .join(RegisteredScorer)
        .where(RegisteredScorer.is_visible_to(actor))
        .order_by(ScorerVersion.number != RegisteredScorer.active_version)
    )
    scales_by_ref: dict[str, Json] = {}
    for ref, active_number, version in db.session.execute(query):
        # Freezing reports a corrupt version. It must not prevent editing checks that use other scorers.
        with suppress(DigestMismatchError):
            scale, scales = _describe_scale(load_scorer(version)), scales_by_ref.setdefault(ref, {})
            if scale != scales.get("active"):
                scales["active" if version.number == active_number else str(version.number)] = scale
    return scales_by_ref
