import pytest

from gatebook.scorers.registry import get_scorer_kinds
from gatebook.suites.definition import Check
from gatebook.suites.validation import validate_thresholds


def list_warnings(kind, aggregation, comparator, threshold, **fields):
    check = Check(
        check_key="key", scorer_ref=kind, aggregation=aggregation, comparator=comparator, threshold=threshold, **fields
    )
    return list(validate_thresholds(check, get_scorer_kinds()[kind]()))


@pytest.mark.parametrize(
    ("criterion", "expected_text"),
    [
        (("latency", "mean", "gte", 2000), "a lower bound of 2,000 ms passes worse results"),
        (("tokens", "min", "gt", 500), "a lower bound of 500 tokens passes worse results"),
        (("latency", "pass_rate", "lte", 0.9), "an upper bound of 90% passes worse results"),
        (("exact_match", "mean", "lt", 0.3), "Use at least (gte)."),
        (("contains", "pass_rate", "lte", 0.8), "Use at least (gte)."),
    ],
)
def test_a_comparator_that_contradicts_its_scorer_is_a_warning(criterion, expected_text):
    assert expected_text in " ".join(list_warnings(*criterion))


@pytest.mark.parametrize(
    "criterion",
    [
        ("latency", "mean", "lte", 2000),
        ("latency", "pass_rate", "gte", 0.9),
        ("latency", "all_pass", "gte", 1),
        ("exact_match", "pass_rate", "eq", 1),
        ("refusal", "pass_rate", "lte", 0.1),
        ("contains", "pass_rate", "lte", 0),
    ],
)
def test_a_plausible_comparator_is_no_warning(criterion):
    assert list_warnings(*criterion) == []


def test_a_slice_is_validated_by_its_own_comparator():
    slices = [{"slice_ref": "language=fr", "comparator": "gte", "threshold": 3000}]

    (warning,) = list_warnings("latency", "mean", "lte", 2000, slices=slices)

    assert warning.startswith("The slice language=fr contradicts its scorer")
