"""The slow steps of freezing a dataset version: computing its digest and checking for leakage."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from gatebook.datasets.examples import SerializedExample, compute_dataset_digest
from gatebook.datasets.leakage import Leak, find_leaks


@dataclass(frozen=True)
class PreparedDatasetVersion:
    """Examples with their digest and leaks. Build it before acquiring the write lock, since that is slow."""

    examples: Sequence[SerializedExample]
    digest: str
    leaks: list[Leak]

    @classmethod
    def from_examples(cls, examples: Sequence[SerializedExample]) -> Self:
        return cls(
            examples,
            compute_dataset_digest((example.digest, example.key) for example in examples),
            find_leaks(examples),
        )
