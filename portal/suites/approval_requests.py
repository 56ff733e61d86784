"""Opening approval requests, and closing them with or without a decision."""

import sqlalchemy as sa

from gatebook.common.clock import get_utc_now
from gatebook.common.errors import ConflictError, ForbiddenError, InvalidTransitionError
from gatebook.common.strict_json import Json
from gatebook.suites.diff import diff_definitions, is_only_tightening
from portal.audit.actions import AuditAction
from portal.audit.services import record_audit_event
from portal.core.actor import AccessRequirement, Actor, merge_users
from portal.core.db.pagination import Page, paginate_query
from portal.core.db.session import db
from portal.core.db.tenancy import add_to_tenant, find_one_or_none, get_by_public_id, lock_tenant, select_for_tenant
from portal.identity.members import load_identities
from portal.links.models import EventType
from portal.links.outbox import enqueue_message
from portal.links.services import find_workspace
from portal.suites.models import (
    ActionKind,
    ActionStatus,
    ApprovalRequest,
    Authority,
    Suite,
    SuiteVersion,
    VersionState,
    list_rejections_since_approval,
)
from portal.suites.pins import list_new_pins, list_pin_authors
from portal.suites.request_search import match_request_text
from portal.suites.schemas import ActionSearch


def list_actions(actor: Actor, search: ActionSearch) -> Page[ApprovalRequest]:
    query = select_for_tenant(ApprovalRequest, actor)
    if search.status:
        query = query.filter_by(status=search.status)
    if search.suite_id:
        query = query.filter_by(suite_id=get_by_public_id(Suite, actor, search.suite_id).id)
    if search.q.strip():
        query = query.where(match_request_text(search.q.strip()))
    return paginate_query(query, search, ApprovalRequest.id, descending=True)


def list_earlier_rejections(actor: Actor, action: ApprovalRequest) -> list[ApprovalRequest]:
    """Return the rejections that the approver of the open `action` should know of, newest first."""
    if action.version:
        rejections = {*action.version.recent_rejections, *action.version.suite.recent_rejections}
        return sorted(rejections, key=lambda rejection: rejection.id, reverse=True)
    query = select_for_tenant(ApprovalRequest, actor).filter_by(kind=action.kind, target=action.target)
    return list_rejections_since_approval(db.session.scalars(query))


def select_latest_status(condition: sa.ColumnElement[bool]) -> sa.ScalarSelect[ActionStatus]:
    """A subquery for the status of the newest request that meets `condition`, which refers to the outer query."""
    query = sa.select(ApprovalRequest.status).where(condition)
    # By creation time, because ordering by id could make the planner scan the primary key for each outer row.
    return query.order_by(ApprovalRequest.created_at.desc()).limit(1).scalar_subquery()


def count_open_actions(actor: Actor) -> int:
    query = sa.select(sa.func.count()).where(ApprovalRequest.is_visible_to(actor))
    return db.session.scalar(query.where(ApprovalRequest.status == ActionStatus.OPEN)) or 0


def request_activation(
    actor: Actor, version: SuiteVersion, reason: str, pairs: list[Json] | None = None
) -> ApprovalRequest:
    actor.require_access(AccessRequirement.ACTIVATE)
    lock_tenant(actor)
    suite = version.suite
    if version.state == VersionState.DRAFT:
        raise InvalidTransitionError(f"Version {version.number} is a draft. Freeze it first.")
    if version.state == VersionState.ACTIVE:
        raise InvalidTransitionError(f"Version {version.number} is already active.")
    if suite.archived or suite.deleted:
        raise InvalidTransitionError("The suite is archived. Restore it first.")
    if open_request := find_one_or_none(ApprovalRequest, actor, version_id=version.id, status=ActionStatus.OPEN):
        if open_request.requested_by["id"] == actor.user["id"]:
            return open_request
        message = f"{open_request.requested_by['name']} has already requested activation of version {version.number}."
        raise ConflictError(message, action_id=open_request.public_id)
    active_version = suite.find_version_in_state(VersionState.ACTIVE)
    changes = diff_definitions(active_version.content, version.content) if active_version else []
    only_thresholds_changed = bool(changes) and all(change.is_threshold_change for change in changes)
    action = ApprovalRequest(
        project_id=suite.project_id,
        kind=ActionKind.CHANGE_THRESHOLD if only_thresholds_changed else ActionKind.ACTIVATE_VERSION,
        suite=suite,
        version=version,
        replaces=suite.active_version,
        digest=version.digest,
        reason=reason,
        # Compare with the current active version, which may have changed since `version` was frozen.
        authors=merge_users(version.authors, *list_pin_authors(actor, version.pins or {}, active_version)),
        needs_confirmation=is_confirmation_required(actor, version, active_version),
        pairs=pairs,
    )
    subject: Json = {
        "suite_id": suite.public_id,
        "suite": suite.name,
        "target": suite.target.family,
        "version": version.number,
    }
    serialized_changes = [change.to_dict() for change in changes]
    if action.kind == ActionKind.CHANGE_THRESHOLD:
        subject["changes"] = serialized_changes
    evidence = {"changes": serialized_changes, "content": version.content, "pins": version.pins, "pairs": pairs}
    return open_action(actor, action, subject, evidence)


