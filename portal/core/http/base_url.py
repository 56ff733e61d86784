"""The base URL of this installation."""

import ipaddress
from urllib.parse import urlsplit

import sqlalchemy as sa
from sqlalchemy.orm import Mapped, mapped_column

from portal.core.db.base import Model
from portal.core.db.session import db
from portal.core.db.sql import insert_rows
from portal.core.settings import get_settings

DEFAULT_PORT = 8000


class BoundAddress(Model):
    """A single row with the host and port that `gatebook serve` last bound."""

    __tablename__ = "bound_address"

    id: Mapped[int] = mapped_column(primary_key=True, autoincrement=False)
    host: Mapped[str]
    port: Mapped[int]


def store_bound_address(host: str, port: int) -> None:
    clear_bound_address()
    insert_rows(db.session.connection(), BoundAddress, ("id", "host", "port"), [(1, host, port)])


def clear_bound_address() -> None:
    db.session.execute(sa.delete(BoundAddress))


def get_base_url() -> str:
    if configured_url := get_settings().base_url:
        return configured_url
    bound_address = db.session.get(BoundAddress, 1)
    host, port = (bound_address.host, bound_address.port) if bound_address else ("127.0.0.1", DEFAULT_PORT)
    if ipaddress.ip_address(host).is_unspecified:
        host = "127.0.0.1"
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def is_loopback_only() -> bool:
    """Return whether only this machine can reach the portal. False under an external server, where it is unknown."""
    bound_address = db.session.get(BoundAddress, 1)
    return (
        bound_address is not None
        and is_loopback(bound_address.host)
        and is_loopback(urlsplit(get_base_url()).hostname or "")
    )
