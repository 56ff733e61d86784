"""Gate evaluation: decides whether a target version may be released, over all the suites of the tenant."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import NamedTuple

import sqlalchemy as sa
from sqlalchemy.orm import selectinload

from gatebook.common.statuses import AttemptStatus
from gatebook.common.target_names import TargetName
from gatebook.common.text import casefold_text, join_words
from portal.core.actor import Actor
from portal.core.db.session import db
from portal.core.db.sql import match_folded_substring
from portal.core.db.tenancy import select_for_tenant
from portal.gates.models import Promotion, PromotionStatus
from portal.gates.schemas import Gate, GateDecision, Override, SuiteGateState, SuiteGateStatus
from portal.gates.suite_states import SuiteState, load_suite_states
from portal.runs.models import FAILURE_STATUSES, Attempt
from portal.suites.models import ActionKind, ActionStatus, ApprovalRequest, Suite
from portal.targets.models import TargetVersion


class GateEvaluation(NamedTuple):
    gate: Gate
    states: list[SuiteState]


def list_guarding_suites(tenant_id: int, target_names: Sequence[TargetName]) -> list[Suite]:
    families = {name[:2] for name in target_names}
    # Filter pairs and sort in Python: with a tuple IN or an ORDER BY name, SQLite scans all the tenant's suites.
    query = select_for_tenant(Suite, Actor.as_system(tenant_id)).where(
        Suite.target_type.in_({target_type for target_type, _ in families}),
        Suite.target_ref.in_({ref for _, ref in families}),
        ~Suite.archived,
    )
    candidates = db.session.scalars(query.options(selectinload(Suite.versions)))
    suites = (suite for suite in candidates if (suite.target_type, suite.target_ref) in families)
    return sorted(suites, key=lambda suite: suite.name_key)


def evaluate_gate(actor: Actor, target: str) -> Gate:
    """The gate's answer as `actor` may see it."""
    return restrict_gate(evaluate_gate_states(actor.tenant_id, target).gate, actor)


def evaluate_gate_states(tenant_id: int, target: str) -> GateEvaluation:
    (evaluation,) = evaluate_gates(tenant_id, [target])
    gate, target_name = evaluation.gate, TargetName.from_text(target)
    if gate.decision == GateDecision.UNGATED:
        gate.similar_targets = find_similar_gated_families(tenant_id, target_name)
        if gate.similar_targets:
            similar_names = join_words(gate.similar_targets)
            gate.reason = f"No suite guards {target_name.family}, but one guards {similar_names}. Check the name."
    else:
        gate.blocked_version_count = _count_blocked_versions(tenant_id, target_name.family, evaluation.states)
    return evaluation


def evaluate_gates(tenant_id: int, targets: Sequence[str]) -> list[GateEvaluation]:
    """For a list: without `similar_targets` and `blocked_version_count`."""
    system_actor, target_names = Actor.as_system(tenant_id), list(map(TargetName.from_text, targets))
    suites_by_family = defaultdict(list)
    for suite in list_guarding_suites(tenant_id, target_names):
        suites_by_family[suite.target.family].append(suite)
    versions = db.session.scalars(select_for_tenant(TargetVersion, system_actor).where(TargetVersion.name.in_(targets)))
    states = load_suite_states(
        {str(name): suites_by_family[name.family] for name in target_names},
        {version.name: version for version in versions},
    )
    overrides = {action.target: _to_override(action) for action in list_active_overrides(system_actor, targets)}
    return [
        GateEvaluation(_decide_gate(name, states[str(name)], overrides.get(str(name))), states[str(name)])
        for name in target_names
    ]


def restrict_gate(gate: Gate, actor: Actor) -> Gate:
    """An API key or a link sees only the name and state of another project's suite."""
    if actor.project_id is None:
        return gate
    query = sa.select(Suite.public_id).where(Suite.public_id.in_([suite.suite_id for suite in gate.suites]))
    visible_ids = set(db.session.scalars(query.where(Suite.project_id == actor.project_id)))
    suites = [
        suite
        if suite.suite_id in visible_ids
        else SuiteGateStatus(
            suite_id=None,
            name=suite.name,
            blocking=suite.blocking,
            counts=suite.counts,
            state=suite.state,
            reason="It belongs to another project.",
        )
        for suite in gate.suites
    ]
    return gate.model_copy(update={"suites": suites})


