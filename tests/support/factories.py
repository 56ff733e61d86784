"""Examples, outputs and checks that many tests share."""

TARGET = "agent:helper@1"
CASES = [{"input": f"say {word}", "expected": word} for word in ("one", "two", "three", "four")]

CORRECT_OUTPUTS = {case["input"]: case["expected"] for case in CASES}
WRONG_OUTPUTS = dict.fromkeys(CORRECT_OUTPUTS, "no")


def make_examples(count):
    return [{"input": f"say {number}", "expected": str(number)} for number in range(count)]


def make_check(dataset, threshold=0.8, key="correct", **fields):
    return {
        "check_key": key,
        "scorer_ref": "exact_match",
        "dataset_ref": dataset["ref"],
        "threshold": threshold,
    } | fields
