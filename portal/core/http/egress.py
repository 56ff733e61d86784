"""The egress policy of this installation."""

import contextlib

from yarl import URL

from gatebook.common.errors import RequestValidationError
from gatebook.providers.egress_policy import EgressPolicy
from portal.core.http.base_url import is_loopback_only
from portal.core.settings import get_settings


def get_egress_policy() -> EgressPolicy:
    return EgressPolicy(tuple(get_settings().allowed_networks), is_loopback_only())


def validate_egress_url(url: str, field: str = "url") -> None:
    """Reject `url` early if its host is a blocked IP literal. Hostnames are checked at request time."""
    with contextlib.suppress(ValueError):
        if block_reason := get_egress_policy().get_block_reason(URL(url).host or ""):
            raise RequestValidationError((field, block_reason))
