from typing import Literal

from gatebook.common.schema import MultilineText, Name, RequestSchema
from portal.links.schemas import SignedRequest


class DecisionRequest(RequestSchema):
    digest: Name
    comment: MultilineText | None = None


class Approver(RequestSchema):
    issuer: Name
    subject: Name
    name: Name | None = None
    email: Name | None = None


class WorkspaceDecisionRequest(SignedRequest, DecisionRequest):
    action_id: Name
    decision: Literal["approve", "reject"]
    decided_by: Approver
