"""Collects a promotion's evidence: the content of its signed statement and of its release record."""

from collections.abc import Callable, Sequence
from datetime import datetime
from typing import NamedTuple

import sqlalchemy as sa

from gatebook.common.digests import compute_digest
from gatebook.common.errors import InvalidTransitionError
from gatebook.common.strict_json import Json
from gatebook.reports.record_model import ReleaseRecord
from gatebook.reports.release_record import build_release_record
from portal.core.actor import Actor
from portal.core.db.session import db
from portal.core.db.tenancy import Tenant, find_one_or_none, select_for_tenant
from portal.gates.models import Promotion
from portal.gates.promotions import to_promotion_item
from portal.gates.schemas import Gate
from portal.runs.models import Report, Run
from portal.runs.queries import WITH_CONTENT
from portal.runs.schemas import RunItem
from portal.suites.models import ActionKind, ActionStatus, ApprovalRequest, Suite, SuiteVersion
from portal.suites.responses import ActionResponse
from portal.targets.models import TargetVersion


class Evidence(NamedTuple):
    content: Json
    # None if the version was never connected.
    target: TargetVersion | None
    target_digest: str
    versions: list[SuiteVersion]


def load_release_record(actor: Actor, promotion: Promotion) -> tuple[ReleaseRecord, TargetVersion | None]:
    evidence = collect_evidence(actor, promotion, lambda report: report.content | {"id": report.public_id})
    return build_release_record(evidence.content, evidence.target_digest), evidence.target


def collect_evidence(actor: Actor, promotion: Promotion, serialize_report: Callable[[Report], Json]) -> Evidence:
    """Runs, reports and suite approvals are limited to those that `actor` may read."""
    item = to_promotion_item(actor, promotion)
    if item.gate is None or item.decided_at is None:
        raise InvalidTransitionError("The promotion is still pending. Wait for its decision.")
    target = find_one_or_none(TargetVersion, Actor.as_system(actor.tenant_id), name=promotion.target)
    runs_query = select_for_tenant(Run, actor).where(
        Run.target_id == (target.id if target else 0), Run.created_at <= item.decided_at
    )
    target_runs = db.session.scalars(runs_query.order_by(Run.id)).all()
    approvals_by_target = _list_approvals(
        Actor.as_system(actor.tenant_id), item.decided_at, ApprovalRequest.target == promotion.target
    )
    run_ids = {*promotion.evidence_run_ids, *_list_overridden_run_ids(item.gate, approvals_by_target, target_runs)}
    evidence_query = select_for_tenant(Run, actor).where(Run.public_id.in_(run_ids))
    runs = db.session.scalars(evidence_query.options(*WITH_CONTENT).order_by(Run.id)).all()
    versions = list(dict.fromkeys(run.version for run in runs))
    approvals = [
        *_list_suite_approvals(actor, item.gate, item.decided_at, versions),
        *approvals_by_target,
        *_list_baseline_resets(actor, promotion, item.decided_at),
    ]
    # `reason` is excluded because it may end with the provider's error message.
    run_items = {run.id: RunItem.model_validate(run).model_dump(mode="json", exclude={"reason"}) for run in target_runs}
    counted_run_ids = run_items if promotion.counted_run_ids is None else promotion.counted_run_ids
    tenant, release = db.session.get_one(Tenant, actor.tenant_id), promotion.release
    content = {
        "promotion": item.model_dump(mode="json"),
        "release": release,
        "reports": [serialize_report(run.report) for run in runs if run.report],
        "attempts": [run_items[run_id] for run_id in counted_run_ids if run_id in run_items],
        "has_counted_attempts": promotion.counted_run_ids is not None,
        "runs": list(run_items.values()),
        "approvals": [
            ActionResponse.model_validate(approval).model_dump(mode="json") for approval in dict.fromkeys(approvals)
        ],
        "audit_head": {"sequence": tenant.audit_count, "hash": tenant.audit_hash},
    }
    # A version that was not promoted can be replaced, so the digest stored with the decision takes precedence.
    target_digest = release["target_digest"] if release else target.digest if target else None
    return Evidence(content, target, target_digest or compute_digest(promotion.target), versions)


def _list_approvals(
    actor: Actor, decided_at: datetime, *conditions: sa.ColumnElement[bool]
) -> Sequence[ApprovalRequest]:
    # The subquery and the sort in Python keep SQLite from scanning all the tenant's approval requests.
    matching_ids = sa.select(ApprovalRequest.id).where(ApprovalRequest.is_visible_to(actor), *conditions)
    query = sa.select(ApprovalRequest).where(
        ApprovalRequest.id.in_(matching_ids),
        ApprovalRequest.status == ActionStatus.ACTIVATED,
        ApprovalRequest.decided_at <= decided_at,
    )
    return sorted(db.session.scalars(query), key=lambda approval: approval.decided_at or decided_at)


def _list_overridden_run_ids(gate: Gate, approvals: Sequence[ApprovalRequest], runs: Sequence[Run]) -> list[str]:
    """Each suite's latest gating run that had finished when the override was approved."""
    override_id = gate.override.action_id if gate.override else None
    approved_at = next((approval.decided_at for approval in approvals if approval.public_id == override_id), None)
    if approved_at is None:
        return []
    finished_runs = (run for run in runs if run.gating and run.finished_at and run.finished_at <= approved_at)
    return list({run.suite_id: run.public_id for run in finished_runs}.values())


def _list_suite_approvals(
    actor: Actor, gate: Gate, decided_at: datetime, versions: Sequence[SuiteVersion]
) -> Sequence[ApprovalRequest]:
    """The approvals of `versions`, and of the active version of each suite in `gate`, which may have no run."""
    numbers = {suite.suite_id: suite.version for suite in gate.suites if suite.suite_id and suite.version}
    query = sa.select(SuiteVersion.id, SuiteVersion.number, Suite.public_id).join(SuiteVersion.suite)
    rows = db.session.execute(query.where(Suite.public_id.in_(numbers), SuiteVersion.number.in_(numbers.values())))
    version_ids = {version_id for version_id, number, suite_id in rows if numbers[suite_id] == number}
    version_ids |= {version.id for version in versions}
    return _list_approvals(actor, decided_at, ApprovalRequest.version_id.in_(version_ids))


def _list_baseline_resets(actor: Actor, promotion: Promotion, decided_at: datetime) -> Sequence[ApprovalRequest]:
    """The latest reset to the baseline that `promotion` was decided under, if there is one."""
    if promotion.release is None:
        return []
    is_to_baseline = ApprovalRequest.target == (promotion.release["baseline"] or promotion.family)
    return _list_approvals(actor, decided_at, is_to_baseline, ApprovalRequest.kind == ActionKind.RESET_BASELINE)[-1:]
