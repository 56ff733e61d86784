from portal.api.routing import ApiRouter
from portal.core.actor import AccessRequirement, Actor
from portal.core.db.pagination import Page, PageResponse, SearchParams
from portal.core.db.session import begin_transaction
from portal.scorers.models import RegisteredScorer, ScorerVersion
from portal.scorers.queries import get_scorer_version, list_scorers
from portal.scorers.schemas import (
    NewScorer,
    NewScorerVersion,
    ScorerResponse,
    ScorerTestRequest,
    ScorerTestResponse,
    ScorerVersionResponse,
)
from portal.scorers.services import activate_scorer_version, add_scorer_version, create_scorer, run_scorer_test
from portal.suites.pin_usage import PinUsage, list_pin_usages

router = ApiRouter("Scorers")
SCORER = "/v1/scorers/<scorer_id>"


@router("GET /v1/scorers", PageResponse[ScorerResponse], query=SearchParams)
def get_scorers(actor: Actor, query: SearchParams) -> Page[RegisteredScorer]:
    """List scorers by ref."""
    return list_scorers(actor, query)


@router("POST /v1/scorers", ScorerResponse, AccessRequirement.WRITE, status=201, body=NewScorer)
def post_scorer(actor: Actor, body: NewScorer) -> RegisteredScorer:
    """Create a scorer, with version 1 active."""
    with begin_transaction():
        return create_scorer(actor, body)


@router("POST /v1/scorers/try", ScorerTestResponse, AccessRequirement.WRITE, body=ScorerTestRequest)
def post_scorer_test(actor: Actor, body: ScorerTestRequest) -> ScorerTestResponse:
    """Score one answer with a config, storing nothing."""
    return run_scorer_test(actor, body)


@router(f"GET {SCORER}", ScorerResponse)
def get_scorer(actor: Actor, scorer: RegisteredScorer) -> RegisteredScorer:
    """Show a scorer with its versions."""
    return scorer


@router(f"GET {SCORER}/suites", PageResponse[PinUsage])
def get_pin_usages(actor: Actor, scorer: RegisteredScorer) -> Page[PinUsage]:
    """List the suite versions that pin this scorer."""
    return Page(list_pin_usages(actor, "scorers", scorer.ref))


@router(f"GET {SCORER}/versions", PageResponse[ScorerVersionResponse])
def get_versions(actor: Actor, scorer: RegisteredScorer) -> Page[ScorerVersion]:
    """List a scorer's versions."""
    return Page(scorer.versions)


@router(f"POST {SCORER}/versions", ScorerVersionResponse, AccessRequirement.WRITE, status=201, body=NewScorerVersion)
def post_version(actor: Actor, scorer: RegisteredScorer, body: NewScorerVersion) -> ScorerVersion:
    """Add a version, which is not active yet."""
    with begin_transaction():
        return add_scorer_version(actor, scorer, body.config, reuse=body.reuse)


@router(f"GET {SCORER}/versions/<int:number>", ScorerVersionResponse)
def get_version(actor: Actor, scorer: RegisteredScorer, number: int) -> ScorerVersion:
    """Show a version."""
    return get_scorer_version(scorer, number)


@router(f"POST {SCORER}/versions/<int:number>/activate", ScorerResponse, AccessRequirement.WRITE)
def post_activation(actor: Actor, scorer: RegisteredScorer, number: int) -> RegisteredScorer:
    """Activate a version, so that later freezes pin it."""
    with begin_transaction():
        activate_scorer_version(actor, scorer, number)
    return scorer
