"""Simulates the passing of time by moving one target family's stored timestamps into the past."""

from datetime import timedelta

import sqlalchemy as sa

from portal.core.db.session import db
from portal.core.db.tenancy import Tenant
from portal.runs.models import Attempt, Report, Run
from portal.targets.models import Execution, TargetVersion


def advance_clock(tenant, family, hours):
    target_ids = sa.select(TargetVersion.id).filter_by(family=family).join(Tenant).where(Tenant.name == tenant.name)
    run_ids = sa.select(Run.id).where(Run.target_id.in_(target_ids))
    columns_and_conditions = (
        (Attempt.expires_at, Attempt.target_id.in_(target_ids)),
        (Execution.created_at, Execution.target_id.in_(target_ids)),
        (Run.started_at, Run.id.in_(run_ids)),
        (Run.created_at, Run.id.in_(run_ids)),
        (Report.expires_at, Report.run_id.in_(run_ids)),
    )
    with tenant.install.begin_transaction():
        for column, condition in columns_and_conditions:
            for row in db.session.scalars(sa.select(column.class_).where(condition)).all():
                setattr(row, column.key, getattr(row, column.key) - timedelta(hours=hours))
