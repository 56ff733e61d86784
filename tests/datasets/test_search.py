"""A search ignores case in every script, matches values only, and is the same on both databases."""

from tests.support.factories import make_check

ROWS = [
    {"input": "Wo liegt KÖLN?", "expected": "Über dem Rhein"},
    {"input": [{"role": "user", "content": "ПРИВЕТ, мир"}], "key": 'Ключ "7"'},
    {"input": "first\nsecond", "expected": 1234, "metadata": {"topic": {"nested": "ΟΔΟΣ"}, "flag": True}},
    {"input": 'say "hi" [x*] 5% a_b c:\\dir', "context": "İstanbul \x00 after"},
    {"input": "the input is here"},
]
POSITIONS_BY_QUERY = {
    "köln": [1],
    "über": [1],
    "привет": [2],
    "МИР": [2],
    'ключ "7"': [2],
    "οδος": [3],
    "istanbul": [4],
    "after": [4],
    "23": [3],
    "true": [3],
    '"hi"': [4],
    "[x*]": [4],
    "%": [4],
    "_": [4],
    "\\": [4],
    "?": [1],
    "input": [5],
    **{query: [] for query in ("expected", "content", "topic", "nested", "nsecond", "{", '":"', "k.ln", "koln")},
}


def test_rows_match_by_value_in_any_case(developer):
    path = f"/v1/datasets/{developer.create_dataset(ROWS)['id']}/versions/1/examples"

    positions = {
        query: [row["position"] for row in developer.list_items(path, q=query)] for query in POSITIONS_BY_QUERY
    }

    assert positions == POSITIONS_BY_QUERY


def test_cases_match_by_value_in_any_case(developer):
    dataset = developer.create_dataset([{"input": "KÖLN", "expected": "a"}, {"input": "b", "expected": "b"}])
    developer.record_outputs({"KÖLN": "a", "b": "ПРИВЕТ"})
    run = developer.run_suite(developer.create_frozen_version([make_check(dataset)]))
    expected_counts = {"köln": 1, "привет": 1, "input": 0, "text": 0}

    counts = {
        query: len(developer.get_html(f"/quality/runs/{run['id']}?q={query}").select(".cases tbody tr"))
        for query in expected_counts
    }

    assert counts == expected_counts


def test_a_hidden_row_matches_only_by_the_values_of_its_input(tenant, developer):
    row = {"input": {"city": "KÖLN"}, "expected": "ÜBER", "metadata": {"input": "ÄRGER"}, "split": "holdout"}
    path = f"/v1/datasets/{developer.create_dataset([row])['id']}/versions/1/examples"
    expected_counts = {"köln": 1, "über": 0, "ärger": 0, "city": 0}

    assert {query: len(tenant.reader.list_items(path, q=query)) for query in expected_counts} == expected_counts


def test_every_list_matches_in_any_case(tenant, developer):
    developer.record_outputs({"a": "a"}, "agent:ÜBER@1")
    developer.run_suite(
        developer.create_suite(
            [{"input": "a", "expected": "a"}], name="ÜBER", target="agent:ÜBER@1", dataset={"ref": "ÜBER"}
        )
    )
    tenant.create_user_client("ÜBERALL")
    paths = ["targets", "datasets", "evaluations/suites", "evaluations/runs", "members", "audit-events"]

    assert [path for path in paths if not tenant.admin.list_items(f"/v1/{path}", q="über")] == []


def test_audit_events_do_not_match_by_field_name(developer):
    developer.create_dataset(ref="cases")

    assert developer.list_items("/v1/audit-events", q="leaks") == []
