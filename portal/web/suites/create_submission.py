"""Validates and creates a suite from the New suite form, reporting the errors of all fields in one response."""

import secrets
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from pydantic import BaseModel, create_model

from gatebook.common import limits
from gatebook.common.errors import (
    ConflictError,
    FreezeValidationError,
    GatebookError,
    HoldoutContaminatedError,
    RequestValidationError,
)
from gatebook.common.schema import parse_input
from gatebook.common.strict_json import Json
from gatebook.common.target_names import EXAMPLE_TARGET
from gatebook.datasets.examples import Example
from gatebook.scorers.registry import BUILT_IN_SCORER_REFS
from gatebook.suites.validation import ValidationIssue
from portal.core.actor import Actor
from portal.identity.projects import resolve_project
from portal.suites.models import Suite
from portal.suites.quick_create import UnconfirmedVersionError, create_quick_suite, find_unmanaged_dataset
from portal.suites.schemas import Metric, QuickSuiteRequest
from portal.suites.services import require_unique_name
from portal.web.support.forms import Form

_SUMMARY = "Nothing was created. Correct the fields marked below."
# One schema for each field of the request, because an error that a validator raises can abort the other fields.
_FIELD_SCHEMAS: dict[str, type[BaseModel]] = {
    name: create_model(name, __config__={"defer_build": True}, **{name: (field.annotation, field)})  # type: ignore[call-overload]
    for name, field in QuickSuiteRequest.model_fields.items()
}


class SuiteSubmission:
    """Some errors are found only by freezing, so an invalid form is also created, and the caller must roll it back.

    For that dry run, each invalid value is replaced by a placeholder that causes no error of its own.
    """

    def __init__(self, actor: Actor, form: Form, metric_names: list[str], read_cases: Callable[[], Any]) -> None:
        self._actor, self._form, self._metric_names = actor, form, metric_names
        self._placeholder = f"placeholder-{secrets.token_hex(8)}"
        self._values: Json = {"name": self._placeholder, "target": EXAMPLE_TARGET, "blocking": form["blocking"].data}
        self._values["dataset"] = {"ref": self._placeholder}
        for name in ("name", "target", "project"):
            self._parse_field(name, form.get_values(name))
        self._parse_field("dataset", {"dataset": {"ref": form["dataset"].data or ""}})
        self._parse_metrics(metric_names)
        self._is_case_count_known = self._parse_cases(read_cases)

    def create_suite(self, confirmed_token: str) -> tuple[Suite, list[ValidationIssue]]:
        """Raises if the form has any error, after adding each to its field."""
        has_invalid_input = self._has_errors()
        request = parse_input(QuickSuiteRequest, self._values)
        self._replace_conflicting_values(request)
        with self._form.collect_errors():
            result = self._create_and_freeze(request, confirmed_token)
            if not self._has_errors():
                return result
        raise RequestValidationError(("", _SUMMARY)) if has_invalid_input else ConflictError(_SUMMARY)

    def _has_errors(self) -> bool:
        return bool(self._form.errors or self._form.non_field_errors)

    def _parse_field(self, name: str, values: Json) -> bool:
        with self._form.collect_errors():
            self._values[name] = getattr(parse_input(_FIELD_SCHEMAS[name], values), name)
            return True
        return False

    def _read_thresholds(self) -> Json | None:
        with self._form.collect_errors():
            if isinstance(thresholds := self._form.parse_json_field("thresholds"), dict):
                return thresholds
            raise RequestValidationError(("thresholds", 'Give a JSON object such as {"exact_match": 0.8}.'))
        return None

    def _parse_metrics(self, names: list[str]) -> None:
        thresholds = self._read_thresholds()
        for name in dict.fromkeys(names):
            try:
                parse_input(Metric, {"name": name, "threshold": 1 if thresholds is None else thresholds.get(name)})
            except GatebookError as error:
                for path, message in error.get_field_messages():
                    if path == "threshold":
                        self._add_error("thresholds", f"{name}: {message}")
                    else:
                        self._add_error("metrics", message)
        for name in thresholds or {}:
            if name not in names:
                message = f"{name} is not among the metrics. Add it there, or remove its threshold."
                self._add_error("thresholds", message)
        if not names:
            self._add_error("metrics", "This field is required.")
        metrics = [
            {"name": name, "threshold": thresholds[name] if thresholds and not self._form["thresholds"].errors else 1}
            for name in names
            if name in BUILT_IN_SCORER_REFS
        ]
        unique_metrics = list({metric["name"]: metric for metric in metrics}.values())
        # The placeholder is latency, which requires no field of a case.
        self._values["metrics"] = unique_metrics or [{"name": "latency", "threshold": 1}]
        if metrics:
            self._parse_field("metrics", {"metrics": metrics})

    def _parse_cases(self, read_cases: Callable[[], Any]) -> bool:
        """Return whether the number of cases is known. Otherwise they are replaced by one placeholder."""
        cases = None
        with self._form.collect_errors():
            cases = read_cases()
            if self._parse_field("cases", {"cases": cases}):
                return True
        is_list = isinstance(cases, list) and len(cases) <= limits.CASES
        # Placeholders keep the row numbers of the valid cases.
        self._values["cases"] = [
            self._parse_case(case, index) for index, case in enumerate(cases if cases and is_list else [None])
        ]
        return is_list

    def _parse_case(self, case: Any, index: int) -> Example:
        with suppress(GatebookError):
            return parse_input(Example, case)
        return Example(input=f"{self._placeholder} {index}", expected="-", context="-", forbidden="-")

    def _replace_conflicting_values(self, request: QuickSuiteRequest) -> None:
        try:
            require_unique_name(self._actor, request.name)
        except ConflictError as error:
            self._form.add_error(error)
            request.name = self._placeholder
        try:
            resolve_project(self._actor, request.project)
        except GatebookError as error:
            self._form.add_error(error)
            request.project = None
        try:
            if request.cases:
                find_unmanaged_dataset(self._actor, request.dataset.ref)
        except ConflictError as error:
            self._form.add_error(error)
            request.dataset.ref = self._placeholder

    def _create_and_freeze(
        self, request: QuickSuiteRequest, confirmed_token: str | None
    ) -> tuple[Suite, list[ValidationIssue]]:
        try:
            return create_quick_suite(self._actor, request, confirmed_token=confirmed_token)
        except UnconfirmedVersionError as error:
            # Its message states the number of cases.
            if self._is_case_count_known:
                self._form.add_error(error)
            else:
                request.dataset.ref = self._placeholder
            return self._create_and_freeze(request, None)
        except (FreezeValidationError, HoldoutContaminatedError) as error:
            for problem in error.details["problems"]:
                message = problem["message"].replace(f"{self._placeholder}@1", "the dataset")
                is_placeholder_metric = problem["check_key"] not in self._metric_names
                problem["message"] = message.removeprefix("latency: ") if is_placeholder_metric else message
            raise

    def _add_error(self, name: str, message: str) -> None:
        self._form.add_error(RequestValidationError((name, message)))
