"""Requests generated from the OpenAPI document, on real objects, never get a 5xx."""

import pytest
import schemathesis
from hypothesis import HealthCheck, Phase, given, settings

from tests.support.api_client import ApiClient
from tests.support.route_fixtures import create_url_values


@pytest.mark.sqlite_only
def test_no_generated_request_causes_a_server_error(tenant, install, endpoint):
    values, admin, mock_url = create_url_values(tenant, endpoint), tenant.admin, endpoint(lambda call: {}).url
    document = schemathesis.openapi.from_dict(ApiClient(install).get_json("/openapi.json"))
    operations = [result.ok() for result in document.get_all_operations()]
    for operation in sorted(operations, key=lambda operation: operation.method.upper() == "DELETE"):

        @settings(max_examples=6, phases=[Phase.generate], suppress_health_check=list(HealthCheck))
        @given(operation.as_strategy())
        def send_generated_request(case):
            # The server would request a generated URL, and tests may contact only their own mocks.
            if isinstance(case.body, dict) and "url" in case.body:
                case.body["url"] = mock_url
            options = {"json": case.body} if isinstance(case.body, dict | list) else {}
            response = admin.send_request(case.method, case.path.format(**values), query_string=case.query, **options)
            assert response.status_code < 500, (case.method, case.path, case.query, case.body)
            response.get_data()

        send_generated_request()
    assert len(operations) > 80
