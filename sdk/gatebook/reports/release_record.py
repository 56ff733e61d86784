"""Builds a release record from a promotion's evidence, as of the time of its decision.

Evidence of release 0.1.0 has no `runs`, `release`, `confirmed_by` or `target_digest`, so those are read with `get`.
"""

from collections.abc import Iterator

from gatebook.common.strict_json import Json
from gatebook.reports.record_model import (
    ReleaseRecord,
    Section,
    Table,
    Value,
    create_code_value,
    create_facts,
    create_status_value,
    format_timestamp,
    format_user_action,
)
from gatebook.reports.record_runs import build_report_section, build_runs_table, is_finished_by

_NOT_RECORDED = "Not recorded at the time"


def describe_outcome(status: str, *, dry_run: bool, rollback: bool, decision: str | None) -> Value:
    """The label of a promotion with `status`. `decision` is the gate's, or None while the promotion is pending."""
    if status == "pending":
        return Value("Pending", "pending")
    is_overridden = decision == "overridden" and not rollback
    if dry_run:
        label = "would roll back" if rollback else "allowed by override" if is_overridden else status
        return Value(f"Dry run: {label}", "overridden" if is_overridden else status)
    if status == "blocked":
        return Value("Blocked", "blocked")
    if is_overridden:
        return Value("Released by override", "overridden")
    return Value("Rolled back" if rollback else "Released", "promoted")


def build_release_record(evidence: Json, target_digest: str) -> ReleaseRecord:
    """`evidence` is the predicate of a promotion's statement, and `target_digest` its subject's digest."""
    promotion = evidence["promotion"]
    outcome = describe_outcome(
        promotion["status"],
        dry_run=promotion["dry_run"],
        rollback=promotion["rollback"],
        decision=promotion["gate"]["decision"],
    )
    sections = [
        _build_decision_section(evidence, target_digest),
        *_iter_override_sections(evidence),
        *(_build_suite_section(evidence, suite) for suite in promotion["gate"]["suites"]),
        _build_approvals_section(evidence),
        _build_audit_section(evidence),
    ]
    return ReleaseRecord(promotion["target"], outcome.text, outcome.status or "", _summarize(promotion), sections)


def _summarize(promotion: Json) -> str:
    gate, target = promotion["gate"], promotion["target"]
    if promotion["rollback"]:
        summary = f"A rollback returns to {target}, which was promoted on a pass before. It does not ask the gate."
    elif override := gate["override"]:
        states = [
            f"{suite['name']} ({suite['state'].replace('_', ' ')})"
            for suite in gate["suites"]
            if suite["counts"] and suite["state"] != "passed"
        ]
        cause = f"It had not passed {', '.join(states)}." if states else "No approved, blocking suite guarded it."
        summary = (
            f"{cause} {override['requested_by']['name']} asked for an override, "
            f"and {override['approved_by']['name']} approved it."
        )
    else:
        summary = gate["reason"]
    return f"{summary} Nothing was released." if promotion["status"] != "promoted" else summary


def _build_decision_section(evidence: Json, target_digest: str) -> Section:
    promotion, release = evidence["promotion"], evidence.get("release")

    def get_version_name(key: str) -> str:
        return (release[key] or "None") if release else _NOT_RECORDED

    is_promoted, gate = promotion["status"] == "promoted", promotion["gate"]
    facts = create_facts(
        {
            "Version": promotion["target"],
            "Version digest": create_code_value(target_digest),
            "Commit": create_code_value(release and release["commit"]),
            "Requested": format_user_action(promotion["created_by"], promotion["created_at"]),
            "Reason given": promotion["reason"],
            "Decided": format_timestamp(promotion["decided_at"]),
            "Gate (not binding)" if promotion["rollback"] else "Gate": f"{gate['decision'].capitalize()}. "
            + gate["reason"],
            "Promoted version before" if is_promoted else "Promoted version": get_version_name("previous_version"),
            "Baseline": get_version_name("baseline"),
            "Baseline afterwards": get_version_name("next_baseline") if is_promoted else None,
            "Promotion ID": create_code_value(promotion["id"]),
        }
    )
    return Section("Decision", facts)


def _list_runs(evidence: Json) -> list[Json]:
    runs: list[Json] = evidence["runs" if "runs" in evidence else "attempts"]
    return runs


