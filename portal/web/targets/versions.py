"""The Targets screen: target versions, a test call, and recorded outputs."""

from typing import ClassVar

from flask import Response, request, url_for
from wtforms import FileField

from gatebook.common.errors import RequestValidationError
from gatebook.common.schema import parse_input
from gatebook.common.text import format_count
from gatebook.engine.recorded_outputs import OUTPUT_FILE
from gatebook.providers.registry import get_target_kinds
from portal.core.actor import AccessRequirement, Actor
from portal.core.db.pagination import SearchParams
from portal.core.db.tenancy import get_by_public_id
from portal.runs.outputs import upload_outputs
from portal.targets.executions import list_executions
from portal.targets.models import TargetVersion
from portal.targets.outputs import list_uploads
from portal.targets.schemas import TargetTestRequest, TargetTestResponse
from portal.targets.single_requests import run_target_test
from portal.targets.versions import list_targets, suggest_next_version
from portal.web.support.forms import Form, create_textarea_field
from portal.web.support.responses import parse_query, redirect_to_panel, render_page, render_panel
from portal.web.support.routing import PageRouter
from portal.web.support.uploads import build_preview, get_posted_upload
from portal.web.targets.forms import TargetForm

router = PageRouter("targets", "targets")


class TargetTestForm(Form):
    field_aliases: ClassVar = {"columns": "file"}

    input = create_textarea_field("Input", default="Say hello.", rows=2)
    context = create_textarea_field("Context", "Only if the template uses {{context}}.", rows=2)
    file = FileField("File of outputs")


@router("GET /targets")
def show_targets(actor: Actor) -> Response:
    search = parse_query(SearchParams)
    return render_page(
        "targets/versions/index.html", targets=list_targets(actor, search), search=search, kinds=get_target_kinds()
    )


@router("GET POST /targets/new", AccessRequirement.RUN)
def add_target(actor: Actor) -> Response:
    source_target = get_by_public_id(TargetVersion, actor, request.args["like"]) if "like" in request.args else None
    form = TargetForm.from_target(
        actor,
        source_target,
        target=suggest_next_version(actor, source_target) if source_target else request.args.get("target"),
    )

    def connect_target() -> Response:
        target = form.save_target(actor, form.target.data or "")
        return redirect_to_panel("targets.show_target", "Connected", target_id=target.public_id)

    return form.handle_submission(connect_target) or render_panel(
        "targets/versions/_new.html", lambda: show_targets(actor), url_for("targets.show_targets"), form=form
    )


@router("GET POST /targets/<target_id>", AccessRequirement.RUN)
def show_target(actor: Actor, target: TargetVersion) -> Response:
    form = TargetTestForm()

    def render_form(test_result: TargetTestResponse | None = None) -> Response:
        context = {
            "form": form,
            "test_result": test_result,
            "uploads": list_uploads(target),
            "executions": list_executions(target),
            "preview": build_preview(OUTPUT_FILE),
        }
        kind = get_target_kinds()[target.kind]
        return render_panel(
            "targets/versions/_show.html",
            lambda: show_targets(actor),
            url_for("targets.show_targets"),
            target=target,
            kind=kind,
            **context,
        )

    def send_test_request() -> Response:
        test_request = parse_input(TargetTestRequest, {"input": ""} | form.get_values("input", "context"))
        return render_form(run_target_test(actor, target, test_request))

    def submit_upload() -> Response:
        if (file := get_posted_upload()) is None:
            raise RequestValidationError(("file", "Choose a file."))
        output_count = upload_outputs(actor, target, OUTPUT_FILE.read_upload(file)).output_count
        return redirect_to_panel(
            "targets.show_target", f"Uploaded {format_count(output_count, 'output')}", target_id=target.public_id
        )

    return form.handle_submission(send_test_request if target.connection else submit_upload) or render_form()
