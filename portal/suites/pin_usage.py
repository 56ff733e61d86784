"""Finding the suites that pin a scorer or a dataset, and updating a draft's outdated pins."""

from collections.abc import Iterator
from functools import cache
from typing import Literal

import sqlalchemy as sa
from pydantic import Field

from gatebook.common.schema import ResponseSchema
from gatebook.suites.definition import Check, SuiteDefinition
from portal.core.actor import Actor
from portal.core.db.session import db
from portal.datasets.diff import describe_row_changes
from portal.datasets.versions import find_frozen_version
from portal.scorers.versions import resolve_scorer_version
from portal.suites.approval_requests import select_latest_status
from portal.suites.drafts import save_draft
from portal.suites.models import ApprovalRequest, Pin, Suite, SuiteVersion, get_display_state


class PinUsage(ResponseSchema):
    suite_id: str
    suite: str
    version: int
    state: str
    pinned_version: int
    active_version: int | None = Field(None, exclude=True)
    request_status: str | None = Field(None, exclude=True)

    @property
    def display_state(self) -> str:
        return get_display_state(self.state, self.version, self.active_version, self.request_status)


def list_pin_usages(actor: Actor, resource_type: Literal["scorers", "datasets"], ref: str) -> list[PinUsage]:
    """Return the newest suite versions that pin any version of `ref`."""
    columns = (Suite.public_id, Suite.name, SuiteVersion.number, SuiteVersion.state, Pin.number)
    is_own_request = (ApprovalRequest.suite_id == Suite.id) & (ApprovalRequest.version_id == SuiteVersion.id)
    query = sa.select(*columns, Suite.active_version, select_latest_status(is_own_request))
    query = query.select_from(Pin).join(SuiteVersion).join(Suite).where(Suite.is_visible_to(actor))
    query = query.where(Pin.tenant_id == actor.tenant_id, Pin.resource_type == resource_type, Pin.ref == ref)
    rows = db.session.execute(query.order_by(Pin.version_id.desc()).limit(200))
    return [PinUsage.model_validate(dict(zip(PinUsage.model_fields, row, strict=True))) for row in rows]


def _iter_outdated_pins(actor: Actor, definition: SuiteDefinition) -> Iterator[tuple[Check, str, int]]:
    """Yield the check, the field prefix (`scorer` or `dataset`) and the version that a freeze pins by default."""
    resolvers = {
        "scorer": cache(lambda ref: resolve_scorer_version(actor, ref)),
        "dataset": cache(lambda ref: find_frozen_version(actor, ref)),
    }
    for check in definition.checks:
        for prefix, resolve_version in resolvers.items():
            pinned_number = getattr(check, f"{prefix}_version")
            latest = resolve_version(getattr(check, f"{prefix}_ref")) if pinned_number else None
            if latest and latest.number != pinned_number:
                yield check, prefix, latest.number


def describe_outdated_pins(actor: Actor, definition: SuiteDefinition) -> list[str]:
    outdated_pins = dict.fromkeys(
        (prefix, getattr(check, f"{prefix}_ref"), getattr(check, f"{prefix}_version"), latest_number)
        for check, prefix, latest_number in _iter_outdated_pins(actor, definition)
    )
    descriptions = []
    for prefix, ref, *numbers in outdated_pins:
        description = f"{prefix} {ref} is pinned at {numbers[0]}, now at {numbers[1]}"
        if prefix == "dataset":
            pinned, latest = (find_frozen_version(actor, ref, number) for number in numbers)
            if pinned and latest:
                description += f" ({describe_row_changes(pinned, latest)})"
        descriptions.append(description)
    return descriptions


def update_pins(actor: Actor, draft: SuiteVersion, etag: str | None) -> None:
    definition = SuiteDefinition.model_validate(draft.content)
    for check, prefix, latest_number in _iter_outdated_pins(actor, definition):
        setattr(check, f"{prefix}_version", latest_number)
    save_draft(actor, draft, definition, etag)
