"""Selects a check's examples: filters by `split` and `slice_ref`, then samples down to `case_limit`."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from gatebook.datasets.example_index import ExampleIndex, Mask
from gatebook.suites.definition import Check

Indexes = NDArray[np.intp]


@dataclass(frozen=True)
class Selection:
    example_index: ExampleIndex
    mask: Mask
    # The number of eligible examples before sampling.
    available_count: int

    @property
    def count(self) -> int:
        return int(np.count_nonzero(self.mask))

    def get_slice_mask(self, slice_ref: str) -> Mask:
        return self.mask & self.example_index.get_slice_mask(slice_ref)


def select_examples(check: Check, example_index: ExampleIndex) -> Selection:
    eligible_mask = example_index.get_split_mask(check.split)
    if check.slice_ref:
        eligible_mask = eligible_mask & example_index.get_slice_mask(check.slice_ref)
    available_count = int(np.count_nonzero(eligible_mask))
    if available_count <= check.case_limit:
        return Selection(example_index, eligible_mask, available_count)
    selected_mask = np.zeros_like(eligible_mask)
    # Sorted by `slice_ref`, so that the order of `check.slices` cannot change the sample.
    for check_slice in sorted(check.slices, key=lambda check_slice: check_slice.slice_ref):
        if check_slice.required:
            remaining_count = check.case_limit - int(np.count_nonzero(selected_mask))
            member_mask = eligible_mask & example_index.get_slice_mask(check_slice.slice_ref)
            sample_count = min(check_slice.min_samples, remaining_count)
            selected_mask[_sample_stratified(example_index, member_mask, sample_count)] = True
    remaining_count = check.case_limit - int(np.count_nonzero(selected_mask))
    selected_mask[_sample_stratified(example_index, eligible_mask & ~selected_mask, remaining_count)] = True
    return Selection(example_index, selected_mask, available_count)


def _sample_stratified(example_index: ExampleIndex, eligible_mask: Mask, count: int) -> Indexes:
    """Partition the rows of `eligible_mask` into `count` equal strata and take the lowest digest of each.

    Taking every n-th row instead would bias the sample of a file whose rows are periodic.
    """
    rows = np.flatnonzero(eligible_mask)
    if not 0 < count < len(rows):
        return rows[:count]
    strata = np.arange(len(rows)) * count // len(rows)
    order = np.lexsort((example_index.digest_order[rows], strata))
    return rows[order[np.searchsorted(strata, np.arange(count))]]
