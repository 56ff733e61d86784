"""Activating an approved suite version, entirely within the caller's transaction."""

from portal.audit.actions import AuditAction
from portal.audit.services import record_audit_event
from portal.core.actor import Actor
from portal.core.db.session import db
from portal.links.models import EventType
from portal.links.outbox import publish_event
from portal.runs.reports.queries import supersede_reports
from portal.suites.approval_requests import outdate_actions
from portal.suites.models import ApprovalRequest, SuiteVersion, VersionState
from portal.suites.responses import serialize_peer_suite


def activate_version(actor: Actor, version: SuiteVersion) -> None:
    suite = version.suite
    previous_version = suite.find_version_in_state(VersionState.ACTIVE)
    if previous_version:
        previous_version.state = VersionState.RETIRED
        # Flush before activating `version`, or the update violates uq_suite_versions_one_active.
        db.session.flush()
        supersede_reports(previous_version)
    version.state = VersionState.ACTIVE
    suite.active_version = version.number
    suite.activation += 1
    suite.refresh_summary()
    outdate_actions(actor, ApprovalRequest.suite_id == suite.id, f"Version {version.number} became the gate.")
    previous_fields = {
        "previous_version": previous_version and previous_version.number,
        "previous_digest": previous_version and previous_version.digest,
    }
    record_audit_event(
        actor,
        AuditAction.SUITE_ACTIVATED,
        suite,
        name=suite.name,
        version=version.number,
        digest=version.digest,
        **previous_fields,
    )
    publish_event(
        actor,
        {suite.project_id},
        EventType.SUITE_ACTIVATED,
        serialize_peer_suite(suite, version) | previous_fields | {"approved_by": actor.user},
    )
