"""Results that a pipeline reports for executable scorers on a target version's commit."""

from datetime import datetime

import sqlalchemy as sa

from gatebook.common.errors import ConflictError
from gatebook.common.text import sanitize_text
from portal.audit.actions import AuditAction
from portal.audit.services import record_audit_event
from portal.core.actor import AccessRequirement, Actor
from portal.core.db.session import db
from portal.core.db.tenancy import lock_tenant
from portal.targets.models import Execution, TargetVersion
from portal.targets.schemas import NewExecution

_MAX_OUTPUT_CHARACTERS = 20_000


def record_execution(actor: Actor, target: TargetVersion, new_execution: NewExecution) -> Execution:
    actor.require_access(AccessRequirement.RUN)
    lock_tenant(actor)
    if target.commit not in (None, new_execution.commit):
        raise ConflictError(
            f"{target.name} has records for commit {target.commit}. Use a new version for {new_execution.commit}."
        )
    target.commit, target.is_immutable = new_execution.commit, True
    fields = new_execution.model_dump() | {"output": sanitize_text(new_execution.output[-_MAX_OUTPUT_CHARACTERS:])}
    db.session.add(execution := Execution(target_id=target.id, recorded_by=actor.user, **fields))
    record_audit_event(
        actor, AuditAction.TARGET_EXECUTED, target, target=target.name, **new_execution.model_dump(exclude={"output"})
    )
    db.session.flush()
    return execution


def list_executions(target: TargetVersion) -> list[Execution]:
    query = sa.select(Execution).filter_by(target_id=target.id).order_by(Execution.id.desc())
    return list(db.session.scalars(query.limit(200)))


def find_latest_execution(target: TargetVersion, scorer_digest: str, since: datetime) -> Execution | None:
    query = sa.select(Execution).filter_by(target_id=target.id, scorer_digest=scorer_digest)
    return db.session.scalars(query.where(Execution.created_at >= since).order_by(Execution.id.desc()).limit(1)).first()


def has_failed_execution(target: TargetVersion, scorer_digest: str, since: datetime) -> bool:
    conditions = (
        Execution.target_id == target.id,
        Execution.scorer_digest == scorer_digest,
        Execution.created_at >= since,
    )
    return bool(db.session.scalar(sa.select(sa.exists().where(*conditions, Execution.exit_status != 0))))
