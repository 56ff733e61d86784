"""Every page and GET of a tenant with 100,000 suites, 10,000 runs and a million results."""

import statistics

from portal.core.db.session import db
from tests.benchmarks.harness import measure_seconds, print_measurement
from tests.benchmarks.pages import measure_get_request
from tests.support.mock_endpoints import MockServer
from tests.support.route_fixtures import build_path, create_url_values, list_readable_rules

# These routes read every row of their resource, so their time is proportional to its size.
FULL_SCAN_SUFFIXES = ("/export", "/verify")


def copy_rows(install, table, where, count, **overrides):
    """Insert `count` copies of the rows that match `where`. `overrides` are SQL expressions; n is the copy number."""
    columns = [column.name for column in db.metadata.tables[table].columns if column.name != "id" or "id" in overrides]
    overrides.setdefault("public_id", "lower(hex(randomblob(10)))")
    names = ", ".join(f'"{column}"' for column in columns)
    values = ", ".join(overrides.get(column, f'"{column}"') for column in columns)
    install.execute_sql(
        f"WITH RECURSIVE copies(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM copies WHERE n < {count}) "
        f"INSERT INTO {table} ({names}) SELECT {values} FROM copies, {table} WHERE {where}"
    )


def run_benchmark(environment):
    install, new_id = environment.install, "1000000 + n"
    with MockServer() as endpoints:
        values = create_url_values(environment.tenant, endpoints.add)
    suite_columns = {"name": "'suite ' || n", "name_key": "'suite ' || n", "target_ref": "'agent-' || n"}
    suite_columns["search_key"] = "'suite ' || n || char(10) || 'agent:agent-' || n || '@1'"
    copy_rows(install, "suites", "id = 1", 100_000, id=new_id, **suite_columns)
    copy_rows(install, "suite_versions", "id = 1", 100_000, id=new_id, suite_id=new_id)
    action_status = "iif(n % 9, status, 'open')"
    copy_rows(install, "actions", "id = 1", 100_000, suite_id=new_id, version_id=new_id, status=action_status)
    copy_rows(install, "datasets", "id = 1", 100_000, ref="'data ' || n", ref_key="'data ' || n")
    target_columns = {"name": "'agent:agent-' || n || '@1'", "family": "'agent:agent-' || n"}
    copy_rows(install, "target_versions", "id = 1", 10_000, id=new_id, **target_columns)
    copy_rows(install, "runs", "id = 1", 10_000, id=new_id, suite_id=new_id, version_id=new_id, target_id=new_id)
    copy_rows(install, "reports", "run_id = 1", 10_000, run_id=new_id)
    result_columns = {"run_id": "1000001 + n % 10000", "position": "n / 10000"}
    copy_rows(install, "results", "run_id = 1 AND position = 0", 1_000_000, **result_columns)
    copy_rows(install, "audit_events", "sequence = 1", 300_000, sequence="1000 + n")
    install.execute_sql("UPDATE tenants SET audit_count = 301000")

    measure_get_request(environment, "List 50 of 100,000 suites, API", "/v1/evaluations/suites", 200)
    rules = list_readable_rules(install.app)
    paths = [build_path(rule, values) for rule in rules if not rule.rule.endswith(FULL_SCAN_SUFFIXES)]
    searchable_paths = ("/quality/suites", "/quality/runs", "/reports", "/datasets", "/targets", "/gates", "/audit")
    p95_ms = {}
    for path in [*paths, *(f"{path}?q=absent" for path in searchable_paths)]:
        durations = [measure_seconds(lambda path=path: environment.send_request("GET", path)) for _ in range(24)][4:]
        p95_ms[path] = statistics.quantiles(durations, n=20, method="inclusive")[-1] * 1000
    print_measurement(f"Median p95 of {len(p95_ms)} pages and GETs", f"{statistics.median(p95_ms.values()):.0f} ms")
    for path in sorted(p95_ms, key=p95_ms.get, reverse=True)[:8]:
        print_measurement(f"  p95 of {path[-58:]}", f"{p95_ms[path]:.0f} ms")
