from collections.abc import Iterable
from datetime import datetime, timedelta
from enum import StrEnum
from itertools import takewhile
from typing import Any

import sqlalchemy as sa
from sqlalchemy.orm import Mapped, mapped_column, relationship

from gatebook.common.clock import get_utc_now
from gatebook.common.statuses import RunStatus
from gatebook.common.strict_json import Json
from gatebook.common.target_names import TargetName
from portal.core.actor import Actor, UserReference, merge_users
from portal.core.db.base import (
    NEVER_REUSE_IDS,
    EnumText,
    Model,
    SortedText,
    create_partial_index,
    create_partial_unique_index,
    generate_id,
)
from portal.core.db.tenancy import TenantModel
from portal.identity.models import Project


class VersionState(StrEnum):
    DRAFT = "draft"
    REVIEW = "review"
    SHADOW = "shadow"
    CANARY = "canary"
    ACTIVE = "active"
    RETIRED = "retired"


class Suite(TenantModel):
    __tablename__ = "suites"
    __table_args__ = (
        create_partial_unique_index("uq_suites_name", "NOT deleted", "tenant_id", "name_key"),
        # Covering indexes, so that a search does not read the table.
        create_partial_index("ix_suites_of_tenant", "NOT deleted", "tenant_id", "archived", "name_key", "search_key"),
        create_partial_index(
            "ix_suites_of_project", "NOT deleted", "project_id", "tenant_id", "archived", "name_key", "search_key"
        ),
        sa.Index(None, "tenant_id", "target_type", "target_ref"),
    )
    noun = "suite"

    project_id: Mapped[int] = mapped_column(sa.ForeignKey("projects.id"))
    name: Mapped[str]
    name_key: Mapped[str] = mapped_column(SortedText)
    # `name` and `target` (type:ref@version), case-folded.
    search_key: Mapped[str]
    description: Mapped[str] = mapped_column(default="")
    kind: Mapped[str]
    target_type: Mapped[str]
    target_ref: Mapped[str]
    target_version: Mapped[str | None]
    archived: Mapped[bool] = mapped_column(default=False)
    # Soft deletion, because the suite's runs and reports are retained.
    deleted: Mapped[bool] = mapped_column(default=False)
    active_version: Mapped[int | None]
    # Incremented on each activation, so that a run can detect one between its start and its end.
    activation: Mapped[int] = mapped_column(default=0)
    # Denormalized from `displayed_version` and the latest run, so that the list query reads one table.
    case_count: Mapped[int] = mapped_column(default=0)
    blocking: Mapped[bool] = mapped_column(default=True)
    last_run_id: Mapped[str | None]
    last_run_status: Mapped[RunStatus | None] = mapped_column(EnumText(RunStatus))

    project: Mapped[Project] = relationship()
    versions: Mapped[list[SuiteVersion]] = relationship(
        back_populates="suite", order_by="SuiteVersion.number", cascade="all, delete-orphan"
    )
    requests: Mapped[list[ApprovalRequest]] = relationship(order_by="ApprovalRequest.id.desc()", viewonly=True)

    @classmethod
    def is_visible_to(cls, actor: Actor) -> sa.ColumnElement[bool]:
        in_tenant = sa.and_(super().is_visible_to(actor), sa.text("NOT suites.deleted"))
        return sa.and_(in_tenant, cls.project_id == actor.project_id) if actor.project_id else in_tenant

    @property
    def target(self) -> TargetName:
        return TargetName(self.target_type, self.target_ref, self.target_version)

    def find_version_in_state(self, state: VersionState) -> SuiteVersion | None:
        return next((version for version in self.versions if version.state == state), None)

    @property
    def displayed_version(self) -> SuiteVersion | None:
        versions = [version for version in self.versions if version.state != VersionState.RETIRED] or self.versions
        return self.find_version_in_state(VersionState.ACTIVE) or next(reversed(versions), None)

    @property
    def runnable_version(self) -> SuiteVersion | None:
        frozen_versions = (
            version
            for version in reversed(self.versions)
            if version.state not in (VersionState.DRAFT, VersionState.RETIRED)
        )
        return self.find_version_in_state(VersionState.ACTIVE) or next(frozen_versions, None)

    @property
    def recent_rejections(self) -> list[ApprovalRequest]:
        """The requests that were rejected since the latest activation, newest first."""
        return list_rejections_since_approval(self.requests)

    def refresh_summary(self) -> None:
        version = self.displayed_version
        self.case_count = version.case_count if version else 0
        self.blocking = version.blocking if version else True


