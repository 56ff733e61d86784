from gatebook.common.strict_json import Json
from portal.api.routing import ApiRouter
from portal.core.actor import AccessRequirement, Actor
from portal.core.db.pagination import Page, PageResponse
from portal.core.db.session import begin_transaction
from portal.datasets.schemas import ErasureResponse
from portal.runs.samples import (
    NewSamples,
    SampleErasure,
    SampleResponse,
    SampleSearch,
    StoredSamples,
    add_samples,
    erase_samples,
    list_samples,
)

router = ApiRouter("Samples")


@router("GET /v1/samples", PageResponse[SampleResponse], query=SampleSearch)
def get_samples(actor: Actor, query: SampleSearch) -> Page[Json]:
    """List production samples, newest first."""
    return list_samples(actor, query)


@router("POST /v1/samples", StoredSamples, AccessRequirement.RUN, status=201, body=NewSamples)
def post_samples(actor: Actor, body: NewSamples) -> StoredSamples:
    """Send production samples, for online runs."""
    with begin_transaction():
        return StoredSamples(ids=add_samples(actor, body))


@router("POST /v1/samples/erase", ErasureResponse, AccessRequirement.ADMINISTER, body=SampleErasure)
def post_erasure(actor: Actor, body: SampleErasure) -> ErasureResponse:
    """Erase samples' text, in runs too. Needs a session."""
    with begin_transaction():
        return ErasureResponse(erased=erase_samples(actor, body.ids))
