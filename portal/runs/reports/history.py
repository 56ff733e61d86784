"""A suite's recent run history: the trend of each check, and the ranking of target versions."""

from collections.abc import Sequence

import sqlalchemy as sa
from sqlalchemy.orm import undefer

from gatebook.common.statuses import FINISHED_STATUSES, RunStatus
from gatebook.common.strict_json import Json
from gatebook.verdict.aggregation import is_upper_bound
from portal.core.db.session import db
from portal.runs.models import Run
from portal.suites.models import Suite

_MAX_RUN_COUNT = 24


def list_finished_runs(suite: Suite, *, online: bool = False) -> Sequence[Run]:
    """Return up to _MAX_RUN_COUNT finished runs, newest first."""
    query = sa.select(Run).filter_by(suite_id=suite.id).options(undefer(Run.summary))
    query = query.where(Run.status.in_(FINISHED_STATUSES), (Run.mode == "online") == online)
    return db.session.scalars(query.order_by(Run.id.desc()).limit(_MAX_RUN_COUNT)).all()


def _get_check_summary(run: Run, check_key: str) -> Json | None:
    summary: Json | None = (run.summary or {}).get(check_key)
    return summary if summary and summary["value"] is not None else None


def compute_trends(runs: Sequence[Run]) -> dict[str, list[tuple[Run, Json]]]:
    """For each check of the newest passed or failed run, return its summaries in all such runs, oldest first."""
    runs = [run for run in runs if run.status in (RunStatus.PASSED, RunStatus.FAILED)]
    check_keys = runs[0].summary or {} if runs else {}
    histories = {
        check_key: [(run, summary) for run in runs[::-1] if (summary := _get_check_summary(run, check_key))]
        for check_key in check_keys
    }
    return {check_key: history for check_key, history in histories.items() if history}


def rank_target_versions(runs: Sequence[Run]) -> list[Run]:
    """Return each target's newest run of the suite version of `runs[0]`, sorted by verdict and first check value."""
    newest_runs = {run.target_id: run for run in runs[::-1] if run.version_id == runs[0].version_id}
    if len(newest_runs) < 2:
        return []
    first_check = runs[0].version.content["checks"][0]
    sign = 1 if is_upper_bound(first_check["comparator"]) else -1

    def get_sort_key(run: Run) -> tuple[bool, bool, float]:
        summary = _get_check_summary(run, first_check["check_key"])
        return (
            run.status != RunStatus.PASSED,
            run.status != RunStatus.FAILED,
            sign * summary["value"] if summary else float("inf"),
        )

    return sorted(newest_runs.values(), key=get_sort_key)
