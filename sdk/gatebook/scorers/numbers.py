"""Reading the last number of a text as a whole, in plain, localized, scientific or LaTeX notation."""

import math
import re
from fractions import Fraction

from gatebook.scorers.number_notation import normalize_notation
from gatebook.scorers.number_words import (
    DECIMAL_COMMA_WORD,
    POINT_GROUPING_CURRENCY,
    SCALE,
    SCALE_LETTERS,
    SCALES,
    UNITS,
)


class UnreadableNumberError(Exception):
    """The last digits belong to something that is not certainly one number. The message quotes it."""


_CHARACTERS_BEFORE, _CHARACTERS_AFTER = 200, 60
_MAX_DIGITS = 4000
_MAX_EXPONENT = 400
_NUMERIC_CHARACTER = re.compile(r"[\d²³¹⁰⁴-⁹¼-¾⅐-⅞]")
# The most common ending, an integer after a label, needs no normalization.
_LABELED_INTEGER = re.compile(r"(?:[A-Za-z]:|[=#]| is) ([0-9]{1,18})\.?\s*\Z")
# What joins digits into one expression, of which no piece may be compared.
_CONNECTOR = (
    r"[.,'_: ·。]|[eE][-+]?| : |\)? ?(?:[-+*/^x±]|\+/-|\\pm) ?\(?[-+]?\.?|[°'\"] ?|\.\d*\("
    r"| [a-z]{2,} [+*] | ?[~到至] ?| (?:out of|to|to the|times|plus|minus|remainder|R) -?"
    r"| (?:in|and(?= \d+ cents))(?! (?:19|20)\d\d\b) "
    rf"| ?(?:{UNITS}|{SCALE})(?:,? (?:and|und|et|y|e|и) |, | )?"
)
_EXPRESSION = re.compile(rf"(?:(?<![\w.])\.)?\d+(?:(?:{_CONNECTOR})\d+)*")
# An operator, function or letter before the expression, and an operator or symbol after it, make it a piece too.
_JOINED_BEFORE = re.compile(
    r"(?:(?:[√∛∜π^/±]|\w_|\\[a-zA-Z]+|\b(?:log|ln|sin|cos|tan|exp|sqrt|root of)"
    r"|[}\]]\{|[\w)}] ?[+*]|(?:\b[a-z]|[)}π]) ?-)[ ({\[]*-?"
    # A name, a tuple or set, and struck-through text.
    r"|[A-Za-zÀ-ԯ]-?|(?:[(\[]|\\\{)[-\d.,; /]+[,;] ?-?|~~)\Z"
)
_JOINED_AFTER = re.compile(
    r"[ij]\b|[)}]* ?(?:[π√^]|pi\b|squared|cubed|\\[a-zA-Z]|[-+*/] ?[√π(\\]|[+*] ?[a-zA-Z]\b|[-/] ?[xyzn]\b(?!-))"
    r"|\}\{|\.?\\overline|\.\\|[\u0305\u0307]|[ -](?:halves|thirds|fourths|fifths|sixths|eighths|tenths|hundredths)"
)
# A short number in brackets that follows another number may be a citation.
_CITATION = re.compile(r"\d.*[\[【]\d{1,2}[\]】]\D*\Z")
_SCALE_AFTER = re.compile(rf"[}}$]* ?-?{SCALE}")
_SCALE_LETTER_AFTER = re.compile(r"([kKMBbT])\b")
# One separator before three digits, which groups thousands in some locales and is the decimal mark in others.
_SINGLE_SEPARATOR = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")
_DECIMAL_FORMATS = [
    (re.compile(pattern), decimal_mark)
    for pattern, decimal_mark in (
        (r"\d*\.?\d+", "."),
        (r"[1-9]\d{0,2}([, '_])\d{3}(?:\1\d{3})*(?:\.\d+)?", "."),
        (r"[1-9]\d?(?:,\d\d)+,\d{3}(?:\.\d+)?", "."),
        (r"[1-9]\d{0,2}([. '])\d{3}(?:\1\d{3})*(?:,\d+)?", ","),
        (r"\d+,\d+", ","),
    )
]
_COMPOUND = re.compile(
    r"(?P<whole>\d+) (?P<numerator>\d{1,2})/(?P<denominator>\d+)"
    r"|(?P<dividend>[\d.,]+) ?/ ?(?P<divisor>-?[\d.,]+)"
    r"|(?:(?P<mantissa>[\d.,]+)(?:[eE]| ?[*x] ?10 ?\^ ?)|(?P<base>\d{1,4}) ?\^ ?)(?P<exponent>[-+]?\d+)"
)


def is_same_notation(left: str, right: str) -> bool:
    """Whether two short texts are the same apart from typography and LaTeX's delimiters."""
    forms = {normalize_notation(text).strip(" \n$.}") for text in (left, right) if len(text) < _CHARACTERS_BEFORE}
    return len(forms) == 1 and max(len(left), len(right)) < _CHARACTERS_BEFORE


