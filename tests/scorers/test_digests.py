"""A digest depends on what was stored, not on the options that today's classes have."""

from gatebook.scorers.kinds.exact_match import ExactMatch
from gatebook.scorers.registry import compute_scorer_digest, get_scorer_kinds
from portal.scorers.models import ScorerVersion
from portal.scorers.versions import load_scorer


def test_a_stored_scorer_loads_after_its_kind_gains_an_option(monkeypatch):
    class ExactMatchWithNewOption(ExactMatch):
        new_option: bool = False

    scorer = ExactMatch()
    version = ScorerVersion(
        kind="exact_match",
        revision=1,
        config={"ignore_case": False},
        digest=compute_scorer_digest(scorer),
    )
    monkeypatch.setitem(get_scorer_kinds(), "exact_match", ExactMatchWithNewOption)

    assert isinstance(load_scorer(version), ExactMatchWithNewOption)