class SuiteVersion(Model):
    __tablename__ = "suite_versions"
    __table_args__ = (
        sa.UniqueConstraint("suite_id", "number"),
        create_partial_unique_index("uq_suite_versions_one_draft", "state = 'draft'", "suite_id"),
        create_partial_unique_index("uq_suite_versions_one_active", "state = 'active'", "suite_id"),
        NEVER_REUSE_IDS,
    )

    id: Mapped[int] = mapped_column(primary_key=True)
    suite_id: Mapped[int] = mapped_column(sa.ForeignKey("suites.id"))
    number: Mapped[int]
    state: Mapped[VersionState] = mapped_column(EnumText(VersionState), default=VersionState.DRAFT)
    digest: Mapped[str | None]
    # Regenerated on each save, to detect a save from a stale copy.
    etag: Mapped[str] = mapped_column(default=generate_id)
    authors: Mapped[list[UserReference]]
    created_at: Mapped[datetime] = mapped_column(default=get_utc_now)
    # Denormalized from `content`, which is large, for lists and gate evaluation.
    blocking: Mapped[bool]
    comparative: Mapped[bool]
    case_count: Mapped[int] = mapped_column(default=0)
    example_count: Mapped[int] = mapped_column(default=0)
    pins: Mapped[Json | None]
    content: Mapped[dict[str, Any]] = mapped_column(deferred=True)
    # An API key does not tell who wrote a change.
    is_written_by_key: Mapped[bool] = mapped_column(default=False, server_default=sa.false())

    suite: Mapped[Suite] = relationship(back_populates="versions")

    @property
    def requests(self) -> list[ApprovalRequest]:
        """Newest first. Read through the suite, so that one query serves all its versions."""
        return [request for request in self.suite.requests if request.version_id == self.id]

    @property
    def open_request(self) -> ApprovalRequest | None:
        return next((request for request in self.requests if request.status == ActionStatus.OPEN), None)

    @property
    def recent_rejections(self) -> list[ApprovalRequest]:
        """For a draft, the suite's, since the draft is probably the response to them."""
        is_draft = self.state == VersionState.DRAFT
        return list_rejections_since_approval(self.suite.requests if is_draft else self.requests)

    @property
    def display_state(self) -> str:
        request_status = next((request.status for request in self.requests), None)
        return get_display_state(self.state, self.number, self.suite.active_version, request_status)


def get_display_state(state: str, number: int, active_version: int | None, request_status: str | None) -> str:
    """Refine the stored state `review`, which a version keeps after its latest request has closed."""
    if state != VersionState.REVIEW or request_status == ActionStatus.OPEN:
        return state
    if request_status != ActionStatus.REJECTED and number < (active_version or 0):
        return "superseded"
    return request_status or state


def list_rejections_since_approval(requests: Iterable[ApprovalRequest]) -> list[ApprovalRequest]:
    """Return the rejected `requests` that were decided after the last approved one, newest first."""
    decided = [request for request in requests if request.status in (ActionStatus.ACTIVATED, ActionStatus.REJECTED)]
    decided.sort(key=lambda request: request.decided_at or request.created_at, reverse=True)
    return list(takewhile(lambda request: request.status == ActionStatus.REJECTED, decided))


class Pin(Model):
    """One row per entry of `SuiteVersion.pins`, to look up the versions that pin a scorer or dataset."""

    __tablename__ = "pins"

    tenant_id: Mapped[int] = mapped_column(sa.ForeignKey("tenants.id"), primary_key=True)
    resource_type: Mapped[str] = mapped_column("sort", primary_key=True)
    ref: Mapped[str] = mapped_column(primary_key=True)
    version_id: Mapped[int] = mapped_column(sa.ForeignKey("suite_versions.id"), primary_key=True)
    number: Mapped[int] = mapped_column(primary_key=True)


