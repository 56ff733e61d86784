"""Verification of incoming messages: signature, timestamp and replay detection."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import timedelta

import sqlalchemy as sa
from standardwebhooks.webhooks import Webhook, WebhookVerificationError

from gatebook.common.clock import get_utc_now
from gatebook.common.digests import hash_text
from gatebook.common.errors import ConflictError, UnauthenticatedError
from portal.core.actor import Actor
from portal.core.db.session import db
from portal.core.db.tenancy import lock_tenant
from portal.core.secrets import decrypt_secret
from portal.links.models import Link, LinkKind, ReceivedMessage


@dataclass(frozen=True)
class VerifiedWebhook:
    link: Link
    message_id: str

    @property
    def actor(self) -> Actor:
        return Actor.as_system(self.link.tenant_id, self.link.name, self.link.project_id)

    def record_receipt(self) -> None:
        """Call in the transaction that acts on the message, so that a failed message can be resent."""
        lock_tenant(self.actor)
        primary_key = {"link_id": self.link.id, "id_hash": hash_text(self.message_id)}
        if db.session.get(ReceivedMessage, primary_key):
            raise ConflictError("A message with this webhook-id was already accepted. Use a unique id per message.")
        db.session.add(ReceivedMessage(**primary_key))


def verify_webhook(kind: LinkKind, link_id: str, headers: Mapping[str, str], body: bytes) -> VerifiedWebhook:
    link = db.session.scalars(sa.select(Link).filter_by(public_id=link_id, kind=kind)).first()
    try:
        if link:
            Webhook(decrypt_secret(link.encrypted_secret)).verify(body, dict(headers))
            return VerifiedWebhook(link, headers["webhook-id"])
    except WebhookVerificationError, ValueError:
        pass
    raise UnauthenticatedError(f"Sign the message as a Standard Webhook with a {kind} link's secret, within 5 minutes.")


def delete_old_receipts() -> None:
    cutoff = get_utc_now() - timedelta(days=7)
    db.session.execute(sa.delete(ReceivedMessage).where(ReceivedMessage.received_at < cutoff))
