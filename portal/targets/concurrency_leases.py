"""Leases that divide a connection's `max_concurrency` among its runs, across all workers."""

import sqlalchemy as sa

from portal.core.db.sql import DatabaseClock
from portal.targets.models import ConcurrencyLease, Connection

_LEASE_SECONDS = 6
_ROTATION_SECONDS = 2


def renew_lease(database: sa.Connection, connection_id: int, run_id: int, in_flight: int) -> tuple[int, bool]:
    """Return the number of concurrent requests allocated to `run_id`, and whether the allocation is stable."""
    # The update locks the connection's row, so that two runs cannot both take the same free slots.
    max_concurrency, now = database.execute(
        sa.update(Connection)
        .filter_by(id=connection_id)
        .values(max_concurrency=Connection.max_concurrency)
        .returning(Connection.max_concurrency, DatabaseClock())
    ).one()
    is_own_or_expired = sa.or_(ConcurrencyLease.run_id == run_id, ConcurrencyLease.renewed_at < now - _LEASE_SECONDS)
    database.execute(sa.delete(ConcurrencyLease).filter_by(connection_id=connection_id).where(is_own_or_expired))
    query = sa.select(ConcurrencyLease.run_id, ConcurrencyLease.slots).filter_by(connection_id=connection_id)
    other_slots = dict(database.execute(query).all())
    run_ids = sorted([*other_slots, run_id])
    # The remainder rotates round-robin, so that no run starves when runs outnumber slots.
    index = (run_ids.index(run_id) + int(now // _ROTATION_SECONDS)) % len(run_ids)
    fair_share = max_concurrency // len(run_ids) + (index < max_concurrency % len(run_ids))
    allocated_slots = max(0, min(fair_share, max_concurrency - sum(other_slots.values())))
    leased_slots = max(allocated_slots, in_flight)
    values = {"connection_id": connection_id, "run_id": run_id, "slots": leased_slots, "renewed": now}
    database.execute(sa.insert(ConcurrencyLease), values)
    return allocated_slots, leased_slots == allocated_slots == fair_share and fair_share > 0


def release_leases(database: sa.Connection, run_id: int) -> None:
    database.execute(sa.delete(ConcurrencyLease).filter_by(run_id=run_id))
