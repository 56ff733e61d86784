"""Parsing and formatting of target names: type:ref@version."""

from typing import Annotated, NamedTuple, Self

from pydantic import AfterValidator, Field

from gatebook.common.errors import InvalidRequestError
from gatebook.common.schema import ONE_LINE

TARGET_TYPES = ("model", "agent", "prompt", "rag_pipeline", "skill", "tool")
EXAMPLE_TARGET = "agent:invoice-assistant@1.2.0"


def check_type(target_type: str) -> str:
    if target_type not in TARGET_TYPES:
        raise InvalidRequestError(
            f"{target_type} is not a target type. Use one of {', '.join(TARGET_TYPES)}.",
            field="target.type",
            allowed=list(TARGET_TYPES),
        )
    return target_type


class TargetName(NamedTuple):
    type: str
    ref: str
    version: str | None = None

    @classmethod
    def from_text(cls, text: str) -> Self:
        name, separator, version = text.rpartition("@") if "@" in text else (text, "", "")
        target_type, _, ref = name.partition(":") if ":" in name else ("agent", "", name)
        if not ref.strip() or (separator and not version.strip()):
            raise ValueError(f"Write a target as type:ref@version, such as {EXAMPLE_TARGET}.")
        return cls(check_type(target_type.strip()), ref.strip(), version.strip() or None)

    @property
    def family(self) -> str:
        return f"{self.type}:{self.ref}"

    def __str__(self) -> str:
        return f"{self.family}@{self.version}" if self.version else self.family


def _require_version(text: str) -> str:
    if TargetName.from_text(text).version is None:
        raise ValueError(f"Name the version too, as in {text}@1.0.0.")
    return text


TargetText = Annotated[
    str,
    Field(min_length=1, max_length=400, examples=[EXAMPLE_TARGET]),
    ONE_LINE,
    AfterValidator(lambda text: str(TargetName.from_text(text))),
]
VersionedTarget = Annotated[TargetText, AfterValidator(_require_version)]
