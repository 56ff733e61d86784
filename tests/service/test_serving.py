import os
import re
import signal

import pytest
import requests
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from portal.core.db.session import db
from tests.support.api_client import ApiClient
from tests.support.processes import get_worker_pid, start_cold, wait_until
from tests.support.tenant import TenantFixture


def test_the_migrations_build_the_schema_of_the_models(install):
    def is_model_object(name, kind, _):
        return kind != "table" or name in db.metadata.tables

    with install.begin_transaction():
        context = MigrationContext.configure(db.session.connection(), opts={"include_name": is_model_object})
        assert compare_metadata(context, db.metadata) == []


@pytest.mark.sqlite_only
def test_openapi_describes_every_api_route(install):
    document = ApiClient(install).get_json("/openapi.json")
    routes = {re.sub(r"<(?:\w+:)?(\w+)>", r"{\1}", rule.rule) for rule in install.app.url_map.iter_rules()}

    assert set(document["paths"]) == {route for route in routes if re.match(r"/v1/|(/\w+)?/api/", route)}
    assert set(re.findall(r"#/components/schemas/([\w.-]+)", str(document))) <= set(document["components"]["schemas"])


@pytest.mark.sqlite_only
def test_an_install_that_may_call_loopback_rejects_other_host_headers(install):
    assert requests.get(f"{install.url}/sign-in", headers={"Host": "evals.example.test"}).status_code == 400


def test_serve_prints_setup_instructions_when_empty_and_stops_cleanly_with_its_worker(new_install, database):
    install = new_install(launch=start_cold) if database == "sqlite" else new_install()
    server = install.start_server()
    assert "gatebook admin add-user" in install.log.read_text()
    worker_pid = get_worker_pid(server)

    os.kill(server.pid, signal.SIGTERM)

    assert server.wait(40) == 0
    with pytest.raises(ProcessLookupError):
        os.kill(worker_pid, 0)


def test_a_missing_worker_is_reported_and_the_run_waits_for_one(new_install):
    install = new_install()
    install.start_server("--no-worker")
    developer = TenantFixture(install).developer
    developer.record_outputs({"say one": "one"})
    run = developer.start_run(developer.create_suite([{"input": "say one", "expected": "one"}]))

    assert "No worker" in developer.get_json("/readyz", 503)["message"]
    assert "No worker is running" in developer.get_html(f"/quality/runs/{run['id']}").text
    install.start_command("worker")
    assert developer.wait_for_run(run)["status"] == "passed"
    assert wait_until(lambda: requests.get(f"{install.url}/readyz").ok)


@pytest.mark.sqlite_only
@pytest.mark.parametrize(
    ("setting", "expected_message"),
    [
        ({"database_url": "postgresql://127.0.0.1/x"}, "GATEBOOK_SECRET_KEY is required"),
        ({"allowed_networks": "office"}, "GATEBOOK_ALLOWED_NETWORKS"),
    ],
)
def test_the_error_for_an_invalid_setting_names_it(new_install, setting, expected_message):
    environment = {f"GATEBOOK_{name.upper()}": value for name, value in setting.items()}
    result = new_install().run_command("serve", **environment)

    assert result.status == 2
    assert expected_message in result.output
