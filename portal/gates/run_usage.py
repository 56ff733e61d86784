"""Whether the gate uses a run, and why not."""

from gatebook.common.clock import get_utc_now
from gatebook.common.statuses import AttemptStatus
from portal.core.db.session import db
from portal.gates.attempt_history import Finding
from portal.gates.suite_states import SuiteState, load_suite_states
from portal.runs.attempts import find_attempt
from portal.runs.models import Attempt, Report, Run, RunKind
from portal.runs.queries import list_retries
from portal.runs.schemas import GateUse, ReportResponse, RunResponse


def describe_gate_use(run: Run) -> GateUse:
    attempt = find_attempt(run)
    if attempt is None:
        return GateUse(used=False, reason=_explain_non_gating_run(run))
    if run.activation != run.suite.activation:
        return GateUse(used=False, reason="Another version of the suite has been activated since.")
    if run.target_digest != run.target.digest:
        return GateUse(used=False, reason="The target version has been replaced since.")
    if not run.version.blocking:
        return GateUse(used=False, reason="The suite is not blocking.")
    if not run.finished:
        return GateUse(used=True, reason="The gate counts this attempt.")
    if attempt.run_id != run.id:
        return GateUse(
            used=False, reason="The gate uses another run of this attempt.", deciding_run_id=attempt.run.public_id
        )
    (state,) = load_suite_states({run.target.name: [run.suite]}, {run.target.name: run.target})[run.target.name]
    return _describe_attempt_use(attempt, state)


def _describe_attempt_use(attempt: Attempt, state: SuiteState) -> GateUse:
    status, is_deciding = state.status, state.attempt is attempt
    is_current = attempt.baseline_id == state.history.baseline_id
    if attempt.status == AttemptStatus.VOID:
        return GateUse(used=False, reason="It obtained no answer, so it does not count as an attempt.")
    if attempt.status == AttemptStatus.ERROR_RATE_EXCEEDED and state.finding != Finding.ERROR_RATE_EXCEEDED:
        return GateUse(
            used=False, reason="It may have been an outage, so it does not count. A second such attempt would."
        )
    if attempt.status in (AttemptStatus.PASSED, AttemptStatus.UNFINISHED) and attempt.expires_at <= get_utc_now():
        return GateUse(used=False, reason="It has expired.")
    if attempt.status in (AttemptStatus.PASSED, AttemptStatus.UNPROVEN, AttemptStatus.REGRESSED) and not is_current:
        return GateUse(used=False, reason="The baseline has changed since.")
    if attempt.status == AttemptStatus.UNFINISHED:
        return GateUse(used=True, reason="It blocks this version until Retry errors finishes it, or it expires.")
    if attempt.status != AttemptStatus.PASSED:
        return GateUse(used=True, reason="It blocks this version, and no further run can change that.")
    if attempt.has_changed_outputs:
        return GateUse(used=False, reason="An upload has changed outputs that it passed on.")
    if state.finding == Finding.PASSED:
        return GateUse(used=True, reason="The gate counts this pass.")
    reason = status.reason if is_deciding else f"Another attempt blocks this version. {status.reason}"
    return GateUse(used=False, reason=reason, deciding_run_id=None if is_deciding else status.run_id)


def _explain_non_gating_run(run: Run) -> str:
    if run.mode == "online":
        return "An online run never gates."
    if run.kind == RunKind.RESCORE:
        return "A rescore never gates."
    if run.baseline_id and not run.has_promoted_baseline:
        return "It names a baseline of its own."
    return f"Version {run.version.number} of the suite was not active when it started."


def to_run_response(run: Run) -> RunResponse:
    origin = db.session.get(Run, run.origin_id) if run.origin_id else None
    links = {
        "origin_id": origin.public_id if origin else None,
        "retry_ids": [retry.public_id for retry in list_retries(run)],
    }
    return RunResponse.model_validate(run).model_copy(update=links | {"gate_use": describe_gate_use(run)})


def to_report_response(report: Report) -> ReportResponse:
    """The stored content, with what can change after it was issued."""
    current_fields = {"id": report.public_id, "status": report.status, "gate_use": describe_gate_use(report.run)}
    return ReportResponse.model_validate(report.content | current_fields)
