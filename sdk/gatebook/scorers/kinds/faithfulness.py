import re
from collections import defaultdict
from typing import Annotated, Any, NamedTuple, Self

from pydantic import Field

from gatebook.common.schema import Number
from gatebook.common.text import as_text, is_blank, to_alternatives
from gatebook.scorers.base import Scale, Score, TextScorer, create_error_score, format_quoted
from gatebook.scorers.clauses import NEGATIONS, STOP_WORDS, Clause, parse_clauses
from gatebook.scorers.context import ScoringContext
from gatebook.scorers.relations import RelationIndex
from gatebook.scorers.tokenization import get_word_stem, normalize_prose, split_sentences, split_words

_CLAUSE_END = re.compile(r"[;:()]|,\s|\s(?:but|although|though|while|whereas|however|and|because|unless)\s")
# List numbers and citation markers are not numeric claims, and "no," and "not only" are not negations.
_IGNORED_MARKERS = re.compile(r"^\s*\d+[.)]\s|\[\d+(?:, ?\d+)*\]|^no[,.!]|\bnot (?:only|just)\b", re.MULTILINE)
# Courtesy phrases and reporting phrases ("I found that") make no factual claim.
_COURTESY_PHRASES = re.compile(
    r"\b(?:(?:i )?hope (?:this|that) helps|(?:please )?let me know if[^.!?\n]*|thanks?(?: you)? for (?:asking|your \w+)"
    r"|(?:good|great) question|i am (?:happy|glad) to help|i (?:found|see|read|can (?:confirm|tell you|see)) that)\b"
)
_QUESTION = re.compile(r"(?:do|does|did|is|are|was|were|has|have|can|could|will|would) .*\?")
_FIRST_PERSON_PRONOUNS = frozenset({"i", "my", "me", "mine", "myself"})
# A capitalized word inside a sentence, or a singular subject without an article before a past tense.
_NAME = re.compile(r"(?<=[a-z,] )[A-Z][a-z]+|\b(?!Some|Every)[A-Z][a-z]+(?<!s)(?<!ly)(?<!ing)(?= [a-z]+ed\b)")


class _Claim(NamedTuple):
    supported_count: int
    term_count: int
    reason: str
    has_conflict: bool = False

    @property
    def support_ratio(self) -> float:
        return self.supported_count / self.term_count


class _PolarityClause(NamedTuple):
    terms: frozenset[str]
    # The first content term after each negation.
    negated_terms: frozenset[str]

    @classmethod
    def from_text(cls, text: str) -> Self:
        terms, negated_terms, is_negated = set(), set(), False
        for word in split_words(text):
            if word in NEGATIONS:
                is_negated = True
            elif word not in STOP_WORDS:
                terms.add(get_word_stem(word))
                if is_negated:
                    negated_terms.add(get_word_stem(word))
                is_negated = False
        return cls(frozenset(terms), frozenset(negated_terms))


class _Sentence(NamedTuple):
    text: str
    # The scope of a negation ends at every comma, so these are shorter than `clauses`.
    polarity_clauses: list[_PolarityClause]
    clauses: list[Clause]


def _parse_sentences(text: str) -> list[_Sentence]:
    sentences = split_sentences(_IGNORED_MARKERS.sub(" ", text))
    return [
        _Sentence(sentence, [_PolarityClause.from_text(part) for part in _CLAUSE_END.split(sentence)], clauses)
        for sentence, clauses in zip(sentences, parse_clauses(sentences), strict=True)
    ]


def _extract_stems(text: str) -> frozenset[str]:
    return frozenset(map(get_word_stem, split_words(normalize_prose(text))))


def _flatten_passages(context: Any) -> list[str]:
    if isinstance(context, dict):
        fields = [f"{name} {passage}" for name, value in context.items() for passage in _flatten_passages(value)]
        # The fields of a flat record describe one subject, so they form one sentence.
        is_flat = not any(isinstance(value, dict | list) for value in context.values())
        return [", ".join(fields)] if fields and is_flat else fields
    if isinstance(context, list):
        return [passage for item in to_alternatives(context) for passage in _flatten_passages(item)]
    return [] if is_blank(context) else [as_text(context)]


