"""Keeping the record of attempts. An attempt is a gating run together with its retries."""

import sqlalchemy as sa

from gatebook.common.statuses import AttemptStatus
from portal.core.db.session import db
from portal.runs.models import FAILURE_STATUSES, Attempt, Run
from portal.runs.outputs import has_changed_outputs
from portal.runs.queries import list_retries
from portal.targets.fingerprints import get_fingerprint
from portal.targets.models import TargetVersion


def find_attempt(run: Run) -> Attempt | None:
    """None if `run` could never gate."""
    if run.activation is None:
        return None
    return db.session.scalars(sa.select(Attempt).filter_by(origin_run_id=run.origin_id or run.id)).first()


def open_attempt(run: Run) -> None:
    """Call for a new gating run. A retry joins its origin's attempt."""
    if attempt := find_attempt(run):
        if attempt.status == AttemptStatus.VOID:
            attempt.status, attempt.run = AttemptStatus.RUNNING, run
        return
    target = run.target
    db.session.add(
        Attempt(
            suite_id=run.suite_id,
            activation=run.activation,
            target_id=target.id,
            target_digest=target.digest,
            fingerprint=get_fingerprint(target),
            baseline_id=run.baseline_id,
            origin_run_id=run.id,
            run=run,
            expires_at=run.expires_at,
        )
    )
    db.session.flush()


def update_attempt(run: Run, status: AttemptStatus, reason: str) -> None:
    """Record what `run` showed. A status with less precedence than the attempt's own changes nothing."""
    attempt = find_attempt(run)
    if attempt is None:
        return
    # A run that is cancelled counts as unfinished until its worker has seen whether any answer arrived.
    is_correction = attempt.run_id == attempt.origin_run_id == run.id and attempt.status == AttemptStatus.UNFINISHED
    if (is_correction and not list_retries(run)) or can_replace_status(attempt, run, status):
        attempt.status, attempt.reason, attempt.run = status, reason, run
        attempt.baseline_id, attempt.expires_at = run.baseline_id, run.expires_at
        if status == AttemptStatus.PASSED:
            attempt.has_changed_outputs = attempt.has_changed_outputs or has_changed_outputs(run)


def can_replace_status(attempt: Attempt, run: Run, status: AttemptStatus) -> bool:
    # The first excess of errors is void, so it would erase the outcome of the comparison.
    if status == AttemptStatus.ERROR_RATE_EXCEEDED and attempt.status in FAILURE_STATUSES:
        return attempt.status == status and run.id >= attempt.run_id
    # A cancelled run can be finalized after its retry has started.
    if status == AttemptStatus.VOID and run.id < attempt.run_id:
        return False
    return (status.precedence, run.id) >= (attempt.status.precedence, attempt.run_id)


def select_attempts(suite_id: int, activation: int | None, target: TargetVersion) -> sa.Select[Attempt]:
    query = sa.select(Attempt).filter_by(target_id=target.id, suite_id=suite_id, activation=activation)
    return query.filter_by(target_digest=target.digest).order_by(Attempt.id)


def list_counted_attempts(suite_id: int, activation: int | None, target: TargetVersion) -> list[Attempt]:
    """The attempts that are neither running nor void, oldest first."""
    query = select_attempts(suite_id, activation, target)
    attempts = list(db.session.scalars(query.where(Attempt.status.not_in((AttemptStatus.RUNNING, AttemptStatus.VOID)))))
    first_excess = next((attempt for attempt in attempts if attempt.status == AttemptStatus.ERROR_RATE_EXCEEDED), None)
    return [attempt for attempt in attempts if attempt is not first_excess]


def get_attempt_number(run: Run) -> int:
    """For a gating run, its attempt's rank among those that count. For another, its rank among all runs."""
    if attempt := find_attempt(run):
        return 1 + sum(
            other.id < attempt.id for other in list_counted_attempts(run.suite_id, run.activation, run.target)
        )
    query = sa.select(sa.func.count()).where(Run.target_id == run.target_id, Run.version_id == run.version_id)
    return db.session.scalar(query.where(Run.id <= run.id)) or 1
