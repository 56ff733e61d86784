from flask_wtf.csrf import generate_csrf

from portal.api.routing import ApiRouter
from portal.core.actor import AccessRequirement, Actor
from portal.core.db.pagination import Page, PageResponse, PaginationParams, SearchParams
from portal.core.db.session import begin_transaction
from portal.identity.keys import create_key, list_keys, revoke_key
from portal.identity.members import list_members, update_member
from portal.identity.models import ApiKey, Project, User
from portal.identity.projects import create_project, list_projects
from portal.identity.schemas import (
    ApiKeyResponse,
    CurrentUserResponse,
    IssuedApiKey,
    MemberChange,
    MemberResponse,
    NewApiKey,
    NewProject,
    ProjectResponse,
)

router = ApiRouter("People")


@router("GET /v1/me", CurrentUserResponse)
def get_current_user(actor: Actor) -> CurrentUserResponse:
    """Show the authenticated user."""
    csrf_token = None if actor.key_id else generate_csrf()
    return CurrentUserResponse(**actor.user, tenant=actor.tenant, roles=sorted(actor.roles), csrf_token=csrf_token)


@router("GET /v1/api-keys", PageResponse[ApiKeyResponse], query=PaginationParams)
def get_api_keys(actor: Actor, query: PaginationParams) -> Page[ApiKey]:
    """List your API keys, or all of them for a tenant_admin."""
    return list_keys(actor, query)


@router("POST /v1/api-keys", IssuedApiKey, AccessRequirement.OWN_KEYS, status=201, body=NewApiKey)
def post_api_key(actor: Actor, body: NewApiKey) -> IssuedApiKey:
    """Create a project API key. Needs a session."""
    with begin_transaction():
        key, token = create_key(actor, body)
    return IssuedApiKey.model_validate(key).model_copy(update={"key": token})


@router("DELETE /v1/api-keys/<key_id>", ApiKeyResponse, AccessRequirement.OWN_SESSION)
def delete_api_key(actor: Actor, key: ApiKey) -> ApiKey:
    """Revoke an API key. Needs a session."""
    with begin_transaction():
        revoke_key(actor, key)
    return key


@router("GET /v1/members", PageResponse[MemberResponse], query=SearchParams)
def get_members(actor: Actor, query: SearchParams) -> Page[User]:
    """List the tenant's members."""
    return list_members(actor, query)


@router("PATCH /v1/members/<member_id>", MemberResponse, AccessRequirement.ADMINISTER, body=MemberChange)
def patch_member(actor: Actor, member: User, body: MemberChange) -> User:
    """Set a member's roles, or disable the member. Needs a session."""
    with begin_transaction():
        update_member(actor, member, body)
    return member


@router("GET /v1/projects", PageResponse[ProjectResponse])
def get_projects(actor: Actor) -> Page[Project]:
    """List the tenant's projects."""
    return Page(list_projects(actor))


@router("POST /v1/projects", ProjectResponse, AccessRequirement.ADMINISTER, status=201, body=NewProject)
def post_project(actor: Actor, body: NewProject) -> Project:
    """Add a project. Needs a session."""
    with begin_transaction():
        return create_project(actor, body.name)
