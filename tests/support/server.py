import contextlib
import os
import re
import tempfile
from functools import cached_property
from pathlib import Path
from typing import NamedTuple
from unittest import mock

import requests
import sqlalchemy as sa

from portal.app import create_app
from portal.core.db.session import begin_transaction, db
from portal.core.settings import Settings
from tests.support.processes import ForkedProcess, stop_process_group, wait_until


class CommandResult(NamedTuple):
    status: int
    output: str


class ServerFixture:
    """A data directory and a database, shared by real `gatebook` processes and an in-process application."""

    def __init__(self, directory, database_url=None, launch=ForkedProcess, **settings):
        self.directory, self.url, self._launch, self._processes = directory, None, launch, []
        self.log = directory / "log"
        if database_url:
            settings |= {"database_url": database_url, "secret_key": "a key for tests only"}
        settings = {"data_dir": directory} | settings
        overrides = {f"GATEBOOK_{name.upper()}": str(value) for name, value in settings.items()}
        self.environment = {name: value for name, value in os.environ.items() if "GATEBOOK_" not in name} | overrides

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    def close(self):
        for process in self._processes:
            if process.poll() is None:
                stop_process_group(process)
        if "app" in vars(self):
            with self.app.app_context():
                db.engine.dispose()

    def start_command(self, *arguments, log=None, **environment):
        log = log or self.log
        log.touch()
        self._processes.append(self._launch(list(map(str, arguments)), self.environment | environment, log))
        return self._processes[-1]

    def run_command(self, *arguments, **environment):
        with tempfile.NamedTemporaryFile("r") as output:
            process = self.start_command(*arguments, log=Path(output.name), **environment)
            return CommandResult(process.wait(120), output.read())

    def start_server(self, *options, port=0):
        log_offset = len(self.log.read_text()) if self.log.exists() else 0
        process = self.start_command("serve", "--port", port, *options)

        def find_logged_url():
            assert process.poll() is None, self.log.read_text()
            return re.search(r"Gatebook is at (\S+)\n", self.log.read_text()[log_offset:])

        self.url = wait_until(find_logged_url)[1]
        probe_url = f"http://127.0.0.1:{port}" if port else self.url
        wait_until(lambda: requests.get(f"{probe_url}/{'healthz' if '--no-worker' in options else 'readyz'}").ok)
        return process

    @cached_property
    def app(self):
        with mock.patch.dict(os.environ, self.environment, clear=True):
            return create_app(Settings())

    @contextlib.contextmanager
    def begin_transaction(self):
        with self.app.app_context(), begin_transaction():
            yield

    def execute_sql(self, statement, **values):
        with self.begin_transaction():
            result = db.session.execute(sa.text(statement), values)
            return result.all() if result.returns_rows else result.rowcount
