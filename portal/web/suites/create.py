"""The New suite panel."""

import json
from typing import Any, ClassVar

from flask import Response, flash, make_response, render_template, request, url_for
from wtforms import BooleanField, FileField, SelectField

from gatebook.common.errors import FreezeValidationError, GatebookError, HoldoutContaminatedError
from gatebook.common.target_names import EXAMPLE_TARGET, TargetName
from gatebook.datasets.examples import EXAMPLE_FILE
from gatebook.scorers.registry import BUILT_IN_SCORER_REFS
from portal.core.actor import AccessRequirement, Actor
from portal.datasets.queries import list_dataset_refs
from portal.datasets.versions import find_frozen_version
from portal.identity.projects import list_projects
from portal.suites.queries import find_cursor_for_suite
from portal.suites.quick_create import UnconfirmedVersionError
from portal.targets.versions import list_family_versions, list_recent_target_names
from portal.web.suites import index
from portal.web.suites.create_submission import SuiteSubmission
from portal.web.support.forms import Form, create_choices, create_text_field, create_textarea_field
from portal.web.support.responses import redirect_to, render_panel
from portal.web.support.routing import PageRouter
from portal.web.support.uploads import build_preview, get_posted_upload

router = PageRouter("new_suite", "suites")
_SAMPLE_INPUT = "How long is the warranty on the kettle?"
_DEFAULT_CASES = json.dumps([{"input": _SAMPLE_INPUT, "expected": "The kettle has a warranty of 24 months."}], indent=2)


class SuiteForm(Form):
    field_aliases: ClassVar = {
        "dataset.ref": "dataset",
        "target.type": "target",
        "target.ref": "target",
        "columns": "file",
    }

    sample_input = _SAMPLE_INPUT
    unconfirmed_version: UnconfirmedVersionError | None = None

    name = create_text_field("Name", autofocus=True, required=True)
    target = create_text_field("Target", f"type:ref@version, such as {EXAMPLE_TARGET}", list="targets", required=True)
    dataset = create_text_field(
        "Dataset",
        "A name for these cases, such as inline://support-v1, or an existing dataset.",
        list="datasets",
        required=True,
    )
    metrics = create_text_field("Metrics", "Comma separated.", "exact_match", required=True)
    thresholds = create_textarea_field(
        "Thresholds",
        "JSON, one for each metric: a pass rate from 0 to 1, the mean for faithfulness, milliseconds for latency.",
        '{"exact_match": 0.8}',
        rows=2,
        code=True,
    )
    cases = create_textarea_field(
        "Cases", "A JSON list. Each case has input, and usually expected.", _DEFAULT_CASES, rows=7, code=True
    )
    file = FileField("Or a file of cases")
    blocking = BooleanField("Blocking", default=True, description="A failed run blocks the target's release.")
    project = SelectField("Project", choices=[], default="default")

    def get_metric_names(self) -> list[str]:
        return [name.strip() for name in (self.metrics.data or "").split(",") if name.strip()]

    def add_field_error(self, path: str, message: str) -> None:
        if path.partition(".")[0] == "cases" and get_posted_upload():
            path = path.replace("cases", "file", 1)
        super().add_field_error(path, message)

    def add_error(self, error: GatebookError) -> None:
        if isinstance(error, UnconfirmedVersionError):
            self.unconfirmed_version = error
        if not isinstance(error, FreezeValidationError | HoldoutContaminatedError):
            return super().add_error(error)
        for issue in error.details["problems"]:
            self.add_field_error("cases", issue["message"])
        return None

    def read_cases(self, actor: Actor) -> Any:
        if upload := get_posted_upload():
            return EXAMPLE_FILE.read_upload(upload)
        is_default = (self.cases.data or "").split() == _DEFAULT_CASES.split()
        if is_default and find_frozen_version(actor, (self.dataset.data or "").strip().replace("\x00", "")):
            return []
        cases = self.parse_json_field("cases")
        return [] if cases is None else cases


@router("GET POST /quality/suites/new", AccessRequirement.WRITE)
def add_suite(actor: Actor) -> Response:
    form = SuiteForm(target=request.args.get("target"), dataset=request.args.get("dataset"))
    if request.method == "GET" and form.dataset.data:
        form.cases.data = ""
    form.project.choices = create_choices(project.name for project in list_projects(actor))

    def save_suite() -> Response:
        submission = SuiteSubmission(actor, form, form.get_metric_names(), lambda: form.read_cases(actor))
        suite, warnings = submission.create_suite(request.form.get("confirmed_version", ""))
        flash("Created")
        for warning in warnings:
            flash(warning.message, "warning")
        return redirect_to("suites.show_suites", cursor=find_cursor_for_suite(actor, suite), created=suite.public_id)

    return form.handle_submission(save_suite) or render_panel(
        "suites/create/_form.html",
        lambda: index.show_suites(actor),
        url_for("suites.show_suites"),
        form=form,
        preview=build_preview(EXAMPLE_FILE),
        targets=list_recent_target_names(actor),
        datasets=list_dataset_refs(actor),
        metrics=BUILT_IN_SCORER_REFS,
    )


@router("GET /quality/suites/new/target")
def show_target_note(actor: Actor) -> Response:
    """Render a note if the `target` family has no versions, which may indicate a typo."""
    try:
        family = TargetName.from_text(request.args.get("target", "")).family
    except ValueError, GatebookError:
        return Response()
    is_new = not list_family_versions(actor, family)
    return make_response(render_template("suites/create/_target_note.html", family=family) if is_new else "")
