"""Creating, updating and deleting suites, and changing the state of a version."""

import sqlalchemy as sa

from gatebook.common.errors import ConflictError, InvalidTransitionError
from gatebook.common.text import casefold_text
from gatebook.suites.definition import SuiteDefinition
from portal.audit.actions import AuditAction
from portal.audit.services import record_audit_event
from portal.core.actor import AccessRequirement, Actor
from portal.core.db.session import db
from portal.core.db.tenancy import add_to_tenant, lock_tenant
from portal.identity.projects import resolve_project
from portal.suites.approval_requests import outdate_actions
from portal.suites.drafts import start_draft
from portal.suites.models import ApprovalRequest, Suite, SuiteVersion, VersionState
from portal.suites.schemas import NewSuite, SuiteChange, SuiteTarget


def create_suite(actor: Actor, request: NewSuite, definition: SuiteDefinition) -> Suite:
    """Create a suite with `definition` as its draft version 1."""
    actor.require_access(AccessRequirement.WRITE)
    lock_tenant(actor)
    suite = Suite(
        project_id=resolve_project(actor, request.project).id, description=request.description, kind=request.kind
    )
    _set_name(actor, suite, request.name)
    _set_target(suite, request.target)
    _update_search_key(suite)
    add_to_tenant(actor, suite)
    record_audit_event(actor, AuditAction.SUITE_CREATED, suite, name=suite.name, target=str(suite.target))
    start_draft(actor, suite, definition)
    return suite


def require_unique_name(actor: Actor, name: str, suite_id: int | None = None) -> None:
    # Names are unique per tenant, including the projects that a project-scoped API key cannot read.
    in_tenant = Suite.is_visible_to(Actor.as_system(actor.tenant_id))
    existing_id = db.session.scalar(sa.select(Suite.id).where(in_tenant, Suite.name_key == casefold_text(name)))
    if existing_id not in (None, suite_id):
        raise ConflictError(f"A suite named {name} exists. Choose another name.", field="name")


def _set_name(actor: Actor, suite: Suite, name: str) -> None:
    require_unique_name(actor, name, suite.id)
    suite.name, suite.name_key = name, casefold_text(name)


def _set_target(suite: Suite, target: SuiteTarget) -> None:
    suite.target_type, suite.target_ref, suite.target_version = target.type, target.ref, target.version


def _update_search_key(suite: Suite) -> None:
    # PostgreSQL limits an index entry to 2,704 bytes, which three names of 4-byte characters would exceed.
    version = (suite.target_version or "").encode()[:200].decode(errors="ignore")
    suite.search_key = casefold_text(f"{suite.name}\n{suite.target._replace(version=version)}")


def update_suite(actor: Actor, suite: Suite, change: SuiteChange) -> None:
    actor.require_access(AccessRequirement.WRITE)
    lock_tenant(actor)
    if change.name is not None:
        _set_name(actor, suite, change.name)
    if change.description is not None:
        suite.description = change.description
    suite.kind = change.kind or suite.kind
    if target := change.target:
        if (target.type, target.ref) != (suite.target_type, suite.target_ref):
            if suite.activation:
                message = f"The suite has been active for {suite.target.family}, so only target.version can change."
                raise InvalidTransitionError(message, field="target")
            # An approval is valid only for the target that the approver reviewed.
            outdate_actions(actor, ApprovalRequest.suite_id == suite.id, "The suite's target changed.")
        _set_target(suite, target)
    _update_search_key(suite)
    if change.archived:
        if (active_version := suite.find_version_in_state(VersionState.ACTIVE)) and active_version.content["blocking"]:
            message = "The suite's active version is blocking. Activate a non-blocking version before archiving."
            raise InvalidTransitionError(message, field="archived")
        outdate_actions(actor, ApprovalRequest.suite_id == suite.id, "The suite was archived.")
    if change.archived is not None:
        suite.archived = change.archived
    details = {"name": suite.name, "kind": suite.kind, "target": str(suite.target), "archived": suite.archived}
    record_audit_event(actor, AuditAction.SUITE_CHANGED, suite, **details)


def delete_suite(actor: Actor, suite: Suite) -> None:
    actor.require_access(AccessRequirement.WRITE)
    lock_tenant(actor)
    if suite.activation:
        raise InvalidTransitionError("A suite that has been active cannot be deleted. Archive it instead.")
    outdate_actions(actor, ApprovalRequest.suite_id == suite.id, "The suite was deleted.")
    suite.deleted = True
    record_audit_event(actor, AuditAction.SUITE_DELETED, suite, name=suite.name)


def move_version(actor: Actor, version: SuiteVersion, new_state: VersionState) -> None:
    actor.require_access(AccessRequirement.ACTIVATE)
    lock_tenant(actor)
    if version.state not in (VersionState.REVIEW, VersionState.SHADOW, VersionState.CANARY):
        raise InvalidTransitionError(
            f"Version {version.number} is {version.state}. Only a version in review, shadow or canary can be moved."
        )
    suite = version.suite
    record_audit_event(
        actor,
        AuditAction.SUITE_MOVED,
        suite,
        name=suite.name,
        version=version.number,
        before=version.state,
        to=new_state,
    )
    version.state = new_state
    suite.refresh_summary()
    if new_state == VersionState.RETIRED:
        outdate_actions(actor, ApprovalRequest.version_id == version.id, "The version was retired.")
