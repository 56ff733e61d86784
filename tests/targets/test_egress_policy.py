"""Address ranges are tested by classification only. The only connections are to the test's own mock server."""

from ipaddress import ip_network

import pytest

from gatebook.providers.egress_policy import EgressPolicy
from tests.support.tenant import TenantFixture

DEFAULT_POLICY = EgressPolicy((), allow_loopback=False)
ALLOW_ALL_POLICY = EgressPolicy((ip_network("0.0.0.0/0"), ip_network("::/0")), allow_loopback=True)


@pytest.mark.parametrize(
    "address",
    [
        *("169.254.169.254", "fe80::1%eth0", "fd00:ec2::254", "100.100.100.200", "0.0.0.0", "::", "224.0.0.1"),
        *("::ffff:169.254.169.254", "64:ff9b::a9fe:a9fe", "2002:a9fe:a9fe::", "::a9fe:a9fe"),
    ],
)
def test_link_local_and_metadata_addresses_are_blocked_even_if_allowlisted(address):
    assert "always blocks" in ALLOW_ALL_POLICY.get_block_reason(address)


@pytest.mark.parametrize(
    "address",
    ["10.0.0.1", "192.168.1.1", "100.64.0.1", "127.0.0.1", "::1", "fc00::1", "192.0.0.9", "64:ff9b::a00:1", "::7f00:1"],
)
def test_private_addresses_are_blocked_unless_allowlisted(address):
    assert "GATEBOOK_ALLOWED_NETWORKS" in DEFAULT_POLICY.get_block_reason(address)
    assert ALLOW_ALL_POLICY.get_block_reason(address) is None


@pytest.mark.parametrize("address", ["93.184.216.34", "2606:2800:220:1::1", "64:ff9b::5db8:d822"])
def test_public_addresses_are_allowed(address):
    assert DEFAULT_POLICY.get_block_reason(address) is None


@pytest.mark.sqlite_only
@pytest.mark.parametrize(("networks", "allowed"), [("", False), ("10.0.0.0/8, 127.0.0.0/8", True)])
def test_a_public_deployment_calls_loopback_only_if_it_is_allowlisted(new_install, endpoint, networks, allowed):
    install = new_install(allowed_networks=networks)
    install.start_server("--no-worker")
    developer, model = TenantFixture(install).developer, endpoint()
    ip_target = developer.connect_target(model, "helper@1")
    model.url = model.url.replace("127.0.0.1", "localhost")
    hostname_target = developer.connect_target(model, "helper@2")
    install.app.config["SETTINGS"].base_url = "http://evals.example.test"

    errors = [
        developer.post_json(f"/v1/targets/{target['id']}/test")["error"] for target in (ip_target, hostname_target)
    ]

    assert len(model.calls) == 2 * allowed
    assert allowed or all("GATEBOOK_ALLOWED_NETWORKS" in error for error in errors)
