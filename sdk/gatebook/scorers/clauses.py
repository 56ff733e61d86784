"""A rule-based parser of English sentences into clauses in active voice, without a part-of-speech model."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from gatebook.scorers.tokenization import get_word_stem, split_words

NEGATIONS = frozenset({"not", "no", "never", "none", "neither", "nor", "without", "nobody", "nothing"})
# Function words and framing words, which are not content terms.
STOP_WORDS = frozenset(
    (  # noqa: SIM905
        "a an the and or but so if then than as of in on at to for from by with about into also too very is are "
        "was were be been being am do does did has have had having will would can could may might shall should "
        "it its they them their he him his she her you your this that these those there here which who whom "
        "whose what when where while how s t yes yeah well oh sure ok okay just really actually indeed such "
        "some any however according based context passage document provided says states"
    ).split()
)
PREPOSITIONS = frozenset(
    "of in on at to for from by with about into than as before after since until during because if".split()  # noqa: SIM905
)
_LINKS_BY_WORD = (
    {word: word for word in PREPOSITIONS}
    | dict.fromkeys(("is", "are", "was", "were", "be", "been", "being", "am"), "be")
    | dict.fromkeys(("has", "have", "had"), "have")
    | dict.fromkeys(("and", "or", ","), "and")
    | {"s": "possessive"}
)
_AUXILIARIES = frozenset("is are was were has have had do does did will would can could may must should".split())  # noqa: SIM905
_PRONOUNS = frozenset({"it", "he", "she", "they", "its", "his", "her", "their", "this", "these"})
_IRREGULAR_VERBS = frozenset(
    (  # noqa: SIM905
        "beat beaten became began born bought brought built caught chose chosen cost drew drawn eaten ate found gave "
        "given grew held hit kept known led left lost made met paid ran rose sang sung saw seen sent shot sold "
        "spoken taken took taught told went won wrote written"
    ).split()
)
_HARD_BOUNDARY = re.compile(r";|\s(?:but|although|though|while|whereas)\s")
_SOFT_BOUNDARY = re.compile(r",\s(?:and\s)?|\sand\s")
_PARENTHESIS = re.compile(r"\([^()]{0,200}\)")
_RESPECTIVELY = re.compile(r"^(.{1,60}?) and ((?:the )?\S+) (.{1,60}?) (\S+) and (\S+)(.{0,40}?),? respectively")
# Comparing two clauses is polynomial in their length, so a longer clause is split.
_MAX_CLAUSE_TERMS = 40


class Term(NamedTuple):
    stem: str
    # The preposition, "be", "have" or "and" between the previous term and this one, or "".
    link: str
    is_verb: bool = False
    # Whether no word separates this term from the previous one.
    is_adjacent: bool = False

    @property
    def is_number(self) -> bool:
        return self.stem[0].isdecimal()


class Clause(NamedTuple):
    terms: tuple[Term, ...]
    sentence: str
    # The stems that a pronoun, an omitted subject or a heading may stand for.
    implied_stems: frozenset[str] = frozenset()
    # The likeliest referent of the pronoun or omitted subject.
    antecedent: tuple[Term, ...] = ()
    has_omitted_subject: bool = False
    is_agentless_passive: bool = False

    @property
    def stems(self) -> frozenset[str]:
        return frozenset(term.stem for term in self.terms)


def _is_verb(words: list[str], index: int) -> bool:
    word = words[index]
    if word in STOP_WORDS or (index and words[index - 1] in ("a", "an", "the")):
        return False
    if word in _IRREGULAR_VERBS or (word.endswith("ed") and len(word) > 3):
        return True
    if not word.endswith("s") or word.endswith(("ss", "us", "is")):
        return False
    # A final "s" also marks a plural noun, which is more often last, or before an auxiliary or "of".
    next_word = words[index + 1] if index + 1 < len(words) else "of"
    is_unit = index > 0 and words[index - 1][0].isdecimal()
    return not (is_unit or next_word in _AUXILIARIES or next_word in ("of", "s", ",") or next_word.endswith("ed"))


def _has_verb(words: list[str]) -> bool:
    return any(word in _AUXILIARIES or _is_verb(words, index) for index, word in enumerate(words))


def _has_omitted_verb(words: list[str], previous_words: list[str]) -> bool:
    """As in "… and the kettle 30 euros" or "… and Ada in Lima"."""
    if words[0][0].isdecimal():
        return False
    return any(
        word[0].isdecimal() or (word in PREPOSITIONS and word != "of" and word in previous_words[-4:])
        for word in words[1:]
    )


def _split_clauses(sentence: str) -> Iterator[list[str]]:
    """Split at a comma or "and" only between two predicates, so that lists and appositions stay in their clause."""
    sentence = _RESPECTIVELY.sub(r"\1 \3 \4\6; \2 \3 \5\6", _PARENTHESIS.sub(" ", sentence))
    for part in _HARD_BOUNDARY.split(sentence):
        clause_words: list[str] = []
        has_verb = False
        for words in filter(None, map(split_words, _SOFT_BOUNDARY.split(part))):
            if has_verb and (_has_verb(words) or _has_omitted_verb(words, clause_words)):
                yield clause_words
                clause_words, has_verb = [], False
            # A fronted phrase or a relative clause is not the main predicate.
            has_verb |= words[0] not in PREPOSITIONS | {"which", "who"} and _has_verb(words)
            clause_words += [",", *words] if clause_words else words
        if clause_words:
            yield clause_words


def _move_fronted_phrase(words: list[str]) -> list[str]:
    """Rewrite "in 2019, Ada left" as "Ada left in 2019"."""
    if words[0] not in PREPOSITIONS or len(words) < 3:
        return words
    if "," in words:
        index = words.index(",")
        return words[index + 1 :] + words[:index]
    has_subject_next = words[1][0].isdecimal() or words[2] in _PRONOUNS or words[2] == "the"
    return words[2:] + words[:2] if has_subject_next else words


def _extract_terms(words: list[str]) -> list[Term]:
    terms: list[Term] = []
    link, is_adjacent = "", False
    for index, word in enumerate(words):
        if word in _LINKS_BY_WORD or word in STOP_WORDS or word in NEGATIONS:
            link, is_adjacent = _LINKS_BY_WORD.get(word, link), False
            continue
        is_verb = _is_verb(words, index) and link not in PREPOSITIONS and (bool(terms) or not word.endswith("s"))
        # The copula of a cleft, as in "it was Ada who left", relates no two terms.
        if link == "be" and not terms and "it" in words[:1] and not {"who", "that"}.isdisjoint(words):
            link = ""
        terms.append(Term(get_word_stem(word), link, is_verb, is_adjacent))
        link, is_adjacent = "", True
    return terms


def _find_phrase_end(terms: list[Term], start: int) -> int:
    end = start + 1
    while end < len(terms) and terms[end].is_adjacent and not terms[end].is_verb:
        end += 1
    return end


def _relink(terms: list[Term], link: str) -> list[Term]:
    return [terms[0]._replace(link=link, is_adjacent=False), *terms[1:]] if terms else []


def _rewrite_possessives(terms: list[Term]) -> list[Term]:
    """Rewrite "Ada's mother" as "mother of Ada"."""
    for index in range(1, len(terms)):
        if terms[index].link == "possessive":
            start, end = index - 1, _find_phrase_end(terms, index)
            while start and terms[start].is_adjacent and not terms[start - 1].is_verb:
                start -= 1
            possession, owner = _relink(terms[index:end], terms[start].link), _relink(terms[start:index], "of")
            terms = terms[:start] + possession + owner + terms[end:]
    return terms


def _rewrite_passive(terms: list[Term]) -> tuple[list[Term], bool]:
    """Rewrite "Boris was hired by Ada" as "Ada hired Boris". The flag is true for a passive without an agent."""
    for index, verb in enumerate(terms):
        if not verb.is_verb or not (verb.link == "be" or (index and terms[index - 1].link == "be")):
            continue
        for start in range(index + 1, len(terms)):
            if terms[start].link == "by" and not terms[start].is_number:
                end = _find_phrase_end(terms, start)
                active = _relink(terms[start:end], "") + _relink([verb], "") + _relink(terms[:index], "")
                return active + terms[index + 1 : start] + terms[end:], False
        return terms, verb.link == "be"
    return terms, False


def _get_subject(terms: list[Term]) -> tuple[Term, ...]:
    end = _find_phrase_end(terms, 0)
    return tuple(terms[: end if end < len(terms) else 1])


def parse_clauses(sentences: list[str]) -> list[list[Clause]]:
    """Return the clauses of each of the normalized `sentences`, which are consecutive in one text."""
    clauses_by_sentence: list[list[Clause]] = []
    subject: tuple[Term, ...] = ()
    referents: frozenset[str] = frozenset()
    for sentence in sentences:
        clauses: list[Clause] = []
        for words in _split_clauses(sentence):
            words = _move_fronted_phrase(words)
            all_terms = _extract_terms(words)
            has_omitted_subject = bool(clauses) and (words[0] in _AUXILIARIES or _is_verb(words, 0))
            # A line such as "Price: 30 euros" is about the heading above it.
            is_field = ":" in sentence and not any(term.is_verb for term in all_terms) and len(referents) <= 3
            is_dependent = words[0] in _PRONOUNS or words[0] in ("which", "who") or has_omitted_subject or is_field
            for start in range(0, len(all_terms), _MAX_CLAUSE_TERMS):
                terms = _rewrite_possessives(all_terms[start : start + _MAX_CLAUSE_TERMS])
                active_terms, is_agentless = _rewrite_passive(terms)
                clause = Clause(tuple(active_terms), sentence, is_agentless_passive=is_agentless)
                if is_dependent:
                    clause = clause._replace(
                        implied_stems=referents, antecedent=subject, has_omitted_subject=has_omitted_subject
                    )
                else:
                    subject = _get_subject(terms)
                    referents = frozenset(term.stem for term in terms if not term.is_number and not term.is_verb)
                clauses.append(clause)
        clauses_by_sentence.append(clauses)
    return clauses_by_sentence
