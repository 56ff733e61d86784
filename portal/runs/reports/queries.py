"""Querying and superseding reports."""

import sqlalchemy as sa

from gatebook.common.clock import get_utc_now
from portal.core.actor import Actor
from portal.core.db.pagination import Page, paginate_query
from portal.core.db.search import match_labels, normalize_search_text
from portal.core.db.session import db
from portal.runs.models import Report, Run
from portal.runs.queries import select_matching_runs
from portal.runs.schemas import ReportSearch
from portal.suites.models import SuiteVersion


def list_reports(actor: Actor, search: ReportSearch) -> Page[Run]:
    """Return the runs that have a report, newest first."""
    not_superseded = Report.superseded_at.is_(None)
    validity_conditions = {
        "": sa.true(),
        "valid": not_superseded & (Report.expires_at > get_utc_now()),
        "expired": not_superseded & (Report.expires_at <= get_utc_now()),
        "superseded": ~not_superseded,
    }
    has_validity = map(Run.report.has, match_labels(normalize_search_text(search.q), validity_conditions))
    query = select_matching_runs(actor, search, *has_validity).where(
        Run.report.has(validity_conditions[search.validity])
    )
    return paginate_query(query, search, Run.id, descending=True)


def supersede_reports(version: SuiteVersion) -> None:
    """Supersede the valid reports of `version`. They stay superseded even if it is activated again."""
    run_ids = sa.select(Run.id).filter_by(suite_id=version.suite_id, version_id=version.id)
    conditions = (Report.run_id.in_(run_ids), Report.superseded_at.is_(None), Report.expires_at > get_utc_now())
    db.session.execute(sa.update(Report).where(*conditions).values(superseded_at=get_utc_now()))
