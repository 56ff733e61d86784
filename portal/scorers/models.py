from datetime import datetime

import sqlalchemy as sa
from sqlalchemy.orm import Mapped, mapped_column, relationship

from gatebook.common.clock import get_utc_now
from gatebook.common.strict_json import Json
from portal.core.actor import UserReference
from portal.core.db.base import Model, SortedText
from portal.core.db.tenancy import TenantModel


class RegisteredScorer(TenantModel):
    __tablename__ = "scorers"
    __table_args__ = (sa.UniqueConstraint("tenant_id", "ref"),)
    noun = "scorer"

    ref: Mapped[str] = mapped_column(SortedText)
    kind: Mapped[str]
    built_in: Mapped[bool] = mapped_column(default=False)
    active_version: Mapped[int | None]

    versions: Mapped[list[ScorerVersion]] = relationship(back_populates="scorer", order_by="ScorerVersion.number")


class ScorerVersion(Model):
    __tablename__ = "scorer_versions"
    __table_args__ = (sa.UniqueConstraint("scorer_id", "number"),)

    id: Mapped[int] = mapped_column(primary_key=True)
    scorer_id: Mapped[int] = mapped_column(sa.ForeignKey("scorers.id"))
    number: Mapped[int]
    kind: Mapped[str]
    revision: Mapped[int]
    config: Mapped[Json]
    digest: Mapped[str]
    # None for a built-in scorer.
    author: Mapped[UserReference | None]
    created_at: Mapped[datetime] = mapped_column(default=get_utc_now)
    # An API key does not tell who wrote a change.
    is_written_by_key: Mapped[bool] = mapped_column(default=False, server_default=sa.false())

    scorer: Mapped[RegisteredScorer] = relationship(back_populates="versions", lazy="joined")

    @property
    def label(self) -> str:
        return f"{self.scorer.ref}@{self.number}"