class _ContextIndex:
    def __init__(self, passages: list[str]) -> None:
        self._clauses_by_term: dict[str, list[_PolarityClause]] = defaultdict(list)
        sentences = _parse_sentences(normalize_prose("\n".join(passages)))
        self._relations = RelationIndex([sentence.clauses for sentence in sentences])
        for sentence in sentences:
            for clause in sentence.polarity_clauses:
                for term in clause.terms:
                    self._clauses_by_term[term].append(clause)

    def evaluate_sentence(self, parsed: _Sentence, input_terms: frozenset[str], names: frozenset[str]) -> _Claim | None:
        sentence, clauses = parsed.text, parsed.polarity_clauses
        terms = frozenset().union(*(clause.terms for clause in clauses))
        if not terms:
            return None
        missing_terms = {term for term in terms if term not in self._clauses_by_term}
        # The answer may repeat numbers from the input, and "one" is usually a pronoun.
        if numbers := sorted(term for term in missing_terms - input_terms - {"1"} if term[0].isdecimal()):
            reason = f"The context does not have the number {numbers[0]}: {format_quoted(sentence)}"
            return _Claim(0, len(terms), reason, has_conflict=True)
        if any(map(self._is_contradicted, clauses)):
            reason = f"The context says the opposite of {format_quoted(sentence)}"
            return _Claim(0, len(terms), reason, has_conflict=True)
        for clause in parsed.clauses:
            if source := self._relations.find_conflict(clause, names):
                reason = f"The context says {format_quoted(source.sentence)}, not {format_quoted(sentence)}"
                return _Claim(0, len(terms), reason, has_conflict=True)
        if missing_terms & _FIRST_PERSON_PRONOUNS:
            return _Claim(0, len(terms), f"The context says nothing of the speaker: {format_quoted(sentence)}")
        missing_words = dict.fromkeys(word for word in split_words(sentence) if get_word_stem(word) in missing_terms)
        reason = (
            f"The context lacks {format_quoted(', '.join(missing_words))}, in {format_quoted(sentence)}"
            if missing_words
            else "The context supports it."
        )
        return _Claim(len(terms - missing_terms), len(terms), reason)

    def _is_contradicted(self, claim: _PolarityClause) -> bool:
        """Whether all context clauses with the maximum term overlap have the opposite polarity to `claim`."""
        overlap_counts = {
            clause: len(clause.terms & claim.terms)
            for term in claim.terms
            for clause in self._clauses_by_term.get(term, ())[:200]
        }
        max_overlap = max(overlap_counts.values(), default=0)
        if max_overlap < min(2, len(claim.terms)) or max_overlap == 0:
            return False
        return all(
            bool(claim.negated_terms & clause.terms) != bool(clause.negated_terms & claim.terms)
            and not (claim.negated_terms and clause.negated_terms)
            for clause, count in overlap_counts.items()
            if count == max_overlap
        )


class Faithfulness(TextScorer):
    """0 to 1: how much of the answer its context supports, by content words. The retrieved context comes first.

    Half of the score is the whole answer's and half is its weakest sentence's, so that one invented sentence
    cannot hide among true ones. A sentence has no support at all if it has a number that the context lacks,
    reverses a negation, swaps two roles, moves a name, number or attribute to another subject, or speaks of the
    speaker where the context does not.
    """

    kind = "faithfulness"
    timeout_seconds = 30

    pass_at: Annotated[Number, Field(gt=0, le=1)] = Field(0.7, title="Passes from")

    def get_scale(self) -> Scale:
        return Scale(pass_at=self.pass_at)

    def is_empty_answer_an_error(self) -> bool:
        return True

    def is_every_turn_checked(self) -> bool:
        return True

    def is_slow(self, context: ScoringContext) -> bool:
        return len(context.answer.text) + len(str(context.grounding_context)) > 1500

    def is_context_required(self) -> bool:
        return True

    def score_text(self, text: str, context: ScoringContext) -> Score:
        passages = _flatten_passages(context.grounding_context)
        if not passages:
            return create_error_score("There is no context: the example has none, or the target retrieved none.")
        context_index = _ContextIndex(passages)
        input_terms = _extract_stems(as_text(context.example["input"]))
        names = _extract_stems(" ".join(_NAME.findall(text))) - input_terms
        sentences = _parse_sentences(_COURTESY_PHRASES.sub(" ", normalize_prose(text)))
        claims = [
            claim for sentence in sentences if (claim := context_index.evaluate_sentence(sentence, input_terms, names))
        ]
        if not claims or all(_QUESTION.fullmatch(sentence.text) for sentence in sentences):
            return Score(0.0, "The answer states nothing that could be found in the context.")
        overall_ratio = sum(claim.supported_count for claim in claims) / sum(claim.term_count for claim in claims)
        # Single-term sentences, such as headings, sort last unless they conflict with the context.
        weakest = min(claims, key=lambda claim: (claim.term_count < 2 and not claim.has_conflict, claim.support_ratio))
        return Score(round((overall_ratio + min(overall_ratio, weakest.support_ratio)) / 2, 12), weakest.reason)
