from datetime import UTC, datetime
from typing import Annotated, Literal

from pydantic import AfterValidator, AliasPath, Field, field_validator

from gatebook.common.clock import get_utc_now
from gatebook.common.schema import Name, RequestSchema, ResponseSchema
from portal.core.actor import ASSIGNABLE_ROLES, UserReference


def _normalize_email(address: str) -> str:
    if "@" not in address.strip("@") or " " in address:
        raise ValueError("This is not an e-mail address.")
    return address.lower()


class NewUser(RequestSchema):
    email: Annotated[Name, AfterValidator(_normalize_email)]
    tenant: Name
    name: Name | None = None
    roles: list[str] = []


class NewApiKey(RequestSchema):
    name: Name
    scopes: list[Literal["read", "run", "write"]] = Field(min_length=1)
    project: Name | None = Field(None, description="A project's name or id.")
    expires_at: datetime | None = None

    @field_validator("expires_at")
    @classmethod
    def _check_expiry(cls, expires_at: datetime | None) -> datetime | None:
        expires_at = expires_at and expires_at.replace(tzinfo=expires_at.tzinfo or UTC)
        if expires_at and (expires_at <= get_utc_now() or expires_at.year > 9000):
            raise ValueError("The expiry must be in the future, and no later than the year 9000.")
        return expires_at


class CurrentUserResponse(ResponseSchema):
    id: str
    name: str
    tenant: str
    roles: list[str]
    csrf_token: str | None = Field(None, exclude_if=lambda token: token is None)


class ApiKeyResponse(ResponseSchema):
    id: str = Field(validation_alias="public_id")
    name: str
    hint: str
    scopes: list[str]
    project: str = Field(validation_alias=AliasPath("project", "name"))
    created_by: UserReference = Field(validation_alias=AliasPath("user", "person"))
    status: str
    created_at: datetime
    expires_at: datetime | None


class IssuedApiKey(ApiKeyResponse):
    key: str = Field("", description="Shown this once.")


class NewProject(RequestSchema):
    name: Name


class MemberChange(RequestSchema):
    roles: list[str] | None = None
    disabled: bool | None = None

    @field_validator("roles")
    @classmethod
    def _check_roles_assignable(cls, roles: list[str] | None) -> list[str] | None:
        if not set(roles or ()) <= set(ASSIGNABLE_ROLES):
            raise ValueError(f"Choose from {', '.join(ASSIGNABLE_ROLES)}. Only the operator grants platform_admin.")
        return roles


class ProjectResponse(ResponseSchema):
    id: str = Field(validation_alias="public_id")
    name: str


class MemberResponse(ProjectResponse):
    email: str | None
    roles: list[str]
    disabled: bool


class Identity(ResponseSchema):
    """A user's identifiers for external systems. Without SSO, `issuer` and `subject` are null."""

    id: str = Field(validation_alias="public_id")
    name: str
    issuer: str | None
    subject: str | None
    email: str | None
