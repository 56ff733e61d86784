"""A suite definition with its scorers and datasets resolved, and the digest of the result."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cache
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from gatebook.common.digests import compute_digest
from gatebook.common.strict_json import Json
from gatebook.datasets.example_index import ExampleIndex
from gatebook.scorers.base import Scorer
from gatebook.scorers.kinds.executable import Executable
from gatebook.suites.definition import Check, SuiteDefinition
from gatebook.suites.selection import Selection, select_examples


class UnresolvedReferenceError(Exception):
    """A scorer or dataset that a check names cannot be used."""


class ResolvedScorer(NamedTuple):
    ref: str
    number: int
    digest: str
    scorer: Scorer

    @property
    def label(self) -> str:
        return f"{self.ref}@{self.number}"


# Each takes a ref and a version number, which is None for the current one. Both raise `UnresolvedReferenceError`.
type ScorerResolver = Callable[[str, int | None], ResolvedScorer]
type DatasetResolver = Callable[[str, int | None], ExampleIndex]


@dataclass(frozen=True)
class ResolvedCheck:
    check: Check
    scorer_version: ResolvedScorer
    selection: Selection | None

    @property
    def scorer(self) -> Scorer:
        return self.scorer_version.scorer


@dataclass
class ResolvedSuite:
    """A definition with explicit version numbers and defaults, and the scorers and examples that it references."""

    definition: SuiteDefinition
    checks: list[ResolvedCheck] = field(default_factory=list)
    # (check_key, error message) for each unresolved reference. These checks are omitted from `checks`.
    failures: list[tuple[str, str]] = field(default_factory=list)

    @property
    def example_indexes(self) -> list[ExampleIndex]:
        return list(dict.fromkeys(resolved.selection.example_index for resolved in self.checks if resolved.selection))

    @property
    def example_ids(self) -> list[int]:
        """The unique ids of the selected examples, in dataset row order."""
        ids: dict[int, None] = {}
        selections = [resolved.selection for resolved in self.checks if resolved.selection]
        for example_index in self.example_indexes:
            masks = [selection.mask for selection in selections if selection.example_index is example_index]
            ids.update(dict.fromkeys(example_index.ids[np.any(masks, axis=0)].tolist()))
        return list(ids)

    def replace_datasets(self, samples: ExampleIndex) -> ResolvedSuite:
        """Return a copy whose checks select from `samples`, with `repeat_count` 1 and the default decision rule."""
        default_decision = SuiteDefinition.create_empty().decision
        definition = self.definition.model_copy(update={"repeat_count": 1, "decision": default_decision})
        checks = [
            resolved
            if isinstance(resolved.scorer, Executable)
            else replace(
                resolved, selection=select_examples(resolved.check.model_copy(update={"split": None}), samples)
            )
            for resolved in self.checks
        ]
        return ResolvedSuite(definition, checks)

    def build_pins(self) -> Json:
        scorers = {
            resolved.scorer_version.label: {
                "ref": resolved.check.scorer_ref,
                "version": resolved.scorer_version.number,
                "digest": resolved.scorer_version.digest,
                "kind": resolved.scorer.kind,
                "direction": resolved.scorer.get_scale().direction,
            }
            for resolved in self.checks
        }
        datasets = {
            version.label: {"ref": version.ref, "version": version.number, "digest": version.digest}
            for version in (example_index.version for example_index in self.example_indexes)
        }
        return {"scorers": scorers, "datasets": datasets}

    def compute_digest(self) -> str:
        return compute_digest(build_digest_input(self.definition.model_dump(), self.build_pins()))


def resolve_suite(
    definition: SuiteDefinition, resolve_scorer: ScorerResolver, resolve_dataset: DatasetResolver
) -> ResolvedSuite:
    """Resolve each reference once, however many checks name it. `definition` is not modified."""
    suite = ResolvedSuite(definition.model_copy(deep=True))
    find_scorer, find_dataset = _cache_with_errors(resolve_scorer), _cache_with_errors(resolve_dataset)
    for check in suite.definition.checks:
        scorer_version = find_scorer(check.scorer_ref, check.scorer_version)
        example_index = find_dataset(check.dataset_ref, check.dataset_version) if check.dataset_ref else None
        if isinstance(scorer_version, Exception) or isinstance(example_index, Exception):
            errors = (error for error in (scorer_version, example_index) if isinstance(error, Exception))
            suite.failures += [(check.check_key, str(error)) for error in errors]
            continue
        check.scorer_version = scorer_version.number
        check.dataset_version = example_index.version.number if example_index else None
        apply_default_comparators(check, scorer_version.scorer)
        selection = select_examples(check, example_index) if example_index else None
        suite.checks.append(ResolvedCheck(check, scorer_version, selection))
    return suite


def _cache_with_errors[T](resolve: Callable[[str, int | None], T]) -> Callable[[str, int | None], T | Exception]:
    @cache
    def resolve_once(ref: str, number: int | None) -> T | Exception:
        try:
            return resolve(ref, number)
        except UnresolvedReferenceError as error:
            return error

    return resolve_once


def build_digest_input(definition: Json, pins: Json) -> Json:
    """Checks and slices are sorted, so that their order does not affect the digest."""
    checks = [
        check | {"slices": sorted(check["slices"], key=itemgetter("slice_ref"))}
        for check in sorted(definition["checks"], key=itemgetter("check_key"))
    ]
    return {"schema": "evalbook.suite_version.v1", "content": definition | {"checks": checks}, "pins": pins}


def apply_default_comparators(check: Check, scorer: Scorer) -> None:
    lower_is_better = scorer.get_scale().direction == "lower"
    for threshold in check.thresholds:
        is_upper_bound = lower_is_better and threshold.aggregation == "mean"
        threshold.comparator = threshold.comparator or ("lte" if is_upper_bound else "gte")
