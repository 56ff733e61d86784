"""Finding release records: by search, and by the run or override that they rest on."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import sqlalchemy as sa

from gatebook.common.target_names import TargetName
from portal.core.actor import Actor
from portal.core.db.pagination import Page, paginate_query
from portal.core.db.session import db
from portal.core.db.sql import match_substring
from portal.core.db.tenancy import select_for_tenant
from portal.gates.models import Promotion, PromotionStatus
from portal.gates.schemas import GateDecision, ReleaseSearch
from portal.runs.models import Run
from portal.suites.models import ActionKind, ApprovalRequest

# A pipeline can repeat a dry or blocked promotion without limit.
_MAX_UNRELEASED_PROMOTIONS = 5


class ReleaseLink(NamedTuple):
    promotion: Promotion
    # False for an override of the run's target version that did not rest on the run.
    is_evidence: bool


def list_releases(actor: Actor, search: ReleaseSearch) -> Page[Promotion]:
    is_released = (Promotion.status == PromotionStatus.PROMOTED) & ~Promotion.rollback
    # Matched as text, because PostgreSQL's JSON operators reject an escaped NUL. A quote inside a value is escaped.
    is_overridden = sa.cast(Promotion.gate, sa.Text).regexp_match(f'"decision": ?"{GateDecision.OVERRIDDEN}"')
    conditions = {
        "": sa.true(),
        "released": is_released,
        "overridden": is_released & is_overridden,
        "rollback": Promotion.rollback & ~Promotion.dry_run,
        "blocked": (Promotion.status == PromotionStatus.BLOCKED) & ~Promotion.dry_run,
        "dry_run": Promotion.dry_run == sa.true(),
    }
    query = select_for_tenant(Promotion, actor).where(conditions[search.outcome])
    if search.q:
        query = query.where(match_substring(search.q, Promotion.target, Promotion.public_id))
    return paginate_query(query, search, Promotion.id, descending=True)


def _select_promotions(actor: Actor, targets: set[str]) -> sa.Select[Promotion]:
    """Newest first. The condition on `family` selects the index."""
    families = {TargetName.from_text(target).family for target in targets}
    query = select_for_tenant(Promotion, actor).where(Promotion.family.in_(families), Promotion.target.in_(targets))
    return query.order_by(Promotion.id.desc())


def _list_links(run: Run, promotions: Sequence[Promotion]) -> list[ReleaseLink]:
    links = (ReleaseLink(promotion, promotion.has_evidence(run)) for promotion in promotions)
    return [link for link in links if link.is_evidence or link.promotion.is_released_by_override]


def find_release_links(actor: Actor, runs: Sequence[Run]) -> dict[int, ReleaseLink]:
    """For a list of runs: by run ID, the release to mark it with. An override takes precedence over a later pass."""
    query = _select_promotions(actor, {run.target.name for run in runs})
    promotions_by_target = defaultdict(list)
    for promotion in db.session.scalars(query.filter_by(status=PromotionStatus.PROMOTED, rollback=False)):
        promotions_by_target[promotion.target].append(promotion)
    return {
        run.id: max(links, key=lambda link: (link.is_evidence, link.promotion.is_released_by_override))
        for run in runs
        if (links := _list_links(run, promotions_by_target[run.target.name]))
    }


def list_run_releases(actor: Actor, run: Run) -> list[ReleaseLink]:
    """The releases that rest on `run` or overrode its version, then the latest other promotions that rest on it."""
    query = _select_promotions(actor, {run.target.name})
    released = db.session.scalars(query.filter_by(status=PromotionStatus.PROMOTED)).all()
    names_run = match_substring(run.public_id, sa.cast(Promotion.run_ids, sa.Text), sa.cast(Promotion.gate, sa.Text))
    unreleased = query.where(Promotion.status.in_((PromotionStatus.ALLOWED, PromotionStatus.BLOCKED)), names_run)
    return _list_links(run, [*released, *db.session.scalars(unreleased.limit(_MAX_UNRELEASED_PROMOTIONS))])


def list_override_releases(actor: Actor, action: ApprovalRequest) -> list[ReleaseLink]:
    """The promotions that the override `action` allowed."""
    if action.kind != ActionKind.OVERRIDE_GATE or action.target is None:
        return []
    query = _select_promotions(actor, {action.target}).where(
        ~Promotion.rollback, match_substring(action.public_id, sa.cast(Promotion.gate, sa.Text))
    )
    released = db.session.scalars(query.filter_by(dry_run=False)).all()
    dry_runs = db.session.scalars(query.filter_by(dry_run=True).limit(_MAX_UNRELEASED_PROMOTIONS))
    return [ReleaseLink(promotion, is_evidence=True) for promotion in (*released, *dry_runs)]
