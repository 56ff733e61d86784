"""`python -m tests.stored.write` dumps one object of every type from both databases. Never rewrite a dump."""

import json
import re
import sqlite3
import subprocess
import tempfile
from importlib.metadata import version
from pathlib import Path

from tests.support.mock_endpoints import MockServer
from tests.support.postgres import start_temporary_postgres
from tests.support.route_fixtures import create_url_values
from tests.support.server import ServerFixture
from tests.support.tenant import TenantFixture

SECRET_KEY, TENANT = "the key of the stored databases", "stored"


def get_dump_path(release, database):
    return Path(__file__).with_name(f"{release}.sql" if database == "sqlite" else f"{release}.{database}.sql")


def write_dump(database_url):
    dump = get_dump_path(version("gatebook"), "postgresql" if database_url else "sqlite")
    with tempfile.TemporaryDirectory() as directory, MockServer() as mocks, dump.open("x") as file:
        with ServerFixture(Path(directory), database_url) as install:
            install.environment["GATEBOOK_SECRET_KEY"] = SECRET_KEY
            install.start_server()
            tenant = TenantFixture(install)
            tenant.name = TENANT
            dump.with_suffix(".json").write_text(json.dumps(create_url_values(tenant, mocks.add), indent=2) + "\n")
        if database_url:
            sql = subprocess.check_output(
                ["pg_dump", "--inserts", "--no-owner", "--no-privileges", database_url], text=True
            )
            # Without comments and psql's own commands, so that a driver can execute it.
            file.write(re.sub(r"(?m)^(--.*|\\(un)?restrict .*|)\n", "", sql))
        else:
            print(*sqlite3.connect(Path(directory, "gatebook.db")).iterdump(), sep="\n", file=file)


if __name__ == "__main__":
    write_dump(None)
    with start_temporary_postgres() as postgres:
        write_dump(postgres.new_database())
