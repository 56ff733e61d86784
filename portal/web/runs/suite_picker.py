"""A form's Suite field, which accepts a name or an id and autocompletes names."""

from flask import request

from gatebook.common.errors import NotFoundError
from gatebook.common.text import sanitize_text
from portal.core.actor import Actor
from portal.suites.models import Suite
from portal.suites.queries import get_suite_by_name_or_id, list_suites
from portal.suites.schemas import SuiteSearch
from portal.targets.versions import list_family_versions


def resolve_suite_field(actor: Actor) -> tuple[str, Suite | None, list[str]]:
    """Return the field's text, the matching suite or None, and the suite names to suggest."""
    suite_input = sanitize_text(request.form.get("suite", request.args.get("suite", "")).strip())
    try:
        suite = get_suite_by_name_or_id(actor, suite_input)
    except NotFoundError:
        suite = None
    search = SuiteSearch.model_construct(q="" if suite else suite_input[:200])
    return suite_input, suite, [match.name for match in list_suites(actor, search).items]


def get_default_target(actor: Actor, suite: Suite) -> str:
    """Return the suite's default target version, else the newest of its family, else version 1.0.0."""
    if suite.target_version:
        return str(suite.target)
    return next((target.name for target in list_family_versions(actor, suite.target.family)), f"{suite.target}@1.0.0")
