"""Queries for runs."""

import re
from collections.abc import Sequence

import sqlalchemy as sa
from sqlalchemy.orm import joinedload, undefer

from gatebook.common.statuses import RunStatus
from portal.core.actor import Actor
from portal.core.db.pagination import Page, PaginationParams, paginate_query
from portal.core.db.search import match_labels, normalize_search_text
from portal.core.db.session import db
from portal.core.db.sql import match_folded_substring, match_substring
from portal.core.db.tenancy import get_by_public_id, select_for_tenant
from portal.runs.models import Report, Run, RunKind
from portal.runs.schemas import RunSearch
from portal.suites.models import Suite, SuiteVersion
from portal.targets.models import TargetVersion

_LABELS = {str(status): Run.status == status for status in RunStatus} | {"online": Run.mode == "online"}


def list_lineage_run_ids(run: Run) -> list[int]:
    """Return the IDs of the original run and its other retries, whose stored answers `run` reuses."""
    if run.origin_id is None:
        return []
    retry_ids = sa.select(Run.id).filter_by(suite_id=run.suite_id, origin_id=run.origin_id, kind=RunKind.RETRY)
    return [run.origin_id, *db.session.scalars(retry_ids.where(Run.id != run.id))]


# Loader options for the two large deferred columns that list queries omit.
WITH_CONTENT = (joinedload(Run.version).undefer(SuiteVersion.content), joinedload(Run.report).undefer(Report.content))


def list_runs(actor: Actor, search: RunSearch) -> Page[Run]:
    has_reason = match_substring(normalize_search_text(search.q), Run.plain_reason, Run.provider_message)
    query = select_matching_runs(actor, search, has_reason).options(undefer(Run.summary))
    return paginate_query(query, search, Run.id, descending=True)


def list_recent_runs(version: SuiteVersion) -> Page[Run]:
    query = sa.select(Run).filter_by(suite_id=version.suite_id, version_id=version.id).options(undefer(Run.summary))
    return paginate_query(query, PaginationParams(limit=5), Run.id, descending=True)


def select_matching_runs(actor: Actor, search: RunSearch, *alternatives: sa.ColumnElement[bool]) -> sa.Select[Run]:
    """`alternatives` are further ways to match `search.q`, for the columns that only the caller's list shows."""
    query = select_for_tenant(Run, actor)
    if search.suite_id:
        query = query.where(Run.suite_id == get_by_public_id(Suite, actor, search.suite_id).id)
    if search.status:
        query = query.where(Run.status == search.status)
    if search.q:
        query = query.where(sa.or_(_match_run_text(normalize_search_text(search.q)), *alternatives))
    return query


def _match_run_text(text: str) -> sa.ColumnElement[bool]:
    conditions = [
        Run.suite.has(match_folded_substring(text, Suite.name_key)),
        Run.target.has(match_substring(text, TargetVersion.name)),
        *match_labels(text, _LABELS),
    ]
    # The lists show a suite as "name v2".
    if match := re.fullmatch(r"(?:(.+) )?v([0-9]{1,9})", text):
        has_name = Run.suite.has(match_folded_substring(match[1] or "", Suite.name_key))
        conditions.append(has_name & Run.version.has(SuiteVersion.number == int(match[2])))
    return sa.or_(*conditions)


def list_retries(run: Run) -> Sequence[Run]:
    """The later runs of the same attempt."""
    query = sa.select(Run).filter_by(origin_id=run.origin_id or run.id, kind=RunKind.RETRY).where(Run.id > run.id)
    return [] if run.kind == RunKind.RESCORE or not run.finished else db.session.scalars(query.order_by(Run.id)).all()
