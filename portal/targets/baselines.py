"""A family's promoted version and its baseline. They differ after an override, a rollback or a reset."""

from collections.abc import Collection, Sequence

import sqlalchemy as sa

from gatebook.common.target_names import TargetName
from portal.core.actor import Actor
from portal.core.db.session import db
from portal.targets.models import TargetVersion


def _select_family(tenant_id: int, family: str) -> sa.Select[TargetVersion]:
    return sa.select(TargetVersion).filter_by(tenant_id=tenant_id, family=family)


def find_promoted_version(tenant_id: int, family: str) -> TargetVersion | None:
    query = _select_family(tenant_id, family).where(TargetVersion.promotion_rank.is_not(None))
    return db.session.scalars(query.order_by(TargetVersion.promotion_rank.desc()).limit(1)).first()


def find_rollback_destination(tenant_id: int, family: str) -> TargetVersion | None:
    """The most recent version before the promoted one that was promoted on a pass."""
    current = find_promoted_version(tenant_id, family)
    if current is None:
        return None
    query = _select_family(tenant_id, family).where(
        TargetVersion.promotion_rank < current.promotion_rank, is_rollback_allowed()
    )
    return db.session.scalars(query.order_by(TargetVersion.promotion_rank.desc()).limit(1)).first()


def is_rollback_allowed() -> sa.ColumnElement[bool]:
    return TargetVersion.was_promoted_on_pass.is_(True)


def list_baselines(tenant_id: int, family: str) -> list[TargetVersion]:
    """The baseline, followed by the one before it, with which the baseline itself is compared."""
    query = _select_family(tenant_id, family).where(TargetVersion.baseline_rank.is_not(None))
    return list(db.session.scalars(query.order_by(TargetVersion.baseline_rank.desc()).limit(2)))


def select_baseline(target: TargetVersion, baselines: Sequence[TargetVersion]) -> TargetVersion | None:
    return next((baseline for baseline in baselines if baseline is not target), None)


def find_promoted_baseline(target: TargetVersion) -> TargetVersion | None:
    return select_baseline(target, list_baselines(target.tenant_id, target.family))


def reset_baseline(tenant_id: int, target_name: TargetName) -> None:
    """Make `target_name` the only baseline. Without a version it leaves none."""
    query = _select_family(tenant_id, target_name.family)
    for version in db.session.scalars(query.where(TargetVersion.trusted_runs.is_not(None))).all():
        version.baseline_rank = 1 if version.name == str(target_name) else None


def get_promoted_ids(actor: Actor, families: Collection[str]) -> set[int]:
    """The ids of the promoted versions of `families`."""
    query = sa.select(TargetVersion.family, TargetVersion.id).where(TargetVersion.is_visible_to(actor))
    query = query.where(TargetVersion.family.in_(families), TargetVersion.promotion_rank.is_not(None))
    return set(dict(db.session.execute(query.order_by(TargetVersion.promotion_rank)).all()).values())
