from typing import Annotated

from pydantic import Field

from gatebook.common.schema import MultilineText, PositiveInteger
from gatebook.scorers.base import Scorer


class Executable(Scorer):
    """1 if a command exits with 0 in the repository's checkout. Your pipeline runs it; the server never does."""

    kind = "executable"

    command: Annotated[MultilineText, Field(pattern=r"\S")] = Field(title="Command", description="For the shell.")
    timeout_ms: Annotated[PositiveInteger, Field(le=86_400_000)] = Field(600_000, title="Timeout (ms)")
