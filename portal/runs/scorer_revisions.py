"""What an upgrade that corrects a scorer does to the scores of earlier revisions."""

import sqlalchemy as sa

from gatebook.common.clock import get_utc_now
from gatebook.common.statuses import AttemptStatus
from gatebook.scorers.registry import format_revisions
from portal.core.db.session import db
from portal.runs.models import Attempt, Report, Result, Run
from portal.suites.models import SuiteVersion


def get_current_revisions(version: SuiteVersion) -> str:
    return format_revisions({pin["kind"] for pin in (version.pins or {})["scorers"].values()})


def discard_outdated_results(run: Run) -> None:
    """Call when a worker claims `run`. If it was started before the upgrade, its stored answers are scored again."""
    revisions = get_current_revisions(run.version)
    if run.done and not run.finished and (run.scorer_revisions or "") != revisions:
        # A result without an answer has no score, and records the target's error.
        is_scored = (Result.run_id == run.id) & Result.answer_run_id.is_not(None)
        run.done -= db.session.connection().execute(sa.delete(Result).where(is_scored)).rowcount
    if not run.finished:
        run.scorer_revisions = revisions


def supersede_outdated_reports() -> None:
    """In every tenant, supersede the valid reports that an earlier revision scored, and expire their passes."""
    now, revisions = get_utc_now(), sa.func.coalesce(Run.scorer_revisions, "")
    is_valid = Report.superseded_at.is_(None) & (Report.expires_at > now)
    query = sa.select(Run.version_id, revisions).join(Report, Report.run_id == Run.id).where(is_valid, Run.done > 0)
    for version_id, stored_revisions in db.session.execute(query.distinct()).all():
        if stored_revisions != get_current_revisions(db.session.get_one(SuiteVersion, version_id)):
            run_ids = sa.select(Run.id).where(Run.version_id == version_id, revisions == stored_revisions)
            db.session.execute(sa.update(Report).where(is_valid, Report.run_id.in_(run_ids)).values(superseded_at=now))
            is_outdated_pass = (
                Attempt.run_id.in_(run_ids) & (Attempt.status == AttemptStatus.PASSED) & (Attempt.expires_at > now)
            )
            db.session.execute(sa.update(Attempt).where(is_outdated_pass).values(expires_at=now))
