import pytest
import sqlalchemy as sa

from portal.core.db.session import db
from portal.targets.concurrency_leases import release_leases, renew_lease
from portal.targets.models import ConcurrencyLease


@pytest.fixture
def renew(install, developer, endpoint):
    """Renews a run's lease on a connection with 8 slots, and returns the run's allocation."""
    public_id = developer.create_connection(endpoint().url, max_concurrency=8)["id"]
    ((connection_id,),) = install.execute_sql("SELECT id FROM connections WHERE public_id = :id", id=public_id)

    def renew(run_id, in_flight=0):
        with install.begin_transaction():
            return renew_lease(db.session.connection(), connection_id, run_id, in_flight)[0]

    renew.connection_id = connection_id
    return renew


# Negative ids belong to no run on the shared server.
FIRST, SECOND = -1, -2


def test_two_runs_converge_on_equal_allocations(renew):
    assert [renew(run_id) for run_id in (FIRST, SECOND, FIRST, SECOND)] == [8, 0, 4, 4]


def test_slots_with_requests_in_flight_are_not_reallocated(renew):
    renew(FIRST)
    renew(SECOND)
    renew(FIRST, in_flight=7)

    assert renew(SECOND) == 1


def test_an_expired_lease_frees_its_slots(install, renew):
    renew(FIRST)
    with install.begin_transaction():
        db.session.execute(
            sa.update(ConcurrencyLease).filter_by(connection_id=renew.connection_id).values(renewed_at=0)
        )

    assert renew(SECOND) == 8


def test_a_released_lease_frees_its_slots(install, renew):
    renew(-3)
    with install.begin_transaction():
        release_leases(db.session.connection(), -3)

    assert renew(SECOND) == 8
