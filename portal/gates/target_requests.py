"""Approval requests that concern a target as a whole: overrides and baseline resets."""

from gatebook.common.digests import compute_digest
from gatebook.common.errors import ConflictError
from gatebook.common.strict_json import Json
from gatebook.common.target_names import TargetName
from portal.core.actor import Actor
from portal.core.db.session import db
from portal.core.db.tenancy import find_one_or_none, select_for_tenant
from portal.gates.gate import list_guarding_suites
from portal.identity.projects import resolve_project
from portal.links.services import find_workspace
from portal.suites.approval_requests import open_action
from portal.suites.models import ActionKind, ActionStatus, ApprovalRequest
from portal.targets.models import TargetVersion


def open_target_request(
    actor: Actor, kind: ActionKind, schema: str, fields: Json, target: TargetVersion | None
) -> ApprovalRequest:
    """`fields` are the request's columns, with `target` and `reason`. Asking twice gives the same request."""
    fields = fields | {"target_digest": target.digest if target else None}
    request_digest = compute_digest({"schema": schema, **fields})
    open_request = find_one_or_none(ApprovalRequest, actor, digest=request_digest, status=ActionStatus.OPEN)
    if open_request and open_request.requested_by["id"] == actor.user["id"]:
        return open_request
    action = ApprovalRequest(
        project_id=_find_deciding_project_id(actor, fields["target"]),
        kind=kind,
        digest=request_digest,
        authors=[],
        needs_confirmation=actor.key_id is not None,
        **fields,
    )
    return open_action(actor, action, {name: value for name, value in fields.items() if name != "reason"}, {})


def list_open_target_requests(actor: Actor, target: TargetVersion) -> list[ApprovalRequest]:
    """The open overrides of `target`, and the open baseline resets of its family."""
    # Filtered by status and sorted in Python, or SQLite scans all the tenant's open requests.
    query = select_for_tenant(ApprovalRequest, actor).filter_by(version_id=None)
    query = query.where(ApprovalRequest.target.startswith(target.family, autoescape=True))
    open_actions = (action for action in db.session.scalars(query) if action.status == ActionStatus.OPEN)
    return [
        action
        for action in sorted(open_actions, key=lambda action: action.id)
        if action.target == target.name
        or (
            action.kind == ActionKind.RESET_BASELINE
            and TargetName.from_text(action.target or "").family == target.family
        )
    ]


def _find_deciding_project_id(actor: Actor, target: str) -> int:
    """The request affects all the target's suites, so a workspace that governs any of them must decide it."""
    suites = list_guarding_suites(actor.tenant_id, [TargetName.from_text(target)])
    linked_project_ids = {
        suite.project_id for suite in suites if suite.active_version and find_workspace(actor, suite.project_id)
    }
    if len(linked_project_ids) > 1:
        raise ConflictError(f"Several workspaces govern the suites of {target}, so none can approve this request.")
    return linked_project_ids.pop() if linked_project_ids else resolve_project(actor, None).id
