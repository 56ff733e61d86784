import pytest
import sqlalchemy as sa

from portal.core.db.session import db
from tests.support.route_fixtures import build_path, create_url_values, list_readable_rules

MAX_QUERY_COUNT = 24
# These routes read the examples or report of each suite of one target, so only those suites add queries.
PER_SUITE_ROUTES = {
    "/v1/gate/local-work",
    "/v1/promotions/<promotion_id>/export",
    "/v1/promotions/<promotion_id>/evidence",
}


@pytest.mark.sqlite_only
def test_no_read_makes_more_queries_as_the_tenant_grows(tenant, install, endpoint):
    with install.begin_transaction():
        engine = db.engine
    statements = []

    def record_statement(*arguments):
        statements.append(arguments[2])

    def count_queries(values):
        query_counts = {}
        tenant.reader.get_json("/v1/signing-keys")
        sa.event.listen(engine, "before_cursor_execute", record_statement)
        for rule in list_readable_rules(install.app):
            statements.clear()
            tenant.reader.send_request("GET", build_path(rule, values)).get_data()
            query_counts[rule.rule] = len(statements)
        sa.event.remove(engine, "before_cursor_execute", record_statement)
        return query_counts

    count_queries(create_url_values(tenant, endpoint))
    smaller_counts = count_queries(create_url_values(tenant, endpoint))
    larger_counts = count_queries(values := create_url_values(tenant, endpoint))
    tenant.developer.record_outputs({"say one": "one"}, "other@1")
    tenant.developer.run_suite(tenant.developer.create_suite(target="other@1"))

    assert {rule: count for rule, count in count_queries(values).items() if count > larger_counts[rule]} == {}
    growing_routes = {
        rule for rule, count in larger_counts.items() if count > min(smaller_counts[rule], MAX_QUERY_COUNT)
    }
    assert growing_routes == PER_SUITE_ROUTES
    assert larger_counts["/v1/evaluations/suites"] == 2
    assert larger_counts["/v1/evaluations/runs"] == 2
    assert larger_counts["/quality/suites"] == 4
