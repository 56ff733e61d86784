"""Consistent online backups of an installation."""

import os
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

import sqlalchemy as sa

from gatebook.common.errors import ConflictError
from portal.core.settings import get_settings


def create_backup(output_directory: Path) -> list[Path]:
    """Write the database, and the generated key if any, to an empty `output_directory`. Return the file paths."""
    if output_directory.exists() and any(output_directory.iterdir()):
        raise ConflictError(f"{output_directory} is not empty. Use a new directory, so that no backup is overwritten.")
    output_directory.mkdir(mode=0o700, parents=True, exist_ok=True)
    url = sa.make_url(get_settings().sqlalchemy_url)
    partial_file = output_directory / "unfinished"
    partial_file.touch(0o600)
    # The file is renamed last, so that a partial backup never has the name of a complete one.
    if get_settings().database_url:
        _dump_postgresql(url, partial_file)
        files = [partial_file.rename(output_directory / "gatebook.dump")]
    else:
        _copy_sqlite(url, partial_file)
        files = [partial_file.rename(output_directory / "gatebook.db")]
    if not get_settings().secret_key:
        files.append(key_file := output_directory / "secret.key")
        key_file.touch(0o600)
        key_file.write_text(get_settings().master_key)
    return files


def _copy_sqlite(url: sa.URL, output_file: Path) -> None:
    try:
        with closing(sqlite3.connect(url.database or "", timeout=30)) as source:
            source.execute("VACUUM INTO ?", [str(output_file)])
    except sqlite3.Error as error:
        raise ConflictError(f"The backup failed: {error}") from None


def _dump_postgresql(url: sa.URL, output_file: Path) -> None:
    # The password is passed in PGPASSWORD, because arguments are visible in process lists.
    connection_url = sa.URL.create("postgresql", url.username, None, url.host, url.port, url.database, url.query)
    environment = dict(os.environ) | ({"PGPASSWORD": url.password} if url.password else {})
    command = ["pg_dump", "--format=custom", "--no-owner", f"--file={output_file}", str(connection_url)]
    process = subprocess.run(command, env=environment, capture_output=True, text=True)
    if process.returncode:
        raise ConflictError(f"pg_dump failed: {process.stderr.strip()}")
