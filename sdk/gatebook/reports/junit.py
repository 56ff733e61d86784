"""Runs as JUnit XML: a test for each verdict, check and slice. A failing case within its threshold is no failure."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from junitparser import Error, Failure, JUnitXml, Skipped, TestCase, TestSuite

from gatebook.reports.summary import RunSummary, replace_control_characters

type _ResultClass = type[Failure | Error | Skipped] | None
# Any other verdict or status is an `Error`.
_RESULT_CLASSES: dict[str, _ResultClass] = {"fail": Failure, "failed": Failure, "pass": None, "passed": None}


class GateSummary(NamedTuple):
    target_name: str
    is_blocked: bool
    reason: str


def render_junit(runs: Iterable[RunSummary], gate: GateSummary | None = None) -> str:
    """With `gate`, the report is that of a promotion, in which a run that does not gate cannot fail."""
    report = JUnitXml()
    if gate:
        gate_test = _create_test("gate", gate.target_name, Failure if gate.is_blocked else None, gate.reason)
        report.add_testsuite(_create_suite("gate", [gate_test], 0))
    for run in runs:
        tests = list(_iter_tests(run, is_decisive=run.is_gating or gate is None))
        report.add_testsuite(_create_suite(run.suite_name, tests, run.duration_seconds))
    document: bytes = report.tostring()  # type: ignore[no-untyped-call]
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{document.decode()}\n'


def _iter_tests(run: RunSummary, *, is_decisive: bool) -> Iterator[TestCase]:
    def get_result_class(verdict: str, is_required: bool) -> _ResultClass:
        result_class = _RESULT_CLASSES.get(verdict, Error)
        return Skipped if result_class and not (is_required and is_decisive) else result_class

    worst_cases = [" | ".join(case) for case in run.worst_cases]
    yield _create_test(run.suite_name, "verdict", get_result_class(run.status, True), run.reason, worst_cases)
    for name, is_required, metrics in run.iter_criteria():
        yield _create_test(run.suite_name, name, get_result_class(metrics["verdict"], is_required), metrics["reason"])


def _create_test(
    suite_name: str, name: str, result_class: _ResultClass, reason: str, details: Sequence[str] = ()
) -> TestCase:
    test = TestCase(replace_control_characters(name), replace_control_characters(suite_name))
    if result_class:
        # GitLab shows only the text and Jenkins shows the message first, so both hold the reason.
        result = result_class(replace_control_characters(reason))
        result.text = replace_control_characters("\n".join([reason, *details]))
        test.result = [result]
    return test


def _create_suite(name: str, tests: list[TestCase], duration_seconds: float) -> TestSuite:
    suite = TestSuite(replace_control_characters(name))
    suite.add_testcases(tests)
    suite.time = round(duration_seconds, 3)
    return suite
