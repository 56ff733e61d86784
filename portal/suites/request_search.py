"""The condition that finds approval requests by the text that their list shows."""

from typing import Any

import sqlalchemy as sa

from portal.core.db.sql import match_folded_substring, match_substring
from portal.suites.models import ActionKind, ApprovalRequest, Suite, SuiteVersion


def match_request_text(text: str) -> sa.ColumnElement[bool]:
    """The two title expressions mirror `ApprovalRequest.title`."""
    kind, target = ApprovalRequest.kind, ApprovalRequest.target
    target_title_prefix = sa.case(
        (kind == ActionKind.OVERRIDE_GATE, "Override the gate for "),
        (target.contains("@"), "Reset the baseline to "),
        else_="Remove the baseline of ",
    )
    version_title_prefix = sa.case((kind == ActionKind.CHANGE_THRESHOLD, "change thresholds of "), else_="activate ")
    version_title = _join_text(version_title_prefix, Suite.name_key, ", version ", SuiteVersion.number)
    suite_target = _join_text(Suite.target_type, ":", Suite.target_ref, "@", sa.func.coalesce(Suite.target_version, ""))
    has_matching_version = (
        sa.exists()
        .where(SuiteVersion.id == ApprovalRequest.version_id, Suite.id == SuiteVersion.suite_id)
        .where(match_folded_substring(text, version_title) | match_substring(text, suite_target))
        .correlate(ApprovalRequest)
    )
    return has_matching_version | match_substring(
        text,
        _join_text(target_title_prefix, target),
        ApprovalRequest.reason,
        ApprovalRequest.comment,
        ApprovalRequest.requested_by["name"].as_string(),
        ApprovalRequest.decided_by["name"].as_string(),
    )


def _join_text(first_part: Any, *other_parts: Any) -> sa.ColumnElement[str]:
    joined: sa.ColumnElement[str] = sa.cast(first_part, sa.Text)
    for part in other_parts:
        joined = joined.concat(sa.cast(part, sa.Text))
    return joined
