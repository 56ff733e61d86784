"""The rules that derive a verdict from the criteria at one interim analysis (look)."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Literal

from gatebook.verdict.aggregation import is_satisfied, is_upper_bound
from gatebook.verdict.corrections import Correction, adjust_p_values
from gatebook.verdict.criterion import Criterion
from gatebook.verdict.gaffke import compute_gaffke_p, compute_harm_p, compute_paired_p
from gatebook.verdict.group_sequential import compute_look_level, compute_sequential_p

Verdict = Literal["pass", "fail", "inconclusive"]


class CriterionStatus(StrEnum):
    """In order of precedence: of several required criteria, the earliest status decides. The values are stored."""

    MINIMUM_VIOLATED = "broken"
    UNCOVERED = "uncovered"
    THRESHOLD_MISSED = "missed"
    REGRESSED = "harmed"
    UNDECIDED = "open"
    MET = "met"

    @property
    def precedence(self) -> int:
        return list(CriterionStatus).index(self)

    @property
    def verdict(self) -> Verdict:
        if self is CriterionStatus.MET:
            return "pass"
        return "inconclusive" if self in (CriterionStatus.UNCOVERED, CriterionStatus.UNDECIDED) else "fail"


@dataclass(frozen=True)
class InterimAnalysis:
    alpha: float = 0.05
    correction: Correction = "none"
    number: int = 1
    look_count: int = 1

    @property
    def level(self) -> float:
        return compute_look_level(self.alpha, self.number, self.look_count)


@dataclass(frozen=True)
class CriterionTest:
    status: CriterionStatus
    # The status that the criterion would have if its threshold were met.
    evidence: CriterionStatus
    # The tail probability on each side of its confidence intervals.
    tail: float
    p: float | None = None
    adjusted_p: float | None = None


def run_criterion_tests(criteria: Sequence[Criterion], look: InterimAnalysis) -> list[CriterionTest]:
    raw_p = {
        criterion: compute_paired_p(criterion.differences, criterion.margin, criterion.span)
        for criterion in criteria
        if criterion.tested
    }
    adjusted_p = {criterion: compute_sequential_p(p, look.number, look.look_count) for criterion, p in raw_p.items()}
    family = [criterion for criterion in raw_p if criterion.required]
    family_p = adjust_p_values([adjusted_p[criterion] for criterion in family], look.correction)
    adjusted_p |= zip(family, family_p, strict=True)
    results = []
    for criterion in criteria:
        harm_level = look.alpha / (len(family) if criterion in family else 1)
        evidence = _get_evidence_status(criterion, look, adjusted_p.get(criterion), harm_level)
        status = get_deciding_status((evidence, _get_threshold_status(criterion)))
        tail = harm_level if status is CriterionStatus.REGRESSED else look.level
        results.append(CriterionTest(status, evidence, tail, raw_p.get(criterion), adjusted_p.get(criterion)))
    return results


def get_deciding_status(statuses: Iterable[CriterionStatus]) -> CriterionStatus:
    """Empty `statuses` give UNCOVERED: without a required criterion there is no evidence for a pass."""
    return min(statuses, key=lambda status: status.precedence, default=CriterionStatus.UNCOVERED)


def _get_threshold_status(criterion: Criterion) -> CriterionStatus:
    if criterion.is_minimum_violated:
        return CriterionStatus.MINIMUM_VIOLATED
    if not criterion.can_meet_threshold:
        return CriterionStatus.THRESHOLD_MISSED
    return CriterionStatus.MET if criterion.is_threshold_met(criterion.value) else CriterionStatus.UNDECIDED


def _get_evidence_status(
    criterion: Criterion, look: InterimAnalysis, adjusted_p: float | None, harm_level: float
) -> CriterionStatus:
    if not criterion.can_be_covered:
        return CriterionStatus.UNCOVERED
    if adjusted_p is None:
        return CriterionStatus.UNDECIDED if criterion.remaining_count else CriterionStatus.MET
    if not is_satisfied(adjusted_p, "lte", look.alpha):
        harm_p = compute_harm_p(criterion.differences, criterion.margin, criterion.span)
        return CriterionStatus.REGRESSED if is_satisfied(harm_p, "lte", harm_level) else CriterionStatus.UNDECIDED
    is_conclusive = criterion.is_covered(criterion.complete_count, criterion.scheduled_count) and (
        not criterion.remaining_count or _is_threshold_proven(criterion, look)
    )
    return CriterionStatus.MET if is_conclusive else CriterionStatus.UNDECIDED


def _is_threshold_proven(criterion: Criterion, look: InterimAnalysis) -> bool:
    sign = -1 if is_upper_bound(criterion.comparator) else 1
    p = compute_gaffke_p(sign * criterion.values, sign * criterion.threshold, sign * criterion.worst_score)
    return is_satisfied(compute_sequential_p(p, look.number, look.look_count), "lte", look.alpha)
