"""Attempts, baselines apart from promotions, holdout uploaders, and what API keys wrote"""

from collections import defaultdict
from datetime import timedelta

import sqlalchemy as sa
from alembic import op

from portal.targets.fingerprints import compute_fingerprint

revision = "0002"
down_revision = "0001"

JSON = sa.JSON(none_as_null=True)
FLAGS = {
    "runs": ("has_promoted_baseline", "collects_all_answers"),
    "target_versions": ("was_promoted_on_pass",),
    "actions": ("needs_confirmation",),
    "suite_versions": ("is_written_by_key",),
    "dataset_versions": ("is_written_by_key",),
    "scorer_versions": ("is_written_by_key",),
}
NULLABLE_COLUMNS = {
    "runs": {"upload_id": sa.Integer(), "executed_at": sa.DateTime(), "scorer_revisions": sa.Text()},
    "results": {"has_target_error": sa.Boolean(), "timeout_latency_ms": sa.Double()},
    "target_versions": {"baseline_rank": sa.Integer(), "erased_request_digests": JSON},
    "promotions": {"counted_run_ids": JSON},
    "actions": {"target_digest": sa.Text(), "confirmed_by": JSON, "pairs": JSON},
}
STATUS_PRECEDENCE = ("running", "void", "unfinished", "passed", "unproven", "regressed", "failed")


def upgrade():
    extend_schema()
    metadata = sa.MetaData()
    metadata.reflect(op.get_bind())
    tables = metadata.tables
    replay_promotions(tables)
    create_attempts(tables)
    mark_key_writes(tables)
    pin_override_targets(tables)
    record_holdout_uploaders(tables)


def create_reference(table, name, referenced_table, **options):
    reference = sa.ForeignKey(
        f"{referenced_table}.id", name=op.f(f"fk_{table}_{name}"), ondelete=options.pop("ondelete", None)
    )
    return sa.Column(name, sa.Integer(), reference, **{"nullable": False} | options)


