import random

from tests.support.factories import CORRECT_OUTPUTS

TARGET = "agent:shop-helper@1.0.0"
TARGET_QUERIES = ["shop-helper@1.0.0", "agent:shop-helper", " AGENT:Shop-Helper@1.0.0 ", "1.0.0"]


def count_rows(client, path, text):
    return len(client.get_html(path, query_string={"q": text}).select("#list [data-row]"))


def test_each_list_finds_what_it_displays(developer, endpoint):
    developer.record_outputs(CORRECT_OUTPUTS, TARGET)
    run = developer.run_suite(developer.create_suite(name="Returns desk", target=TARGET, kind="safety"))
    developer.create_suite(name="other")
    developer.connect_target(endpoint(), "model:other@2", config={"model": "Tiny-7b"}, name="Staging")
    developer.post_json("/v1/datasets", {"ref": "faq", "description": "Über uns"})
    developer.post_json("/v1/scorers", {"ref": "mine", "kind": "regex", "config": {"pattern": "a"}})
    summary = developer.get_html("/scorers?q=latency").select_one("#list .prose").text
    queries_by_path = {
        "/quality/suites": [*TARGET_QUERIES, "safety", "Passed", "Not run"],
        "/quality/runs": [*TARGET_QUERIES, "Returns desk v1", "Returns d…", "Passed", run["reason"][:30]],
        "/reports": [*TARGET_QUERIES, "Returns desk v1", "Passed", "Valid"],
        "/gates": TARGET_QUERIES,
        "/targets": [*TARGET_QUERIES, "tiny-7B", "staging", "Recorded outputs"],
        "/scorers": ["mine", summary],
        "/datasets": ["faq", "über"],
    }

    row_counts = {
        (path, text): count_rows(developer, path, text) for path, texts in queries_by_path.items() for text in texts
    }

    assert {search: count for search, count in row_counts.items() if count != 1} == {}
    assert [path for path in queries_by_path if count_rows(developer, path, "Returns desk v2")] == []
    assert "mine" in [scorer["ref"] for scorer in developer.list_items("/v1/scorers", q="regex")]
    assert count_rows(developer, "/datasets", "frozen") == 2


def test_a_suite_is_found_by_its_changed_target_version(developer):
    suite = developer.create_suite(target=TARGET)
    developer.request_json("PATCH", f"/evaluations/api/suites/{suite['id']}", {"target": "shop-helper@2.0"})

    assert count_rows(developer, "/quality/suites", "helper@2.0") == 1


def test_the_longest_names_fit_the_search_index(developer):
    generator = random.Random(0)
    name, ref, version = ("".join(map(chr, generator.sample(range(0x20000, 0x2A000), 200))) for _ in range(3))
    developer.post_json("/evaluations/api/suites", {"name": name, "target": {"ref": ref, "version": version}})

    assert count_rows(developer, "/quality/suites", ref) == 1
