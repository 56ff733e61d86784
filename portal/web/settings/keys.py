"""Settings: API keys."""

from datetime import timedelta

from flask import Response, url_for
from wtforms import RadioField, SelectField

from gatebook.common.clock import get_utc_now
from gatebook.common.schema import parse_input
from portal.core.actor import AccessRequirement, Actor
from portal.core.db.pagination import PaginationParams
from portal.core.db.session import begin_transaction
from portal.core.http.base_url import get_base_url
from portal.identity.keys import create_key, list_keys, revoke_key
from portal.identity.models import ApiKey
from portal.identity.projects import list_projects
from portal.identity.schemas import NewApiKey
from portal.web.support.forms import Form, create_choices, create_text_field
from portal.web.support.responses import parse_query, redirect_to, render_page, render_panel
from portal.web.support.routing import PageRouter

router = PageRouter("keys", "settings")
_LIFETIME_DAYS = {"30 days": 30, "90 days": 90, "A year": 365, "Never": None}


class KeyForm(Form):
    name = create_text_field("Name", "What it is for, such as release-pipeline.", autofocus=True, required=True)
    scopes = RadioField(
        "Scope",
        default="run",
        choices=create_choices(
            {
                "read": "read: every list and detail",
                "run": "run: also runs, promotions, targets and outputs",
                "write": "write: also suites, datasets and scorers",
            }
        ),
    )
    project = SelectField("Project", choices=[], default="default")
    lifetime = SelectField("Expires after", choices=create_choices(_LIFETIME_DAYS), default="90 days")


@router("GET /settings/keys")
def show_keys(actor: Actor) -> Response:
    return render_page(
        "settings/keys/index.html", keys=list_keys(actor, parse_query(PaginationParams)), projects=list_projects(actor)
    )


@router("GET POST /settings/keys/new", AccessRequirement.OWN_KEYS)
def add_key(actor: Actor) -> Response:
    form = KeyForm()
    form.project.choices = create_choices(project.name for project in list_projects(actor))

    def render_form(token: str | None = None) -> Response:
        return render_panel(
            "settings/keys/_new.html",
            lambda: show_keys(actor),
            url_for("keys.show_keys"),
            form=form,
            token=token,
            base_url=get_base_url(),
        )

    def save_key() -> Response:
        days = _LIFETIME_DAYS.get(form.lifetime.data)
        expires_at = get_utc_now() + timedelta(days) if days else None
        body = form.get_values("name", "project") | {"expires_at": expires_at, "scopes": [form.scopes.data]}
        _, token = create_key(actor, parse_input(NewApiKey, body))
        return render_form(token)

    return form.handle_submission(save_key) or render_form()


@router("POST /settings/keys/<key_id>/revoke", AccessRequirement.OWN_SESSION)
def submit_revocation(actor: Actor, key: ApiKey) -> Response:
    with begin_transaction():
        revoke_key(actor, key)
    return redirect_to("keys.show_keys", "Revoked")
