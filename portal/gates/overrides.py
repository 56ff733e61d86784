"""Temporary gate overrides for one target version. Like any approval request, each needs a second user's approval."""

from gatebook.common.clock import get_utc_now
from gatebook.common.errors import InvalidTransitionError
from portal.audit.actions import AuditAction
from portal.audit.services import record_audit_event
from portal.core.actor import AccessRequirement, Actor
from portal.core.db.tenancy import find_one_or_none, lock_tenant
from portal.gates.gate import list_active_overrides
from portal.gates.schemas import NewOverride
from portal.gates.target_requests import open_target_request
from portal.suites.models import ActionKind, ApprovalRequest
from portal.targets.models import TargetVersion
from portal.targets.schemas import NewTarget
from portal.targets.versions import create_target


def request_override(actor: Actor, request: NewOverride) -> ApprovalRequest:
    actor.require_access(AccessRequirement.ACTIVATE)
    lock_tenant(actor)
    # A version that is not connected yet becomes a recorded one, so that nothing else can take its name.
    target = find_one_or_none(TargetVersion, actor, name=request.target) or create_target(
        actor, NewTarget(target=request.target, kind="recorded")
    )
    freeze_target(target)
    return open_target_request(actor, ActionKind.OVERRIDE_GATE, "evalbook.override.v1", request.model_dump(), target)


def freeze_target(target: TargetVersion) -> None:
    """What is let through must be what its approver saw."""
    target.is_immutable = True


def end_override(actor: Actor, action: ApprovalRequest) -> None:
    """End an active override. This restores the gate, so it needs no approval."""
    actor.require_access(AccessRequirement.ACTIVATE)
    lock_tenant(actor)
    if action.override_until is None:
        raise InvalidTransitionError(f"Request {action.public_id} is not an active override.")
    end_target_overrides(actor, action.target or "")


def end_target_overrides(actor: Actor, target: str) -> None:
    for action in list_active_overrides(Actor.as_system(actor.tenant_id), [target]):
        action.ended_at = get_utc_now()
        record_audit_event(actor, AuditAction.ACTION_OVERRIDE_ENDED, action, target=target)
