"""Relates audit events to suites through the stored requests and runs, since an event itself never changes."""

from collections.abc import Iterable

import sqlalchemy as sa

from portal.audit.schemas import AuditSearch
from portal.core.actor import Actor
from portal.core.db.session import db
from portal.core.db.tenancy import TenantModel
from portal.runs.models import Run
from portal.suites.models import ApprovalRequest, Suite


def select_related_objects(actor: Actor, search: AuditSearch) -> sa.CompoundSelect[str] | None:
    """The audit names of the suite in `search.object` and of its requests and runs. None unless `search.related`."""
    noun, _, public_id = search.object.partition(":")
    if not search.related or noun != Suite.noun:
        return None
    # Not `Suite.is_visible_to`, which excludes deleted suites.
    suite_id = sa.select(Suite.id).filter_by(tenant_id=actor.tenant_id, public_id=public_id)
    if actor.project_id:
        suite_id = suite_id.filter_by(project_id=actor.project_id)
    return sa.union_all(
        sa.select(sa.literal(search.object, sa.String)),
        *(
            sa.select(f"{model.noun}:" + model.public_id).where(model.suite_id == suite_id.scalar_subquery())
            for model in ((ApprovalRequest,) if search.hide_runs else (ApprovalRequest, Run))
        ),
    )


def load_event_subjects(actor: Actor, audit_names: Iterable[str]) -> dict[str, TenantModel]:
    """By audit name, the requests, runs and suites among `audit_names`."""
    name_parts = [name.partition(":") for name in audit_names]
    subjects: dict[str, TenantModel] = {}
    for model in (ApprovalRequest, Run, Suite):
        public_ids = {public_id for noun, _, public_id in name_parts if noun == model.noun}
        # The tenant is compared in Python: with it in the query, SQLite may prefer the tenant's index.
        for subject in db.session.scalars(sa.select(model).where(model.public_id.in_(public_ids))):
            if subject.tenant_id == actor.tenant_id:
                subjects[subject.audit_name] = subject
    return subjects
