"""Linking a project to the MadeBook workspace that decides its approval requests. Operator only."""

from portal.core.actor import Actor
from portal.core.db.tenancy import lock_tenant
from portal.identity.projects import resolve_project
from portal.links.models import Link, LinkKind
from portal.links.schemas import NewLink
from portal.links.services import create_link, find_workspace, remove_link
from portal.suites.approval_requests import outdate_actions
from portal.suites.models import ApprovalRequest

_OUTDATED_REASON = "The project's authority changed."


def link_workspace(operator: Actor, request: NewLink) -> tuple[Link, str]:
    unlink_workspace(operator, request.project)
    outdate_actions(
        operator, ApprovalRequest.project_id == resolve_project(operator, request.project).id, _OUTDATED_REASON
    )
    return create_link(operator, request, LinkKind.WORKSPACE)


def unlink_workspace(operator: Actor, project: str | None) -> bool:
    """Return whether `project` had a linked workspace."""
    lock_tenant(operator)
    workspace = find_workspace(operator, resolve_project(operator, project).id)
    if workspace:
        outdate_actions(operator, ApprovalRequest.project_id == workspace.project_id, _OUTDATED_REASON)
        remove_link(operator, workspace)
    return workspace is not None