class ActionStatus(StrEnum):
    OPEN = "open"
    ACTIVATED = "activated"
    REJECTED = "rejected"
    WITHDRAWN = "withdrawn"
    OUTDATED = "outdated"


class ActionKind(StrEnum):
    CHANGE_THRESHOLD = "change_threshold"
    ACTIVATE_VERSION = "activate_suite_version"
    OVERRIDE_GATE = "override_gate"
    RESET_BASELINE = "reset_baseline"


class Authority(StrEnum):
    """The system in which an approval request is decided."""

    STANDALONE = "standalone"
    MADEBOOK = "madebook"


class ApprovalRequest(TenantModel):
    """A request that only a user other than its requester and authors can approve."""

    __tablename__ = "actions"
    __table_args__ = (
        create_partial_unique_index("uq_actions_one_open", "status = 'open'", "version_id"),
        sa.Index(None, "tenant_id", "id"),
        sa.Index(None, "tenant_id", "status", "id"),
        sa.Index(None, "tenant_id", "target", "status"),
        sa.Index(None, "tenant_id", "version_id"),
        sa.Index(None, "suite_id"),
    )
    noun = "action"

    project_id: Mapped[int] = mapped_column(sa.ForeignKey("projects.id"))
    kind: Mapped[ActionKind] = mapped_column(EnumText(ActionKind))
    status: Mapped[ActionStatus] = mapped_column(EnumText(ActionStatus), default=ActionStatus.OPEN)
    suite_id: Mapped[int | None] = mapped_column(sa.ForeignKey("suites.id"))
    version_id: Mapped[int | None] = mapped_column(sa.ForeignKey("suite_versions.id"))
    # The number of the version that was active when the request was opened.
    replaces: Mapped[int | None]
    # Set only for a gate override, which has no suite.
    target: Mapped[str | None]
    hours: Mapped[float | None]
    ended_at: Mapped[datetime | None]
    digest: Mapped[str]
    reason: Mapped[str]
    requested_by: Mapped[UserReference]
    authors: Mapped[list[UserReference]]
    authority: Mapped[Authority] = mapped_column(EnumText(Authority))
    decided_by: Mapped[UserReference | None]
    decided_at: Mapped[datetime | None]
    comment: Mapped[str | None]
    # Of the version that an override or a baseline reset names.
    target_digest: Mapped[str | None]
    # True until a signed-in writer has confirmed what an API key wrote.
    needs_confirmation: Mapped[bool] = mapped_column(default=False, server_default=sa.false())
    confirmed_by: Mapped[UserReference | None]
    # For each compared check, how many examples the baseline could answer when the request was made.
    pairs: Mapped[list[Json] | None]

    suite: Mapped[Suite | None] = relationship(lazy="joined")
    version: Mapped[SuiteVersion | None] = relationship(lazy="joined")

    @classmethod
    def is_visible_to(cls, actor: Actor) -> sa.ColumnElement[bool]:
        in_tenant = super().is_visible_to(actor)
        return sa.and_(in_tenant, cls.project_id == actor.project_id) if actor.project_id else in_tenant

    @property
    def excluded_approvers(self) -> list[UserReference]:
        """The requester and the authors, who may not decide the request."""
        return merge_users([self.requested_by], *self.authors)

    @property
    def override_until(self) -> datetime | None:
        """The expiry time if this is an active override, otherwise None."""
        if self.status != ActionStatus.ACTIVATED or self.hours is None or self.decided_at is None or self.ended_at:
            return None
        expires_at = self.decided_at + timedelta(hours=self.hours)
        return expires_at if expires_at > get_utc_now() else None

    @property
    def title(self) -> str:
        if self.kind == ActionKind.RESET_BASELINE:
            has_version = TargetName.from_text(self.target or "").version
            return f"Reset the baseline to {self.target}" if has_version else f"Remove the baseline of {self.target}"
        prefix = "Change thresholds of" if self.kind == ActionKind.CHANGE_THRESHOLD else "Activate"
        return (
            f"{prefix} {self.version.suite.name}, version {self.version.number}"
            if self.version
            else f"Override the gate for {self.target}"
        )
