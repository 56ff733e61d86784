"""Resolving the scorer and dataset versions that a suite version pins, and verifying its digest."""

import contextlib
from collections.abc import Callable
from functools import cache, partial

from gatebook.common.digests import compute_digest
from gatebook.common.errors import DigestMismatchError
from gatebook.common.strict_json import Json
from gatebook.datasets.example_index import ExampleIndex
from gatebook.suites.definition import SuiteDefinition
from gatebook.suites.resolution import (
    ResolvedScorer,
    ResolvedSuite,
    UnresolvedReferenceError,
    apply_default_comparators,
    build_digest_input,
    resolve_suite,
)
from portal.core.actor import Actor, UserReference
from portal.core.db.tenancy import find_one_or_none
from portal.datasets.models import Dataset, DatasetVersion
from portal.datasets.versions import find_frozen_version, load_example_index
from portal.scorers.models import RegisteredScorer, ScorerVersion
from portal.scorers.versions import load_scorer, resolve_scorer_version
from portal.suites.models import SuiteVersion


def list_new_pins(
    actor: Actor, pins: Json, active_version: SuiteVersion | None
) -> tuple[list[ScorerVersion], list[DatasetVersion]]:
    """Return the scorer and dataset versions that are in `pins` but not pinned by `active_version`."""
    active_pins = active_version.pins if active_version and active_version.pins else {"scorers": {}, "datasets": {}}
    scorer_keys, dataset_keys = (
        [
            (pin["ref"], pin["version"])
            for label, pin in pins[resource_type].items()
            if label not in active_pins[resource_type]
        ]
        for resource_type in ("scorers", "datasets")
    )
    return (
        [scorer for key in scorer_keys if (scorer := resolve_scorer_version(actor, *key))],
        [dataset for key in dataset_keys if (dataset := find_frozen_version(actor, *key))],
    )


def list_pin_authors(actor: Actor, pins: Json, active_version: SuiteVersion | None) -> list[UserReference]:
    scorers, datasets = list_new_pins(actor, pins, active_version)
    return [
        *(scorer.author for scorer in scorers if scorer.author),
        *(author for dataset in datasets for author in dataset.authors),
    ]


def resolve_pins(actor: Actor, definition: SuiteDefinition) -> ResolvedSuite:
    # Cached by version, because one check can name the latest version and another its number.
    return resolve_suite(
        definition, partial(_resolve_scorer, actor), partial(_resolve_dataset, actor, cache(load_example_index))
    )


def apply_known_default_comparators(actor: Actor, definition: SuiteDefinition) -> None:
    """Set each default comparator from its scorer. Skip unresolved scorers, since a draft may reference one."""
    resolve_scorer = cache(partial(_resolve_scorer, actor))
    for check in definition.checks:
        with contextlib.suppress(UnresolvedReferenceError):
            apply_default_comparators(check, resolve_scorer(check.scorer_ref, check.scorer_version).scorer)


def load_verified_suite(actor: Actor, version: SuiteVersion) -> ResolvedSuite:
    """Resolve a frozen `version`, and verify that its stored checks, scorers and examples hash to its digest."""
    causes = "Its checks were changed in the database."
    with contextlib.suppress(ValueError, KeyError):
        resolved_suite = resolve_pins(actor, SuiteDefinition.model_validate(version.content))
        definition, pins = resolved_suite.definition, resolved_suite.build_pins()
        stored_values = (version.digest, version.pins, version.blocking, version.comparative)
        if resolved_suite.failures:
            causes = " ".join(dict.fromkeys(failure for _, failure in resolved_suite.failures))
        elif stored_values == (
            compute_digest(build_digest_input(version.content, pins)),
            pins,
            definition.blocking,
            definition.decision.comparative,
        ):
            return resolved_suite
    raise DigestMismatchError(
        f"Version {version.number} of {version.suite.name} no longer matches its digest. {causes}"
    )


def _resolve_scorer(actor: Actor, ref: str, number: int | None) -> ResolvedScorer:
    version = resolve_scorer_version(actor, ref, number)
    if version is None:
        if find_one_or_none(RegisteredScorer, actor, ref=ref) is None:
            raise UnresolvedReferenceError(f"There is no scorer {ref}.")
        raise UnresolvedReferenceError(f"Scorer {ref} has no {f'version {number}' if number else 'active version'}.")
    try:
        return ResolvedScorer(ref, version.number, version.digest, load_scorer(version))
    except DigestMismatchError as error:
        raise UnresolvedReferenceError(error.message) from None


def _resolve_dataset(
    actor: Actor, load_index: Callable[[DatasetVersion], ExampleIndex], ref: str, number: int | None
) -> ExampleIndex:
    version = find_frozen_version(actor, ref, number)
    if version is None:
        if find_one_or_none(Dataset, actor, ref=ref) is None:
            raise UnresolvedReferenceError(f"There is no dataset {ref}.")
        raise UnresolvedReferenceError(f"Dataset {ref} has no frozen version{f' {number}' if number else ''}.")
    try:
        return load_index(version)
    except DigestMismatchError as error:
        raise UnresolvedReferenceError(error.message) from None
