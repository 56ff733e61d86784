"""A tenant's scorers and their immutable versions."""

import sqlalchemy as sa

from gatebook.common.errors import DigestMismatchError
from gatebook.scorers.base import STORED_CONFIG, Scorer
from gatebook.scorers.registry import (
    BUILT_IN_SCORER_REFS,
    DIGEST_REVISION,
    compute_scorer_digest,
    compute_stored_scorer_digest,
    get_scorer_kinds,
)
from portal.core.actor import Actor
from portal.core.db.session import db
from portal.core.db.tenancy import Tenant, add_to_tenant, find_one_or_none, lock_tenant
from portal.scorers.models import RegisteredScorer, ScorerVersion


def load_scorer(version: ScorerVersion) -> Scorer:
    """Instantiate the scorer of `version`. Raises `DigestMismatchError` if its digest does not match."""
    try:
        scorer = get_scorer_kinds()[version.kind].model_validate(version.config, context=STORED_CONFIG)
        digest = compute_stored_scorer_digest(version.kind, version.revision, version.config, scorer.get_scale())
        if digest == version.digest:
            return scorer
    except KeyError, ValueError:
        pass
    raise DigestMismatchError(f"Scorer {version.label} no longer hashes to its digest. Restore it from a backup.")


def resolve_scorer_version(actor: Actor, ref: str, number: int | None = None) -> ScorerVersion | None:
    """Return version `number` of the scorer `ref`, or its active version if `number` is None."""
    query = (
        sa.select(ScorerVersion)
        .join(RegisteredScorer)
        .where(RegisteredScorer.is_visible_to(actor), RegisteredScorer.ref == ref)
        .where(ScorerVersion.number == (number or RegisteredScorer.active_version))
    )
    return db.session.scalars(query).first()


def append_version(registered_scorer: RegisteredScorer, scorer: Scorer, author: Actor | None) -> ScorerVersion:
    version = ScorerVersion(
        number=len(registered_scorer.versions) + 1,
        kind=scorer.kind,
        revision=DIGEST_REVISION,
        config=scorer.model_dump(exclude_none=True),
        digest=compute_scorer_digest(scorer),
        author=author.user if author else None,
        is_written_by_key=author is not None and author.key_id is not None,
    )
    registered_scorer.versions.append(version)
    db.session.flush()
    return version


def install_built_ins(operator: Actor) -> None:
    lock_tenant(operator)
    for ref in BUILT_IN_SCORER_REFS:
        if find_one_or_none(RegisteredScorer, operator, ref=ref) is None:
            registered_scorer = add_to_tenant(operator, RegisteredScorer(ref=ref, kind=ref, built_in=True))
            registered_scorer.active_version = append_version(registered_scorer, get_scorer_kinds()[ref](), None).number


def find_tenants_without_built_ins() -> list[int]:
    query = (
        sa.select(RegisteredScorer.tenant_id)
        .where(RegisteredScorer.ref.in_(BUILT_IN_SCORER_REFS))
        .group_by(RegisteredScorer.tenant_id)
        .having(sa.func.count() == len(BUILT_IN_SCORER_REFS))
    )
    return list(db.session.scalars(sa.select(Tenant.id).where(Tenant.id.not_in(query))))


def list_scorer_refs(actor: Actor) -> list[str]:
    return sorted(db.session.scalars(sa.select(RegisteredScorer.ref).where(RegisteredScorer.is_visible_to(actor))))