def extend_schema():
    for table, names in FLAGS.items():
        for name in names:
            op.add_column(table, sa.Column(name, sa.Boolean(), nullable=False, server_default=sa.false()))
    for table, types in NULLABLE_COLUMNS.items():
        for name, column_type in types.items():
            op.add_column(table, sa.Column(name, column_type))
    for name in ("attempt_ids", "started_suite_ids"):
        op.add_column("promotions", sa.Column(name, sa.JSON(), nullable=False, server_default="[]"))
    op.create_index("ix_runs_origin_id", "runs", ["origin_id"])
    op.create_table(
        "attempts",
        sa.Column("id", sa.Integer(), nullable=False),
        create_reference("attempts", "suite_id", "suites"),
        sa.Column("activation", sa.Integer(), nullable=False),
        create_reference("attempts", "target_id", "target_versions"),
        sa.Column("target_digest", sa.Text(), nullable=False),
        sa.Column("fingerprint", sa.Text()),
        create_reference("attempts", "baseline_id", "target_versions", nullable=True),
        create_reference("attempts", "origin_run_id", "runs"),
        create_reference("attempts", "run_id", "runs"),
        sa.Column("status", sa.Text(), nullable=False),
        sa.Column("reason", sa.Text(), nullable=False),
        sa.Column("is_by_promotion", sa.Boolean(), nullable=False),
        sa.Column("has_changed_outputs", sa.Boolean(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("expires_at", sa.DateTime(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_attempts")),
        sa.UniqueConstraint("origin_run_id", name=op.f("uq_attempts_origin_run_id")),
    )
    op.create_index("ix_attempts_target_id_suite_id", "attempts", ["target_id", "suite_id"])
    op.create_index("ix_attempts_suite_id_status_fingerprint", "attempts", ["suite_id", "status", "fingerprint"])
    op.create_table(
        "holdout_uploaders",
        create_reference("holdout_uploaders", "example_id", "examples", ondelete="CASCADE"),
        create_reference("holdout_uploaders", "user_id", "users"),
        sa.PrimaryKeyConstraint("example_id", "user_id", name=op.f("pk_holdout_uploaders")),
    )


def fetch_rows(query):
    return op.get_bind().execute(query).all()


def fetch_scalar(query):
    return op.get_bind().scalar(query)


def update_rows(table, *conditions, **values):
    op.get_bind().execute(table.update().where(*conditions).values(**values))


def replay_promotions(tables):
    """Only a promotion on a pass makes a baseline, whose evidence is what that promotion rested on."""
    promotions, targets, runs, uploads = (
        tables[name] for name in ("promotions", "target_versions", "runs", "output_uploads")
    )
    baselines = defaultdict(list)
    query = sa.select(promotions).where(promotions.c.status == "promoted", ~promotions.c.rollback)
    for promotion in fetch_rows(query.order_by(promotions.c.decided_at, promotions.c.id)):
        names = baselines[promotion.tenant_id, promotion.family]
        if promotion.gate["decision"] != "allowed" or promotion.target in names[-1:]:
            continue
        names.append(promotion.target)
        target_id = fetch_scalar(
            sa.select(targets.c.id).filter_by(tenant_id=promotion.tenant_id, name=promotion.target)
        )
        origin_id = sa.func.coalesce(runs.c.origin_id, runs.c.id)
        deciding_ids = [suite["run_id"] for suite in promotion.gate["suites"] if suite["run_id"]]
        run_ids = [
            run_id
            for last_id, first_id in fetch_rows(
                sa.select(runs.c.id, origin_id).where(runs.c.public_id.in_(deciding_ids))
            )
            for (run_id,) in fetch_rows(sa.select(runs.c.id).where(origin_id == first_id, runs.c.id <= last_id))
        ]
        last_upload = sa.select(sa.func.max(uploads.c.id)).where(
            uploads.c.target_id == target_id, uploads.c.created_at <= promotion.decided_at
        )
        evidence = {"trusted_runs": run_ids, "trusted_upload": fetch_scalar(last_upload)}
        update_rows(targets, targets.c.id == target_id, baseline_rank=len(names), was_promoted_on_pass=True, **evidence)
    update_rows(runs, runs.c.activation.is_not(None), runs.c.baseline_id.is_not(None), has_promoted_baseline=True)


def classify_run(run, report):
    if report is None:
        return "running"
    stopped_by = (report["method"] or {}).get("stopped_by")
    if run.status == "failed":
        return "regressed" if stopped_by == "harmed" else "failed"
    if run.status == "passed":
        return "passed"
    checks = [check for check in report["checks"] if check["required"]]
    if stopped_by == "open" and run.done >= run.total and not any(check["errored"] for check in checks):
        return "unproven"
    return "unfinished" if any(check["scored"] for check in checks) or (run.done and not checks) else "void"


def create_attempts(tables):
    runs, reports, versions, uploads = (
        tables[name] for name in ("runs", "reports", "suite_versions", "output_uploads")
    )
    validity_hours = dict(fetch_rows(sa.select(versions.c.id, versions.c.content["validity_hours"].as_integer())))
    last_uploads = dict(
        fetch_rows(sa.select(uploads.c.target_id, sa.func.max(uploads.c.created_at)).group_by(uploads.c.target_id))
    )
    promotion_run_ids = {
        run_id for (run_ids,) in fetch_rows(sa.select(tables["promotions"].c.run_ids)) for run_id in run_ids
    }
    fingerprints, attempts = compute_fingerprints(tables), {}
    query = (
        sa.select(runs, reports.c.content)
        .outerjoin(reports, reports.c.run_id == runs.c.id)
        .where(runs.c.activation.is_not(None))
    )
    for run in op.get_bind().execute(query.order_by(runs.c.id)):
        status, origin_id = classify_run(run, run.content), run.origin_id or run.id
        digest, fingerprint = fingerprints.get(run.target_id, (None, None))
        attempt = attempts.setdefault(
            origin_id,
            {
                name: getattr(run, name)
                for name in ("suite_id", "activation", "target_id", "target_digest", "created_at")
            }
            | {
                "origin_run_id": origin_id,
                "fingerprint": fingerprint if digest == run.target_digest else None,
                "status": status,
                "is_by_promotion": run.public_id in promotion_run_ids,
                # Release 0.1.0 did not record which upload a run read, so any later one may have changed an output.
                "has_changed_outputs": last_uploads.get(run.target_id, run.created_at) > run.created_at,
                "expires_at": run.started_at + timedelta(hours=validity_hours[run.version_id]),
            },
        )
        if STATUS_PRECEDENCE.index(status) >= STATUS_PRECEDENCE.index(attempt["status"]):
            attempt |= {
                "status": status,
                "reason": run.plain_reason or "",
                "run_id": run.id,
                "baseline_id": run.baseline_id,
            }
    for attempt in attempts.values():
        attempt["has_changed_outputs"] &= attempt["status"] == "passed"
    if attempts:
        op.get_bind().execute(tables["attempts"].insert(), list(attempts.values()))


def compute_fingerprints(tables):
    """The digest and the fingerprint of each connected target version, by its id."""
    targets, connections = tables["target_versions"], tables["connections"]
    query = sa.select(targets, connections.c.url).join(connections, connections.c.id == targets.c.connection_id)
    return {
        target.id: (target.digest, compute_fingerprint(target.kind, target.url, target.config))
        for target in fetch_rows(query)
    }


def mark_key_writes(tables):
    """The audit chain records which events came from an API key."""
    events, actions, suite_versions = (tables[name] for name in ("audit_events", "actions", "suite_versions"))
    nouns = {
        **dict.fromkeys(("suite.drafted", "suite.draft_saved"), "suite"),
        **dict.fromkeys(("dataset.drafted", "dataset.edited"), "dataset"),
        "scorer.version_added": "scorer",
    }
    key_request_ids = set()
    for event in fetch_rows(sa.select(events).where(events.c.action.in_([*nouns, "action.requested"]))):
        if "api_key" not in event.details:
            continue
        public_id = event.object.partition(":")[2]
        if noun := nouns.get(event.action):
            owners, versions = tables[f"{noun}s"], tables[f"{noun}_versions"]
            is_owned = versions.c[f"{noun}_id"].in_(sa.select(owners.c.id).filter_by(public_id=public_id))
            update_rows(versions, is_owned, versions.c.number == event.details["version"], is_written_by_key=True)
        else:
            key_request_ids.add(public_id)
    is_change = actions.c.replaces.is_not(None) | actions.c.target.is_not(None)
    query = sa.select(actions, suite_versions.c.is_written_by_key, suite_versions.c.pins).outerjoin(
        suite_versions, suite_versions.c.id == actions.c.version_id
    )
    for action in fetch_rows(query.where(actions.c.status == "open", is_change)):
        if action.public_id in key_request_ids or action.is_written_by_key or pins_key_write(tables, action):
            update_rows(actions, actions.c.id == action.id, needs_confirmation=True)


def pins_key_write(tables, action):
    for table, pins in (action.pins or {}).items():
        owners, versions = tables[table], tables[f"{table[:-1]}_versions"]
        query = sa.select(versions.c.is_written_by_key).join(owners).where(owners.c.tenant_id == action.tenant_id)
        if any(
            fetch_scalar(query.where(owners.c.ref == pin["ref"], versions.c.number == pin["version"]))
            for pin in pins.values()
        ):
            return True
    return False


def pin_override_targets(tables):
    actions, targets = tables["actions"], tables["target_versions"]
    is_named = (targets.c.tenant_id == actions.c.tenant_id) & (targets.c.name == actions.c.target)
    is_live = actions.c.status.in_(("open", "activated"))
    update_rows(actions, is_live, target_digest=sa.select(targets.c.digest).where(is_named).scalar_subquery())
    update_rows(targets, sa.exists().where(is_named, is_live), answered=True)


def record_holdout_uploaders(tables):
    """The uploaders of an example are the authors of the first dataset version that has it."""
    examples, rows, versions, users = (
        tables[name] for name in ("examples", "dataset_rows", "dataset_versions", "users")
    )
    user_ids = dict(fetch_rows(sa.select(users.c.public_id, users.c.id)))
    authors = dict(fetch_rows(sa.select(versions.c.id, versions.c.authors)))
    query = sa.select(rows.c.example_id, sa.func.min(rows.c.version_id)).join(
        examples, examples.c.id == rows.c.example_id
    )
    uploaders = [
        {"example_id": example_id, "user_id": user_ids[author["id"]]}
        for example_id, version_id in fetch_rows(
            query.where(examples.c.body.endswith(',"split":"holdout"}')).group_by(rows.c.example_id)
        )
        for author in authors[version_id]
        if author["id"] in user_ids
    ]
    if uploaders:
        op.get_bind().execute(tables["holdout_uploaders"].insert(), uploaders)
