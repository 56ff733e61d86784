"""Creating, saving and discarding a suite's draft. A suite has at most one."""

import sqlalchemy as sa

from gatebook.common.errors import ConflictError, NotFoundError, VersionFrozenError
from gatebook.suites.definition import SuiteDefinition
from portal.audit.actions import AuditAction
from portal.audit.services import record_audit_event
from portal.core.actor import AccessRequirement, Actor, merge_users
from portal.core.db.base import generate_id
from portal.core.db.session import db
from portal.core.db.tenancy import lock_tenant
from portal.datasets.models import DatasetVersion
from portal.datasets.versions import find_frozen_version
from portal.suites.models import Suite, SuiteVersion, VersionState
from portal.suites.pins import apply_known_default_comparators


def get_suite_version(suite: Suite, number: int) -> SuiteVersion:
    for version in suite.versions:
        if version.number == number:
            return version
    raise NotFoundError(f"Suite {suite.name} has no version {number}.", field="version")


def require_draft(version: SuiteVersion, etag: str | None = None) -> None:
    # Query the database, because the draft may have been discarded while this transaction waited for the lock.
    state = db.session.scalar(sa.select(SuiteVersion.state).filter_by(id=version.id))
    if state is None:
        raise ConflictError("This draft was discarded. Start a new one.")
    if state != VersionState.DRAFT:
        raise VersionFrozenError(f"Version {version.number} is frozen. Start a new draft from it to change it.")
    if etag is not None and etag != version.etag:
        raise ConflictError(
            "Someone saved or replaced this draft after you opened it, so nothing was done. Reload to see their change."
        )


def list_referenced_datasets(actor: Actor, definition: SuiteDefinition) -> list[DatasetVersion]:
    references = dict.fromkeys((check.dataset_ref, check.dataset_version) for check in definition.checks)
    versions = (find_frozen_version(actor, ref, number) for ref, number in references if ref)
    return list(dict.fromkeys(filter(None, versions)))


def start_draft(actor: Actor, suite: Suite, definition: SuiteDefinition) -> SuiteVersion:
    actor.require_access(AccessRequirement.WRITE)
    lock_tenant(actor)
    if draft := suite.find_version_in_state(VersionState.DRAFT):
        raise ConflictError(f"Version {draft.number} is a draft already. Edit it, or discard it first.")
    draft = SuiteVersion(
        number=max((version.number for version in suite.versions), default=0) + 1, state=VersionState.DRAFT, authors=[]
    )
    with db.session.no_autoflush:
        suite.versions.append(draft)
        _write_draft(actor, draft, definition)
    record_audit_event(actor, AuditAction.SUITE_DRAFTED, suite, name=suite.name, version=draft.number)
    db.session.flush()
    return draft


def _write_draft(actor: Actor, draft: SuiteVersion, definition: SuiteDefinition) -> None:
    draft.case_count = sum(version.example_count for version in list_referenced_datasets(actor, definition))
    draft.content, draft.blocking, draft.etag = definition.model_dump(), definition.blocking, generate_id()
    draft.comparative = definition.decision.comparative
    draft.authors = merge_users(draft.authors, actor.user)
    draft.is_written_by_key = draft.is_written_by_key or actor.key_id is not None
    draft.suite.refresh_summary()


def copy_to_draft(actor: Actor, suite: Suite, from_version: int | None) -> SuiteVersion:
    source = get_suite_version(suite, from_version) if from_version else None
    definition = SuiteDefinition.model_validate(source.content) if source else SuiteDefinition.create_empty()
    return start_draft(actor, suite, definition)


def save_draft(actor: Actor, draft: SuiteVersion, definition: SuiteDefinition, etag: str | None) -> None:
    actor.require_access(AccessRequirement.WRITE)
    apply_known_default_comparators(actor, definition)
    lock_tenant(actor)
    require_draft(draft, etag)
    _write_draft(actor, draft, definition)
    record_audit_event(actor, AuditAction.SUITE_DRAFT_SAVED, draft.suite, name=draft.suite.name, version=draft.number)


def discard_draft(actor: Actor, draft: SuiteVersion, etag: str | None = None) -> None:
    actor.require_access(AccessRequirement.WRITE)
    lock_tenant(actor)
    require_draft(draft, etag)
    suite = draft.suite
    record_audit_event(actor, AuditAction.SUITE_DRAFT_DISCARDED, suite, name=suite.name, version=draft.number)
    suite.versions.remove(draft)
    suite.refresh_summary()
