import json
import re

import pytest

from tests.support.releases import ReleaseFixture, make_agent

pytestmark = pytest.mark.sqlite_only


def test_promote_prints_the_url_of_the_release_record(pipeline, tenant, install):
    release = ReleaseFixture(tenant, 4)
    release.record_version(1, range(4))
    command = f"gatebook promote {release.family}@1"

    path = re.search(rf"Release record: {install.url}(\S+)", pipeline(command, 1))[1]

    assert tenant.reader.get_html(path).select_one(".banner h2").text == "Blocked"
    promotion = json.loads(pipeline(f"{command} --json", 1))
    assert promotion["record_url"] == f"{install.url}/releases/{promotion['id']}"


@pytest.mark.parametrize(("command", "expected_path"), [("promote", "releases"), ("run {0} --target", "quality/runs")])
def test_a_timeout_names_a_page(pipeline, tenant, install, endpoint, command, expected_path):
    release = ReleaseFixture(tenant, 4)
    release.connect_version(1, endpoint(make_agent(), delay=3))

    output = pipeline(f"gatebook {command} {{0}}@1 --timeout 0.1".format(release.family), 3)

    assert f"continues at {install.url}/{expected_path}/" in output
