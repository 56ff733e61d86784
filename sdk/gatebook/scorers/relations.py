"""Detects a claim that relates the context's terms differently than the context does."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import combinations, pairwise

from gatebook.scorers.clauses import PREPOSITIONS, Clause, Term
from gatebook.scorers.tokenization import get_word_stem

# The arguments of these relations can be exchanged without changing the meaning.
_SYMMETRIC_STEMS = frozenset(
    get_word_stem(word)
    for word in (  # noqa: SIM905
        "marry meet border equal resemble match adjoin date divorce near next close similar same different opposite "
        "related adjacent connected sibling cousin friend neighbor neighbour partner spouse colleague called named "
        "known mean said"
    ).split()
)
_OPPOSITES = [
    frozenset(map(get_word_stem, pair.split(":")))
    for pair in (  # noqa: SIM905
        "more:less more:fewer most:least higher:lower larger:smaller largest:smallest taller:shorter longer:shorter "
        "older:younger faster:slower earlier:later first:last above:below over:under increase:decrease rise:fall "
        "win:lose buy:sell include:exclude allow:forbid accept:reject minimum:maximum north:south east:west"
    ).split()
]
_ORDERING_LINKS = frozenset({"because", "if", "before", "after"})
# Bounds the comparisons per term of a claim, whatever the length of the context.
_MAX_CANDIDATES = 6

type _Terms = Sequence[Term]


def _find_shared_phrases(claim: _Terms, source: _Terms) -> list[tuple[int, int]]:
    """Return the start index in `claim` and in `source` of each run of terms that occurs once in both."""
    claim_stems, source_stems = [term.stem for term in claim], [term.stem for term in source]
    indexes = {
        index: source_stems.index(stem)
        for index, stem in enumerate(claim_stems)
        if claim_stems.count(stem) == source_stems.count(stem) == 1
    }
    return [
        (index, source_index)
        for index, source_index in indexes.items()
        if claim[index].link or source[source_index].link or indexes.get(index - 1) != source_index - 1
    ]


def _has_swapped_roles(claim: _Terms, source: _Terms) -> bool:
    """Whether two phrases have exchanged their prepositions, or their sides of a predicate."""
    phrases = _find_shared_phrases(claim, source)
    for (left, left_source), (right, right_source) in combinations(phrases, 2):
        left_link, right_link = claim[left].link, claim[right].link
        if (
            (left_link, right_link) != (source[right_source].link, source[left_source].link)
            or claim[left].is_number != claim[right].is_number
            or not {"and", "with"}.isdisjoint((left_link, right_link))
        ):
            continue
        links = {left_link, right_link}
        if len(links) == 2 and (links <= PREPOSITIONS or links & _ORDERING_LINKS):
            return True
        predicates = [
            claim[index]
            for index, source_index in phrases
            if left < index < right
            and right_source < source_index < left_source
            and (claim[index].is_verb or claim[index].link == source[source_index].link != "and")
        ]
        claim_between, source_between = claim[left + 1 : right], source[right_source + 1 : left_source]
        has_reworded_verb = (
            links == {""}
            and all(len(between) == 1 and between[0].is_verb for between in (claim_between, source_between))
            and {claim_between[0].stem, source_between[0].stem} not in _OPPOSITES
        )
        if (predicates or has_reworded_verb) and _SYMMETRIC_STEMS.isdisjoint(term.stem for term in claim_between):
            return True
    return False


def _has_agent_as_patient(claim: Clause, source: Clause) -> bool:
    """Whether `claim` is "Ada was hired" and `source` is "Ada hired Boris"."""
    if not claim.is_agentless_passive or source.is_agentless_passive:
        return False
    passives = {(subject.stem, verb.stem) for subject, verb in pairwise(claim.terms) if verb.link == "be"}
    return any(
        (subject.stem, verb.stem) in passives and verb.is_verb and verb.link != "be" and not patient.link
        for subject, verb, patient in zip(source.terms, source.terms[1:], source.terms[2:], strict=False)
        if patient.stem not in claim.stems and not patient.is_number
    )


def _get_quantities(terms: _Terms) -> set[tuple[str, str]]:
    return {(number.stem, unit.stem) for number, unit in pairwise(terms) if number.is_number and unit.is_adjacent}


def _has_swapped_units(claim: _Terms, source: _Terms) -> bool:
    quantities = _get_quantities(source)
    numbers, units = {number for number, _ in quantities}, {unit for _, unit in quantities}
    return any(number in numbers and unit in units for number, unit in _get_quantities(claim) - quantities)


def _has_opposite(claim: _Terms, source: _Terms) -> bool:
    """Whether a term is replaced by its antonym. With the arguments exchanged too, the meaning is the same."""
    links = {term.stem: term.link for term in source}
    if any({term.link, links.get(term.stem)} == {"before", "after"} for term in claim):
        return claim[0].stem == source[0].stem
    added, removed = {term.stem for term in claim} - links.keys(), links.keys() - {term.stem for term in claim}
    return claim[0].stem == source[0].stem and any(pair & added and pair & removed for pair in _OPPOSITES)


def _get_slots(terms: _Terms, shared_stems: frozenset[str]) -> dict[tuple[str, ...], set[str]]:
    """Map the position of each run of terms outside `shared_stems`, relative to the shared terms, to its stems."""
    slots: dict[tuple[str, ...], set[str]] = defaultdict(set)
    slot: tuple[str, ...] = ()
    for index, term in enumerate(terms):
        if term.stem in shared_stems:
            if ("subject",) in slots:
                slots["subject", term.stem] = slots.pop(("subject",))
            continue
        if term.is_number and term.stem != "1":
            has_unit = index + 1 < len(terms) and terms[index + 1].is_adjacent
            unit = terms[index + 1].stem if has_unit else term.link if term.link in PREPOSITIONS else ""
            slots["number", unit].add(term.stem)
        if index == 0:
            slot = ("subject",)
        elif terms[index - 1].stem in shared_stems:
            link = "" if term.is_verb and term.link in ("be", "have") else term.link
            slot = ("after", terms[index - 1].stem, link, str(term.is_number))
        elif term.link:
            slot = ()
        # A conjunct adds to a list and replaces nothing.
        if slot and term.link != "and":
            slots[slot].add(term.stem)
    return slots


class RelationIndex:
    """The clauses of a context, indexed by stem."""

    def __init__(self, clauses_by_sentence: list[list[Clause]]) -> None:
        self._clauses: list[Clause] = []
        self._sentence_stems: list[frozenset[str]] = []
        self._indexes_by_stem: dict[str, list[int]] = defaultdict(list)
        self._masks_by_stem: dict[str, int] = {}
        self._aliases: set[frozenset[str]] = set()
        for clauses in clauses_by_sentence:
            sentence_stems = frozenset().union(*(clause.stems | clause.implied_stems for clause in clauses))
            for clause in clauses:
                for stem in clause.stems | clause.implied_stems:
                    self._indexes_by_stem[stem].append(len(self._clauses))
                self._clauses.append(clause)
                self._sentence_stems.append(sentence_stems)
                self._add_aliases(clause)
        self._term_sequences = {clause.terms for clause in self._clauses if not clause.antecedent}

    def find_conflict(self, claim: Clause, names: frozenset[str]) -> Clause | None:
        """Return a clause of the context that `claim` distorts. `names` holds the stems of the answer's names."""
        if claim.terms in self._term_sequences:
            return None
        known_stems = claim.stems & self._indexes_by_stem.keys()
        complete_matches = self._list_candidates(self._intersect_masks(known_stems)) if known_stems else []
        sources = [self._clauses[index] for index in complete_matches]
        if sources and all(self._is_distorted(claim, source) for source in sources):
            return sources[0]
        if claim.antecedent:
            # The first term was a plural noun, not a verb, if the context has it as a subject.
            if any(not source.antecedent and source.terms[0].stem == claim.terms[0].stem for source in sources):
                return None
            referents = (claim.implied_stems - known_stems) & self._indexes_by_stem.keys()
            mask = self._intersect_masks(known_stems)
            if not referents or any(mask & self._get_mask(stem) for stem in referents):
                return None
            claim = claim._replace(terms=claim.antecedent + claim.terms)
        # A word that the context lacks may be a synonym. The word overlap already counts it, unless it is a name.
        terms = tuple(term for term in claim.terms if term.stem in self._indexes_by_stem or term.stem in names)
        return self._find_substitution(claim._replace(terms=terms))

    @staticmethod
    def _is_distorted(claim: Clause, source: Clause) -> bool:
        return (
            _has_swapped_roles(claim.terms, source.terms)
            or _has_swapped_units(claim.terms, source.terms)
            or _has_agent_as_patient(claim, source)
            or _has_opposite(claim.terms, source.terms)
        )

    def _find_substitution(self, claim: Clause) -> Clause | None:
        """For some term of `claim`, all the closest clauses with that term have a different term in one slot."""
        stems = sorted(
            claim.stems & self._indexes_by_stem.keys(), key=lambda stem: (len(self._indexes_by_stem[stem]), stem)
        )
        for mask in dict.fromkeys(self._narrow_mask(stem, stems) for stem in stems):
            indexes = self._list_candidates(mask)
            if all(self._is_unsupported(claim, index) for index in indexes):
                return self._clauses[indexes[0]]
        return None

    def _is_unsupported(self, claim: Clause, index: int) -> bool:
        """Whether `claim` substitutes a term of the clause at `index`, and no other clause supports the result."""
        source = self._clauses[index]
        substitutes = self._find_substitutes(claim, source)
        if not substitutes:
            return False
        required_stems = (claim.stems & (source.stems | source.implied_stems)) | substitutes
        for stem in substitutes & self._indexes_by_stem.keys():
            mask = self._narrow_mask(stem, sorted(required_stems & self._indexes_by_stem.keys()))
            for other_index in self._list_candidates(mask):
                if required_stems <= self._sentence_stems[other_index] and not self._find_substitutes(
                    claim, self._clauses[other_index]
                ):
                    return False
        return True

    def _find_substitutes(self, claim: Clause, source: Clause) -> set[str]:
        """Return the stems of `claim` that take the slot of a different term of `source`."""
        shared_stems = claim.stems & (source.stems | source.implied_stems)
        # One shared term identifies the fact only in a claim as short as "the kettle is red".
        if len(shared_stems) < 2 and len(claim.terms) > 2:
            return set()
        source_terms = source.antecedent + source.terms if source.has_omitted_subject else source.terms
        source_slots = _get_slots(source_terms, shared_stems)
        return {
            stem
            for slot, stems in _get_slots(claim.terms, shared_stems).items()
            if slot in source_slots
            and not any(frozenset((stem, other)) in self._aliases for stem in stems for other in source_slots[slot])
            for stem in stems
        }

    def _add_aliases(self, clause: Clause) -> None:
        """Record that "Ada" and "engineer" may replace each other after "Ada is an engineer"."""
        phrases: list[list[Term]] = []
        for term in clause.terms:
            if term.is_adjacent and phrases and not term.is_verb and not phrases[-1][-1].is_verb:
                phrases[-1].append(term)
            else:
                phrases.append([term])
        groups = phrases + [left + right for left, right in pairwise(phrases) if right[0].link == "be"]
        for group in groups:
            stems = [term.stem for term in group if not term.is_number and not term.is_verb]
            self._aliases.update(map(frozenset, combinations(stems[:6], 2)))

    def _get_mask(self, stem: str) -> int:
        """Bit `i` is set if clause `i` has `stem`. Integers intersect much faster than sets of indexes."""
        if stem not in self._masks_by_stem:
            self._masks_by_stem[stem] = sum(1 << index for index in self._indexes_by_stem[stem])
        return self._masks_by_stem[stem]

    def _intersect_masks(self, stems: frozenset[str]) -> int:
        mask = -1
        for stem in stems:
            mask &= self._get_mask(stem)
        return mask

    def _narrow_mask(self, required_stem: str, other_stems: list[str]) -> int:
        """Select the clauses that have `required_stem` and, greedily in order, the most of `other_stems`."""
        mask = self._get_mask(required_stem)
        for stem in other_stems:
            mask = mask & self._get_mask(stem) or mask
        return mask

    @staticmethod
    def _list_candidates(mask: int) -> list[int]:
        indexes: list[int] = []
        while mask and len(indexes) < _MAX_CANDIDATES:
            indexes.append(mask.bit_length() - 1)
            mask ^= 1 << indexes[-1]
        return indexes