def read_last_number(text: str) -> list[Fraction]:
    """Return each value that the last number of `text` may have: none, one, or two if its notation is ambiguous."""
    if len(text) < 20 and text.isascii() and text.isdigit():
        return [Fraction(int(text))]
    if labeled := _LABELED_INTEGER.search(text[-30:]):
        return [Fraction(int(labeled[1]))]
    if (last_digit := _NUMERIC_CHARACTER.search(text[::-1])) is None:
        return []
    end = len(text) - last_digit.start()
    digits_start = len(text[:end].rstrip("0123456789"))
    start = max(digits_start - _CHARACTERS_BEFORE, text.rfind("\n", 0, end) + 1)
    if end - digits_start > _MAX_DIGITS:
        raise UnreadableNumberError(text[end - _CHARACTERS_AFTER : end])
    original_line = text[start : end + _CHARACTERS_AFTER]
    line = normalize_notation(original_line)
    expressions = list(_EXPRESSION.finditer(line))
    if not expressions:
        raise UnreadableNumberError(line.strip())
    expression = expressions[-1]
    before, after = line[: expression.start()], line[expression.end() :]
    try:
        if (
            len(expression[0]) > min(_MAX_DIGITS, end - digits_start + _CHARACTERS_BEFORE // 2)
            or _JOINED_BEFORE.search(before[-40:])
            or _JOINED_AFTER.match(after)
            or (before.endswith(("[", "【")) and _CITATION.search(line))
        ):
            raise ValueError
        values = _parse_expression(expression[0], original_line)
    except ValueError, ZeroDivisionError:
        raise UnreadableNumberError((before[-12:] + expression[0] + after[:12]).strip()) from None
    return [sign * value * scale for sign in _read_signs(before) for value in values for scale in _read_scales(after)]


def _parse_decimal(text: str) -> Fraction:
    for pattern, decimal_mark in _DECIMAL_FORMATS:
        if pattern.fullmatch(text):
            return Fraction(re.sub(rf"[^\d{decimal_mark}]", "", text).replace(",", "."))
    raise ValueError


def _read_decimal_values(text: str, line: str) -> list[Fraction]:
    """The English reading of `text`, and a second one if `line` suggests a locale with a decimal comma."""
    value = _parse_decimal(text)
    if not _SINGLE_SEPARATOR.fullmatch(text):
        return [value]
    if "," in text:
        return [value, value / 1000] if DECIMAL_COMMA_WORD.search(line) else [value]
    return [value, value * 1000] if DECIMAL_COMMA_WORD.search(line) or POINT_GROUPING_CURRENCY.search(line) else [value]


def _parse_expression(text: str, line: str) -> list[Fraction]:
    parts = _COMPOUND.fullmatch(text)
    if parts is None and re.search("[+*]", text):
        # Unfinished arithmetic may stand for its result or for its last operand.
        terms = [
            [_parse_decimal(re.sub(" [a-z]{2,} $", "", factor).strip()) for factor in term.split("*")]
            for term in text.split("+")
        ]
        return [Fraction(sum(math.prod(factors) for factors in terms)), terms[-1][-1]]
    if parts is None:
        return _read_decimal_values(text, line)
    if parts["whole"]:
        return [int(parts["whole"]) + Fraction(int(parts["numerator"]), int(parts["denominator"]))]
    if divisor := parts["divisor"]:
        return [_parse_decimal(parts["dividend"]) / _parse_decimal(divisor.lstrip("-")) * (-1 if "-" in divisor else 1)]
    if abs(exponent := int(parts["exponent"])) > _MAX_EXPONENT:
        raise ValueError
    return [_parse_decimal(parts["mantissa"] or "1") * Fraction(parts["base"] or 10) ** exponent]


def _read_signs(before: str) -> tuple[int, ...]:
    if before.endswith("-"):
        # Two hyphens are a dash, or a double negation.
        return (1, -1) if before.endswith("--") else (-1,)
    if re.search(r"=[ $]*- \Z", before[-8:]):
        return (-1,)
    # Either punctuation, a list's bullet or a sign.
    return (1, -1) if before.endswith(("- ", "-(")) and before.strip() != "-" else (1,)


def _read_scales(after: str) -> tuple[int, ...]:
    if letter := _SCALE_LETTER_AFTER.match(after):
        # The letter may also be a unit.
        return (1, SCALE_LETTERS[letter[1]])
    scales: tuple[int, ...] = (1,)
    position = 0
    while len(scales) == 1 and (word := _SCALE_AFTER.match(after, position)):
        if (factors := SCALES.get(word[1].lower())) is None:
            break
        scales, position = tuple(scales[0] * factor for factor in factors), word.end()
    return scales