def _iter_override_sections(evidence: Json) -> Iterator[Section]:
    if (override := evidence["promotion"]["gate"]["override"]) is None:
        return
    approval = next(approval for approval in evidence["approvals"] if approval["id"] == override["action_id"])
    reasons = {report["run_id"]: report["reason"] for report in evidence["reports"]}
    rows = [
        [
            Value(run["id"], is_code=True, link=("run", run["id"])),
            Value(f"{run['suite']}, version {run['version']}"),
            create_status_value(run["status"]),
            Value(format_timestamp(run["finished_at"])),
            Value(reasons.get(run["id"], "")),
        ]
        for run in _list_runs(evidence)
        if run["gating"] and is_finished_by(run, approval["decided_at"])
    ]
    facts = _describe_approval(approval) | create_facts(
        {
            "Expiry": format_timestamp(override["expires_at"]),
            "Ended early": approval["ended_at"] and format_timestamp(approval["ended_at"]),
            "Evidence at the approval": None if rows else "No gating run of this version had finished.",
        }
    )
    table = Table("Gating runs at the time of the approval", ("Run", "Suite", "Verdict", "Finished", "Why"), rows)
    yield Section("Override", facts, [table] if rows else [])


def _build_suite_section(evidence: Json, suite: Json) -> Section:
    decided_at = evidence["promotion"]["decided_at"]
    reports = [
        report
        for report in evidence["reports"]
        if report["suite"]["id"] == suite["suite_id"] and is_finished_by(report, decided_at)
    ]
    reported_run_ids = {report["run_id"] for report in reports}
    runs = [
        run
        for run in _list_runs(evidence)
        if run["suite_id"] == suite["suite_id"] and (run["gating"] or run["id"] in reported_run_ids)
    ]
    # Release 0.1.0 listed every run in `attempts`, and counted only the run that the gate names.
    counted_ids = {run["id"] for run in evidence["attempts"]} if evidence.get("has_counted_attempts") else set()
    if suite["counts"]:
        counted_ids.add(suite["run_id"])
    facts = create_facts(
        {
            "State": create_status_value(suite["state"]),
            "Why": suite["reason"],
            "Counts in the gate": "Yes" if suite["counts"] else "No",
            "Active version": suite["version"] and str(suite["version"]),
            "Attempts": str(suite["attempts"]) if suite["counts"] and suite["suite_id"] else None,
        }
    )
    tables = [build_runs_table(suite["name"], runs, counted_ids, decided_at)] if runs else []
    return Section(f"Suite {suite['name']}", facts, tables, [build_report_section(report) for report in reports])


def _build_approvals_section(evidence: Json) -> Section:
    gate = evidence["promotion"]["gate"]
    suite_names = {report["suite"]["id"]: report["suite"]["name"] for report in evidence["reports"]}
    suite_names |= {suite["suite_id"]: suite["name"] for suite in gate["suites"]}

    def get_title(approval: Json) -> str:
        if approval["kind"] == "override_gate":
            return f"Another override of {approval['target']}"
        if approval["kind"] == "reset_baseline":
            return f"Baseline reset to {approval['target'] if approval.get('target_digest') else 'no baseline'}"
        prefix = "Threshold change" if approval["kind"] == "change_threshold" else "Activation"
        return f"{prefix} of {suite_names.get(approval['suite_id'], 'a suite')}, version {approval['version']}"

    subsections = [
        Section(get_title(approval), _describe_approval(approval))
        for approval in sorted(evidence["approvals"], key=lambda approval: approval["decided_at"])
        if not gate["override"] or approval["id"] != gate["override"]["action_id"]
    ]
    return Section("Approvals", {} if subsections else {"Approvals": Value("None")}, subsections=subsections)


def _describe_approval(approval: Json) -> dict[str, Value]:
    confirmer = approval.get("confirmed_by")
    return create_facts(
        {
            "Requested": format_user_action(approval["requested_by"], approval["created_at"]),
            "Reason": approval["reason"],
            "Authors": ", ".join(author["name"] for author in approval["authors"]),
            "Confirmed": confirmer and f"by {confirmer['name']}",
            "Approved": format_user_action(approval["decided_by"], approval["decided_at"]),
            "Approved in": "The linked MadeBook workspace" if approval["authority"] == "madebook" else None,
            "Comment": approval["comment"],
            "Approved digest": create_code_value(approval["digest"]),
            "Request": Value(approval["id"], is_code=True, link=("approval", approval["id"])),
        }
    )


def _build_audit_section(evidence: Json) -> Section:
    head = evidence["audit_head"]
    facts = {"Latest event": Value(str(head["sequence"])), "Hash": Value(head["hash"], is_code=True)}
    return Section("Audit chain when this copy was issued", facts)
