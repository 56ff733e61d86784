"""Idempotency keys: a repeated request returns the object that the first one created."""

from collections.abc import Callable
from typing import Any

import sqlalchemy as sa
from sqlalchemy.orm import Mapped, mapped_column

from gatebook.common.digests import compute_digest, hash_text
from gatebook.common.errors import ConflictError
from portal.core.actor import Actor
from portal.core.db.base import Model
from portal.core.db.session import db
from portal.core.db.tenancy import TenantModel, get_by_public_id, lock_tenant


class IdempotencyKey(Model):
    __tablename__ = "idempotency_keys"

    tenant_id: Mapped[int] = mapped_column(sa.ForeignKey("tenants.id"), primary_key=True)
    caller: Mapped[str] = mapped_column(primary_key=True)
    key_hash: Mapped[str] = mapped_column(primary_key=True)
    request_digest: Mapped[str]
    object_id: Mapped[str]


def _build_primary_key(actor: Actor, key: str) -> dict[str, Any]:
    return {"tenant_id": actor.tenant_id, "caller": actor.key_id or actor.user["id"], "key_hash": hash_text(key)}


def is_key_used(actor: Actor, key: str | None) -> bool:
    return bool(key and db.session.get(IdempotencyKey, _build_primary_key(actor, key)))


def run_idempotently[ModelT: TenantModel](
    actor: Actor, key: str | None, model: type[ModelT], request: Any, create_object: Callable[[], ModelT]
) -> ModelT:
    if not key:
        return create_object()
    primary_key = _build_primary_key(actor, key)
    request_digest = compute_digest([model.noun, request])
    lock_tenant(actor)
    if stored_key := db.session.get(IdempotencyKey, primary_key):
        if stored_key.request_digest != request_digest:
            raise ConflictError("This Idempotency-Key was already used with a different request. Send a new key.")
        return get_by_public_id(model, actor, stored_key.object_id)
    created_object = create_object()
    db.session.add(IdempotencyKey(**primary_key, request_digest=request_digest, object_id=created_object.public_id))
    return created_object
