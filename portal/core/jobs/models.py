"""Worker heartbeats."""

from sqlalchemy.orm import Mapped, mapped_column

from portal.core.db.base import Model
from portal.core.db.sql import DatabaseClock

HEARTBEAT_TIMEOUT_SECONDS = 8


class Heartbeat(Model):
    __tablename__ = "workers"

    executor_id: Mapped[str] = mapped_column(primary_key=True)
    seen_at: Mapped[float] = mapped_column("seen")


IS_ALIVE = Heartbeat.seen_at > DatabaseClock() - HEARTBEAT_TIMEOUT_SECONDS
