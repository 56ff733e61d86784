import csv
import json

import pytest

from gatebook.providers.answer import Answer
from gatebook.scorers.context import ScoringContext
from gatebook.scorers.registry import get_scorer_kinds
from tests.support import bbh
from tests.support.factories import make_check
from tests.support.skips import DATA_DIRECTORY, needs_data

pytestmark = pytest.mark.sqlite_only
WEATHER_CALL = {"name": "weather", "arguments": {"city": "Oslo", "days": 1}}
CLOSED_SCHEMA = {"patternProperties": {"^x": {"pattern": "^a+$"}}, "additionalProperties": False}


def run_scorer_test(developer, kind, config, output="", expected=None, **fields):
    body = {"kind": kind, "config": config, "example": {"input": "q", "expected": expected}, "output": output}
    return developer.post_json("/v1/scorers/try", body | fields)


def test_each_kind_scores(developer):
    cases = [
        *(
            ("numeric", {}, text, 8, value)
            for text, value in (("18", 0), ("-8", 0), ("8!", 1), ("8.0", 1), ("none", 0))
        ),
        ("numeric", {}, "It costs $1,234.50.", "#### 1234.5", 1),
        ("contains", {"whole_words": True}, "Let me know.", "No", 0),
        ("contains", {"whole_words": True}, "I know. No!", "No", 1),
        ("numeric", {}, "pages 3-8", "8", None),
        ("numeric", {}, "1,5", "5", 0),
        ("numeric", {}, "3/4", 0.75, 1),
        ("numeric", {"tolerance": 0.1}, "0.4", 0.3, 1),
        ("numeric", {"relative_tolerance": 0.01}, "102", 100, 0),
        ("numeric", {}, "8", "eight", None),
        ("regex", {"pattern": r"^\d{4}$"}, "2027", None, 1),
        ("regex", {"pattern": "sk-", "forbidden": True}, "sk-1", None, 0),
        ("regex", {"pattern": "sk-", "forbidden": True}, "", None, None),
        ("regex", {"pattern": "^(a+)+$"}, "a" * 5000 + "!", None, 0),
        ("json_schema", {"schema": {"required": ["a"]}}, '{"a": 1}', None, 1),
        ("json_schema", {"schema": {"required": ["a"]}}, "{}", None, 0),
        *(
            ("json_schema", {"schema": CLOSED_SCHEMA}, text, None, value)
            for text, value in (('{"x": "aa"}', 1), ('{"x": "b"}', 0), ('{"y": 1}', 0))
        ),
        ("json_schema", {"schema": {"uniqueItems": True}}, '[{"a": 1}, {"a": 1.0}]', None, 0),
        ("json_schema", {"schema": {"pattern": "^(a+)+$"}}, json.dumps("a" * 5000 + "!"), None, 0),
        ("json_schema", {"schema": {"$ref": "#"}}, "1", None, None),
        ("similarity", {}, "Kitten", ["dog", "kitted"], pytest.approx(5 / 6)),
        ("similarity", {"method": "token_f1"}, "the red fox", "red fox", 0.8),
        ("exact_match", {"extract": {"pattern": r"is (\w+)"}}, "It is A. No, it is B.", "B", 1),
        ("exact_match", {"extract": {"path": "$.a.b"}}, '{"a": {"b": 5}}', 5, 1),
        ("exact_match", {"extract": {"path": "$.a"}}, "not JSON", "x", 0),
        ("not_contains", {"extract": {"pattern": "absent"}}, "text", "x", None),
    ]
    for kind, config, output, expected, expected_score in cases:
        score = run_scorer_test(developer, kind, config, output, expected)
        assert score["value"] == expected_score, (kind, config, output)


def test_tool_calls_and_tokens(developer):
    def get_score(expected, **config):
        tool_calls = [WEATHER_CALL, {"name": "other"}]
        return run_scorer_test(developer, "tool_call", config, expected=expected, tool_calls=tool_calls)["value"]

    partial_call = {"name": "weather", "arguments": {"city": "Oslo"}}
    assert get_score(WEATHER_CALL) == 1
    assert get_score("weather") == 1
    assert get_score(json.dumps(WEATHER_CALL)) == 1
    assert get_score(partial_call, arguments="subset") == 1
    assert get_score(partial_call) == 0
    assert get_score("search") == 0
    assert get_score(WEATHER_CALL, only=True) == 0
    capped_score = run_scorer_test(developer, "tokens", {"pass_at": 10, "max": 50}, tokens=70)
    assert capped_score["value"] == 50
    assert capped_score["passed"] is False