def find_similar_gated_families(tenant_id: int, target_name: TargetName) -> list[str]:
    """The gated `type:ref`s that differ from that of `target_name` only in letter case or type."""
    folded_ref = casefold_text(target_name.ref)
    query = sa.select(Suite.target_type, Suite.target_ref).where(
        Suite.is_visible_to(Actor.as_system(tenant_id)),
        ~Suite.archived,
        match_folded_substring(f":{folded_ref}", Suite.search_key),
        Suite.active_version.is_not(None),
        Suite.blocking,
    )
    rows = db.session.execute(query.distinct())
    return sorted(f"{target_type}:{ref}" for target_type, ref in rows if casefold_text(ref) == folded_ref)


def list_active_overrides(system_actor: Actor, targets: Sequence[str]) -> list[ApprovalRequest]:
    query = (
        select_for_tenant(ApprovalRequest, system_actor)
        .filter_by(kind=ActionKind.OVERRIDE_GATE, status=ActionStatus.ACTIVATED)
        .where(ApprovalRequest.target.in_(targets))
    )
    return [
        action for action in db.session.scalars(query.order_by(ApprovalRequest.decided_at)) if action.override_until
    ]


def _count_blocked_versions(tenant_id: int, family: str, states: Sequence[SuiteState]) -> int:
    """The versions that have failed an attempt or had a promotion blocked since the family's last promotion."""
    of_family = (Promotion.tenant_id == tenant_id, Promotion.family == family)
    last_promoted = sa.select(Promotion.decided_at).where(
        *of_family, Promotion.status == PromotionStatus.PROMOTED, ~Promotion.rollback
    )
    since = db.session.scalar(last_promoted.order_by(Promotion.id.desc()).limit(1)) or datetime.min.replace(tzinfo=UTC)
    blocked = sa.select(Promotion.target).where(
        *of_family, Promotion.status == PromotionStatus.BLOCKED, Promotion.decided_at > since
    )
    failed = (
        sa.select(TargetVersion.name)
        .join(Attempt, Attempt.target_id == TargetVersion.id)
        .where(Attempt.suite_id.in_([state.suite.id for state in states if state.status.counts]))
        .where(
            Attempt.status.in_(set(FAILURE_STATUSES) - {AttemptStatus.ERROR_RATE_EXCEEDED}), Attempt.created_at > since
        )
    )
    return db.session.scalar(sa.select(sa.func.count()).select_from(sa.union(blocked, failed).subquery())) or 0


def _to_override(override: ApprovalRequest) -> Override:
    return Override(
        action_id=override.public_id,
        reason=override.reason,
        requested_by=override.requested_by,
        approved_by=override.decided_by,
        expires_at=override.override_until,
    )


def _decide_gate(target_name: TargetName, states: list[SuiteState], override: Override | None) -> Gate:
    suites = [state.status for state in states]
    counted_suites = [suite for suite in suites if suite.counts]
    blocking_suite_labels = [
        f"{suite.name} ({suite.state.replace('_', ' ')})"
        for suite in counted_suites
        if suite.state != SuiteGateState.PASSED
    ]
    expires_at = None
    if counted_suites and not blocking_suite_labels:
        decision, override = GateDecision.ALLOWED, None
        reason = f"Passed {join_words(suite.name for suite in counted_suites)}."
        expires_at = min(state.attempt.expires_at for state in states if state.attempt)
    elif override:
        decision = GateDecision.OVERRIDDEN
        reason = f"{override.approved_by['name']} approved an override until {override.expires_at:%Y-%m-%d %H:%M} UTC."
    elif counted_suites:
        decision, reason = GateDecision.BLOCKED, f"Blocked by {join_words(blocking_suite_labels)}."
    else:
        decision = GateDecision.UNGATED
        reason = f"No approved, blocking suite guards {target_name.family}. {_suggest_gate_setup(suites)}"
    return Gate(
        target=str(target_name),
        decision=decision,
        allowed=decision in (GateDecision.ALLOWED, GateDecision.OVERRIDDEN),
        reason=reason,
        suites=suites,
        override=override,
        expires_at=expires_at,
    )


def _suggest_gate_setup(suites: list[SuiteGateStatus]) -> str:
    if pending_names := [suite.name for suite in suites if suite.state == SuiteGateState.AWAITING_ACTIVATION]:
        return f"Have {join_words(pending_names, 'or')} approved."
    return "Have a blocking version approved." if suites else "Check its spelling."
