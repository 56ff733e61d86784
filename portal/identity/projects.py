"""A tenant's projects."""

import sqlalchemy as sa

from gatebook.common.errors import ConflictError, NotFoundError
from gatebook.common.text import casefold_text
from portal.audit.actions import AuditAction
from portal.audit.services import record_audit_event
from portal.core.actor import AccessRequirement, Actor
from portal.core.db.session import db
from portal.core.db.tenancy import add_to_tenant, find_one_or_none, lock_tenant, select_for_tenant
from portal.identity.models import Project

DEFAULT_PROJECT = "default"


def list_projects(actor: Actor) -> list[Project]:
    return list(db.session.scalars(select_for_tenant(Project, actor).order_by(Project.name_key)))


def resolve_project(actor: Actor, name_or_id: str | None) -> Project:
    """Return the project `name_or_id`, or else the API key's, or else the default. A key can access only its own."""
    query = select_for_tenant(Project, actor)
    if actor.project_id:
        query = query.where(Project.id == actor.project_id)
    if name_or_id:
        query = query.where(sa.or_(Project.public_id == name_or_id, Project.name_key == casefold_text(name_or_id)))
    project = db.session.scalars(query.order_by(Project.id).limit(1)).first()
    if project is None:
        raise NotFoundError(f"There is no project {name_or_id}. Check its name.", field="project")
    return project


def create_project(actor: Actor, name: str) -> Project:
    actor.require_access(AccessRequirement.ADMINISTER)
    lock_tenant(actor)
    if find_one_or_none(Project, actor, name_key=casefold_text(name)):
        raise ConflictError(f"A project named {name} exists. Choose another name.", field="name")
    project = add_to_tenant(actor, Project(name=name, name_key=casefold_text(name)))
    record_audit_event(actor, AuditAction.PROJECT_CREATED, project, name=name)
    return project
