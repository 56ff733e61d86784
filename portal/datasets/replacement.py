"""Replacing all rows of a dataset's draft."""

from collections.abc import Sequence

from gatebook.datasets.examples import SerializedExample
from portal.core.actor import Actor
from portal.core.db.session import db
from portal.core.db.tenancy import lock_tenant
from portal.datasets.editing import discard_draft
from portal.datasets.models import Dataset, DatasetState, DatasetVersion
from portal.datasets.versions import create_draft


def replace_draft(actor: Actor, dataset: Dataset, examples: Sequence[SerializedExample]) -> DatasetVersion:
    """Create a draft with only `examples`, discarding the current draft if there is one."""
    lock_tenant(actor)
    if dataset.versions and (latest := dataset.versions[-1]).state == DatasetState.DRAFT:
        discard_draft(actor, latest)
        db.session.flush()
        db.session.expire(dataset, ["versions"])
    return create_draft(actor, dataset, examples)
