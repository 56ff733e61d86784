"""A suite's page: its versions, their differences, and its own settings."""

from typing import ClassVar, get_args

from flask import Response, request, url_for
from wtforms import BooleanField, SelectField

from gatebook.common.schema import parse_input
from portal.core.actor import AccessRequirement, Actor
from portal.core.db.session import begin_transaction
from portal.governance.change_summary import summarize_changes
from portal.runs.queries import list_runs
from portal.runs.reports.history import compute_trends, list_finished_runs, rank_target_versions
from portal.runs.schemas import RunSearch
from portal.suites.check_scorers import pin_definition
from portal.suites.drafts import copy_to_draft, get_suite_version
from portal.suites.models import Suite, VersionState
from portal.suites.schemas import Kind, NewDraft, SuiteChange, VersionPair
from portal.suites.services import delete_suite, update_suite
from portal.web.support.config_diff import diff_configs, truncate_diffs
from portal.web.support.forms import (
    EditForm,
    create_choices,
    create_text_field,
    create_textarea_field,
    require_current_etag,
)
from portal.web.support.responses import redirect_to, render_page, render_panel
from portal.web.support.routing import PageRouter

router = PageRouter("suite", "suites")


class SettingsForm(EditForm):
    noun = "suite"
    field_aliases: ClassVar = {"target.type": "target", "target.ref": "target"}

    name = create_text_field("Name", required=True)
    description = create_textarea_field("Description")
    target = create_text_field(
        "Target", "Once the suite has been active, only the default version can change.", required=True
    )
    kind = SelectField("Kind", choices=create_choices(get_args(Kind)))
    archived = BooleanField("Archived", description="Hidden from the list. Not for a suite that counts in a gate.")


@router("GET /quality/suites/<suite_id>")
def show_suite(actor: Actor, suite: Suite) -> Response:
    finished_runs = list_finished_runs(suite)
    ranking = rank_target_versions(finished_runs)
    return render_page(
        "suites/detail/index.html",
        suite=suite,
        states=list(VersionState),
        trends={
            "Trend": compute_trends(finished_runs),
            "In production": compute_trends(list_finished_runs(suite, online=True)),
        },
        ranking=ranking,
        config_diffs=[truncate_diffs(diff_configs(ranking[0].target, run.target)) for run in ranking],
        runs=list_runs(actor, RunSearch(suite_id=suite.public_id, limit=8)),
    )


@router("GET /quality/suites/<suite_id>/diff")
def show_diff(actor: Actor, suite: Suite) -> Response:
    default_pair = {"from": suite.versions[0].number, "to": suite.versions[-1].number} if suite.versions else {}
    version_pair = parse_input(VersionPair, default_pair | request.args.to_dict())
    old_version, new_version = get_suite_version(suite, version_pair.before), get_suite_version(suite, version_pair.to)
    before, after = pin_definition(actor, old_version.content), pin_definition(actor, new_version.content)
    return render_page(
        "suites/detail/diff.html",
        suite=suite,
        version_pair=version_pair,
        changes=summarize_changes(actor, before, after),
        warnings=after.list_threshold_warnings(),
    )


@router("GET POST /quality/suites/<suite_id>/settings", AccessRequirement.WRITE)
def edit_settings(actor: Actor, suite: Suite) -> Response:
    fields = ("name", "description", "kind", "archived")
    form = SettingsForm.from_stored(
        lambda: {name: getattr(suite, name) for name in fields} | {"target": str(suite.target)}
    )

    def save_settings() -> Response:
        update_suite(actor, suite, parse_input(SuiteChange, {name: form[name].data for name in (*fields, "target")}))
        return redirect_to("suite.show_suite", "Saved", suite_id=suite.public_id)

    close_url = url_for("suite.show_suite", suite_id=suite.public_id)
    return form.handle_submission(save_settings) or render_panel(
        "suites/detail/_settings.html", lambda: show_suite(actor, suite), close_url, form=form
    )


@router("POST /quality/suites/<suite_id>/delete", AccessRequirement.WRITE)
def submit_deletion(actor: Actor, suite: Suite) -> Response:
    with begin_transaction():
        require_current_etag(lambda: suite.versions[-1].etag if suite.versions else "none", "suite")
        delete_suite(actor, suite)
    return redirect_to("suites.show_suites", "Deleted")


@router("POST /quality/suites/<suite_id>/restore", AccessRequirement.WRITE)
def submit_restore(actor: Actor, suite: Suite) -> Response:
    with begin_transaction():
        update_suite(actor, suite, SuiteChange(archived=False))
    return redirect_to("suite.show_suite", "Restored", suite_id=suite.public_id)


@router("POST /quality/suites/<suite_id>/draft", AccessRequirement.WRITE)
def add_draft(actor: Actor, suite: Suite) -> Response:
    source = parse_input(NewDraft, {"from_version": request.form.get("from_version") or None})
    with begin_transaction():
        draft = copy_to_draft(actor, suite, source.from_version)
    return redirect_to("version.show_version", suite_id=suite.public_id, number=draft.number)
