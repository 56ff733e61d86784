import sqlalchemy as sa
from sqlalchemy.orm import Mapped, mapped_column

from gatebook.common.strict_json import Json
from portal.core.actor import UserReference
from portal.core.db.base import Model


class AuditEvent(Model):
    __tablename__ = "audit_events"
    __table_args__ = (sa.Index(None, "tenant_id", "object"),)

    tenant_id: Mapped[int] = mapped_column(sa.ForeignKey("tenants.id"), primary_key=True)
    sequence: Mapped[int] = mapped_column(primary_key=True)
    # The timestamp is text, so that the hashed value is exactly the stored one.
    at: Mapped[str]
    actor: Mapped[UserReference]
    action: Mapped[str]
    object: Mapped[str]
    details: Mapped[Json]
    hash: Mapped[str]
