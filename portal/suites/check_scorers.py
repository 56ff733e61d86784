"""A version's checks with their scorers, for display. Unlike `pins.resolve_pins`, this reads no example."""

import contextlib
from dataclasses import dataclass
from functools import cache, partial

from gatebook.common.errors import DigestMismatchError
from gatebook.common.strict_json import Json
from gatebook.scorers.base import Scorer
from gatebook.suites.definition import SuiteDefinition
from gatebook.suites.resolution import apply_default_comparators
from gatebook.suites.validation import validate_thresholds
from portal.core.actor import Actor
from portal.datasets.versions import find_frozen_version
from portal.scorers.versions import load_scorer, resolve_scorer_version


@dataclass(frozen=True)
class PinnedDefinition:
    definition: SuiteDefinition
    # By check key. A check whose scorer cannot be resolved has no entry.
    scorers: dict[str, Scorer]

    @property
    def units(self) -> dict[str, str]:
        return {check_key: scorer.unit for check_key, scorer in self.scorers.items()}

    def list_threshold_warnings(self) -> list[str]:
        return [
            f"{check.check_key}: {text}"
            for check in self.definition.checks
            if check.check_key in self.scorers
            for text in validate_thresholds(check, self.scorers[check.check_key])
        ]


def pin_definition(actor: Actor, content: Json) -> PinnedDefinition:
    """Fill each blank version number and comparator in `content` with the value that a freeze would give it now."""
    definition, scorers = SuiteDefinition.model_validate(content), {}
    find_scorer = cache(partial(resolve_scorer_version, actor))
    find_latest_dataset = cache(partial(find_frozen_version, actor))
    for check in definition.checks:
        if check.dataset_ref and not check.dataset_version and (dataset := find_latest_dataset(check.dataset_ref)):
            check.dataset_version = dataset.number
        if scorer_version := find_scorer(check.scorer_ref, check.scorer_version):
            check.scorer_version = scorer_version.number
            with contextlib.suppress(DigestMismatchError):
                scorers[check.check_key] = load_scorer(scorer_version)
                apply_default_comparators(check, scorers[check.check_key])
    return PinnedDefinition(definition, scorers)
