import os
import secrets
import shutil
import socket
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import psycopg

from tests.support.skips import skip_for_missing_program


def find_free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


class Postgres:
    def __init__(self, pg_ctl, directory):
        self._pg_ctl, self._directory, self._port = pg_ctl, directory, find_free_port()
        # PostgreSQL refuses to run as root.
        self._user = "postgres" if os.geteuid() == 0 else None
        if self._user:
            shutil.chown(directory, self._user)
        self.control("initdb", "-o", "--username=postgres --auth=trust --encoding=UTF8 --locale=C.UTF-8 --no-sync")

    def control(self, *arguments):
        command = [self._pg_ctl, "-D", f"{self._directory}/data", "-l", f"{self._directory}/log", *arguments]
        subprocess.run(command, check=True, user=self._user, cwd=self._directory, stdout=subprocess.DEVNULL)

    def start(self):
        settings = "-F -c max_connections=300 -c autovacuum=off -c full_page_writes=off"
        self.control("start", "-o", f"-h 127.0.0.1 -p {self._port} -k {self._directory} {settings}")

    def new_database(self):
        name, server_url = f"test_{secrets.token_hex(4)}", f"postgresql://postgres@127.0.0.1:{self._port}"
        with psycopg.connect(f"{server_url}/postgres", autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return f"{server_url}/{name}"


@contextmanager
def start_temporary_postgres():
    pg_ctl = shutil.which("pg_ctl") or max(Path("/usr/lib/postgresql").glob("*/bin/pg_ctl"), default=None)
    if pg_ctl is None:
        skip_for_missing_program("PostgreSQL")
    with tempfile.TemporaryDirectory() as directory:
        server = Postgres(pg_ctl, directory)
        server.start()
        try:
            yield server
        finally:
            server.control("stop", "-m", "immediate")