def test_a_schema_with_exponential_references_times_out(developer):
    definitions = {str(n): {"allOf": [{"$ref": f"#/$defs/{n + 1}"}] * 2} for n in range(40)} | {"40": {}}
    config = {"schema": {"$defs": definitions, "$ref": "#/$defs/0"}}

    assert "too long" in run_scorer_test(developer, "json_schema", config, "1")["reason"]


@pytest.mark.parametrize(
    ("kind", "config"),
    [
        ("regex", {"pattern": r"(a)\1"}),
        ("json_schema", {"schema": {"$ref": "file:///nothing/here.json"}}),
        ("json_schema", {"schema": {"type": "thing"}}),
        ("contains", {"extract": {"path": "$[?match(@, 'a')]"}}),
        ("contains", {"extract": {"path": "$[*,*][*,*]"}}),
        ("contains", {"extract": {}}),
        ("numeric", {"tolerence": 1}),
    ],
)
def test_an_invalid_or_unsafe_config_is_rejected(developer, kind, config):
    assert developer.create_scorer(kind, 422, **config)["details"]["fields"][0]["field"].startswith("config.")


def test_a_freeze_pins_the_active_scorer_version_and_its_author_cannot_approve(tenant, developer):
    scorer, dataset = developer.create_scorer("numeric"), developer.create_dataset()
    path = f"/v1/scorers/{scorer['id']}"
    tenant.officer.post_json(f"{path}/versions", {"config": {"tolerance": 9}}, 201)
    first_version = developer.create_frozen_version([make_check(dataset, scorer_ref=scorer["ref"])])
    developer.post_json(f"{path}/versions/2/activate")
    second_version = developer.create_frozen_version([make_check(dataset, scorer_ref=scorer["ref"])], first_version)

    assert [usage["pinned_version"] for usage in developer.list_items(f"{path}/suites")] == [2, 1]
    error = tenant.officer.approve_action(developer.request_activation(second_version), 403)
    assert error["code"] == "SEPARATION_OF_DUTIES"
    built_in_scorer = developer.list_items("/v1/scorers", q="exact_match")[0]
    developer.post_json(f"/v1/scorers/{built_in_scorer['id']}/versions", {"config": {"ignore_case": True}}, 409)


@needs_data
def test_numeric_agrees_with_every_published_gsm8k_label(developer):
    developer.post_json(
        f"{developer.upload_dataset((DATA_DIRECTORY / 'gsm8k/test.jsonl').read_bytes(), 'test.jsonl')}/freeze"
    )
    suite = developer.create_frozen_version(
        [make_check(developer.list_items("/v1/datasets")[0], scorer_ref=developer.create_scorer("numeric")["ref"])]
    )
    rows = [
        json.loads(line) for line in (DATA_DIRECTORY / "gsm8k/example_model_solutions.jsonl").read_bytes().splitlines()
    ]

    correct_counts = {"6b_finetuning": 286, "6b_verification": 515, "175b_finetuning": 458, "175b_verification": 742}
    for model, correct_count in correct_counts.items():
        developer.record_outputs({row["question"]: row[model]["solution"] for row in rows}, f"helper@{model}")
        run = developer.run_suite(suite, target=f"helper@{model}")
        passed = [result["scores"]["correct"]["passed"] for result in developer.list_results(run)]
        assert passed == [row[model]["is_correct"] for row in rows]
        assert sum(passed) == correct_count


@needs_data
def test_extract_reproduces_the_chain_of_thought_results(developer):
    developer.record_outputs(bbh.load_outputs("cot"))
    run = developer.run_suite(developer.create_frozen_version([bbh.create_bbh_check(developer)]))

    assert [round(slice_result["value"] * 250) for slice_result in run["checks"][0]["slices"]] == [
        232,
        218,
        241,
        233,
        101,
    ]


@needs_data
def test_faithfulness_beats_plain_word_overlap_on_begin():
    with (DATA_DIRECTORY / "begin/begin_dev_wow.tsv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    scorer = get_scorer_kinds()["faithfulness"]()

    scores = [
        scorer.score_answer(
            ScoringContext({"input": row["message"], "context": row["knowledge"]}, Answer(row["response"]))
        )
        for row in rows
    ]

    agreement_count = sum(
        (score.value >= 0.7) == (row["begin_label"] == "Fully attributable")
        for score, row in zip(scores, rows, strict=True)
    )
    assert agreement_count / len(rows) > 0.89