def is_confirmation_required(actor: Actor, version: SuiteVersion, active_version: SuiteVersion | None) -> bool:
    """A key's change could be an approver's own, so a known person must vouch for one that may loosen the gate."""
    if active_version is None or is_only_tightening(active_version.content, version.content):
        return False
    scorers, datasets = list_new_pins(actor, version.pins or {}, active_version)
    flags = [scorer.is_written_by_key for scorer in scorers] + [dataset.is_written_by_key for dataset in datasets]
    # A key that asks to activate an earlier, looser version makes a change too.
    return actor.key_id is not None or version.is_written_by_key or any(flags)


def open_action(actor: Actor, action: ApprovalRequest, subject: Json, evidence: Json) -> ApprovalRequest:
    """Store `action`. `subject` goes into the audit event; `subject` and `evidence` go to a linked workspace."""
    workspace = find_workspace(actor, action.project_id)
    action.requested_by, action.authority = actor.user, Authority.MADEBOOK if workspace else Authority.STANDALONE
    add_to_tenant(actor, action)
    record_audit_event(
        actor,
        AuditAction.ACTION_REQUESTED,
        action,
        kind=action.kind,
        digest=action.digest,
        reason=action.reason,
        **subject,
    )
    if workspace:
        payload = {
            "action_id": action.public_id,
            "kind": action.kind,
            "digest": action.digest,
            "reason": action.reason,
            "needs_confirmation": action.needs_confirmation,
            "requested_by": load_identities(actor, [action.requested_by])[0].model_dump(),
            "authors": [identity.model_dump() for identity in load_identities(actor, action.authors)],
        }
        enqueue_message(actor, workspace, EventType.ACTION_REQUESTED, payload | subject | evidence)
    return action


def require_open(action: ApprovalRequest) -> None:
    if action.status != ActionStatus.OPEN:
        raise InvalidTransitionError(
            f"This request is {action.status} already. Open a new request if the change is still needed."
        )


def close_action(actor: Actor, action: ApprovalRequest, status: ActionStatus, comment: str | None) -> None:
    action.status, action.decided_at, action.comment = status, get_utc_now(), comment or None
    record_audit_event(
        actor, AuditAction(f"action.{status}"), action, kind=action.kind, digest=action.digest, comment=action.comment
    )
    if action.authority == Authority.MADEBOOK and (workspace := find_workspace(actor, action.project_id)):
        enqueue_message(actor, workspace, EventType.ACTION_CLOSED, {"action_id": action.public_id, "status": status})


def withdraw_action(actor: Actor, action: ApprovalRequest) -> None:
    actor.require_access(AccessRequirement.ACTIVATE)
    lock_tenant(actor)
    if action.requested_by["id"] != actor.user["id"]:
        message = f"Only the requester, {action.requested_by['name']}, can withdraw this request."
        raise ForbiddenError(message, required_roles=[])
    require_open(action)
    close_action(actor, action, ActionStatus.WITHDRAWN, None)


def outdate_actions(actor: Actor, condition: sa.ColumnElement[bool], reason: str) -> None:
    query = select_for_tenant(ApprovalRequest, actor).where(condition, ApprovalRequest.status == ActionStatus.OPEN)
    for action in db.session.scalars(query).all():
        close_action(actor, action, ActionStatus.OUTDATED, reason)
