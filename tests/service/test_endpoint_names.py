"""Endpoint names are strings, so mypy cannot detect a stale reference to a renamed view."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
ENDPOINT_REFERENCE = re.compile(r"""\b(?:url_for|redirect_to)\(\s*["']([\w.]+)["']""")


@pytest.mark.sqlite_only
def test_every_referenced_endpoint_exists(install):
    paths = [*ROOT.glob("templates/**/*.html"), *ROOT.glob("portal/**/*.py")]
    referenced = {endpoint for path in paths for endpoint in ENDPOINT_REFERENCE.findall(path.read_text())}

    assert len(referenced) > 50
    assert referenced - install.app.view_functions.keys() == set()
