"""Recognizing target versions that may be one deployment under two names. Fingerprints are stored with attempts."""

from yarl import URL

from gatebook.common.digests import compute_digest
from gatebook.common.strict_json import Json
from gatebook.providers.registry import get_providers
from portal.core.http.base_url import is_loopback
from portal.targets.models import TargetVersion


def get_service_url(kind: str, connection_url: str) -> str:
    """The URL that is called, without the parts that can differ while the same deployment answers."""
    url = URL(get_providers()[kind].build_url(connection_url))
    host = "localhost" if is_loopback(url.host or "") else url.host
    return f"{host}:{'' if url.is_default_port() else url.port}{url.path.rstrip('/')}"


def compute_fingerprint(kind: str, connection_url: str, config: Json) -> str:
    return compute_digest([kind, get_service_url(kind, connection_url), config])


def get_fingerprint(target: TargetVersion) -> str | None:
    """None for a recorded version."""
    return compute_fingerprint(target.kind, target.connection.url, target.config) if target.connection else None
