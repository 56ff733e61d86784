"""Each database has one real `gatebook serve` for all tests, and each test has a tenant of its own in it."""

import contextlib
import gc

import pytest
from hypothesis import settings

from tests.support.mock_endpoints import MockServer
from tests.support.postgres import start_temporary_postgres
from tests.support.server import ServerFixture
from tests.support.tenant import TenantFixture

DATABASES = ["sqlite", "postgresql"]
settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


# The same garbage collection threshold as the `gatebook` command.
gc.set_threshold(50_000)


def pytest_collection_modifyitems(items):
    """Each xdist worker gets a contiguous range, so most workers need only one database's server and no browser."""
    items.sort(key=lambda item: 0 if "page" in item.fixturenames else 2 if "postgresql" in item.name else 1)


def pytest_generate_tests(metafunc):
    if "database" in metafunc.fixturenames:
        marked_databases = [name for name in DATABASES if metafunc.definition.get_closest_marker(f"{name}_only")]
        default_databases = ["sqlite"] if "page" in metafunc.fixturenames else DATABASES
        metafunc.parametrize("database", marked_databases or default_databases)


@pytest.fixture(scope="session")
def postgres():
    with start_temporary_postgres() as server:
        yield server


@pytest.fixture
def new_install(database, request, tmp_path_factory):
    """Return a factory of empty installs, for a test that starts, stops or configures processes itself."""
    with contextlib.ExitStack() as cleanup:

        def create_install(**environment):
            url = request.getfixturevalue("postgres").new_database() if database == "postgresql" else None
            return cleanup.enter_context(ServerFixture(tmp_path_factory.mktemp("install"), url, **environment))

        yield create_install


@pytest.fixture(scope="session")
def shared_installs():
    installs = {}
    yield installs
    for install in installs.values():
        install.close()


@pytest.fixture
def install(database, shared_installs, request, tmp_path_factory):
    if database not in shared_installs:
        url = request.getfixturevalue("postgres").new_database() if database == "postgresql" else None
        shared_installs[database] = ServerFixture(tmp_path_factory.mktemp("install"), url)
        shared_installs[database].start_server()
    return shared_installs[database]


@pytest.fixture
def tenant(install):
    return TenantFixture(install)


@pytest.fixture
def developer(tenant):
    return tenant.developer


@pytest.fixture(scope="session")
def endpoints():
    with MockServer() as server:
        yield server


@pytest.fixture
def endpoint(endpoints):
    """Return a function that takes a handler and creates a mock endpoint on loopback."""
    return endpoints.add
