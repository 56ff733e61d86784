"""Rewriting the typography, markup, LaTeX and words around numbers into one plain notation."""

import html
import re
import unicodedata

from gatebook.common.words import fold_text

_SUPERSCRIPTS = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁺", "0123456789-+")
_SYMBOLS = str.maketrans({"⁄": "/", "∕": "/", "÷": "/", "×": "*", "⋅": "*", "∗": "*", "٫": ".", "٬": ",", "∓": "±"})
CURRENCY = (
    r"(?:(?:\b[A-Z]{1,3})?\$|[¢-¥֏৳฿៛\u20a0-\u20c1]"
    r"|\b(?:USD|EUR|GBP|JPY|CNY|RMB|INR|CHF|CAD|AUD|NZD|SGD|HKD|KRW|BRL|MXN|RUB|SEK|NOK|DKK|PLN|ZAR|AED|IDR"
    r"|RM|(?:Rs|Rp|kr)\.?))"
)
_SIMPLE_GROUP = r"\{ ?([-+]?[\d.,]+) ?\}"
_MARKUP_REWRITES = (
    # Digits of other scripts, HTML exponents, superscripts and vulgar fractions.
    (r"[^\D0-9]", lambda match: str(int(match[0]))),
    (r"<sup>([^<]*)</sup>", r"^{\1}"),
    (r"[⁻⁺]?[⁰¹²³⁴-⁹]+", lambda match: f"^{match[0].translate(_SUPERSCRIPTS)}"),
    (r"(?<=\d) ?(?=[¼-¾⅐-⅞])", " "),
    (r"[¼-¾⅐-⅞]", lambda match: unicodedata.normalize("NFKC", match[0]).replace("⁄", "/")),
    # Between two digits, a middle dot may also be a decimal point, so it stays and is not parsed.
    (r"(?<!\d)·|·(?!\d)|·(?=10\^)|(?<=\d )X(?= 10\^)|(?<=\d)X(?=10\^)", "*"),
)
_LATEX_REWRITES = (
    (r"\\text\{\\?\$\}", "$"),
    # In math mode, a hyphen is never a list's bullet.
    (r"(\{|\\[(\[]|(?<![\w}$])\$\$?) ?- +|-\\[,;: ]", r"\1-"),
    (r"(?<=\d)\{([,.])\}|\\!", lambda match: match[1] or ""),
    # Spacing, and the symbols of conclusions and units, which do not change a value.
    (r"\\[,;: ]|\\q?quad|\\approx|\\(?:begin|end)\{[\w*]+\}|(?<=\d)~(?=\d{3})", " "),
    (
        r"\\(?:thinspace|therefore|implies|(?:Longr|R|r)ightarrow|sim(?:eq)?|checkmark|(?:black)?square"
        r"|degree|Omega|euro|pounds|mu(?= ?(?:[mgsFL]\b|\\(?:text|mathrm))))(?![a-z])",
        " ",
    ),
    (r"\^ ?\{?\\circ\}?|\\(?:left|right|displaystyle)|\\[()\[\]]|\\(?=[$%])", ""),
    (r"\\(?:boxed|fbox|mbox|num|text[a-z]*|math[a-z]+) ?\{", ""),
    (r"\\(?:times|cdot)(?![a-z])", "*"),
    (r"\\[dtc]?frac ?(\d) ?(\d)", r"\\frac{\1}{\2}"),
    (r"(?<=\d)(?=\\[dtc]?frac)", " "),
    (rf"\\[dtc]?frac ?{_SIMPLE_GROUP} ?{_SIMPLE_GROUP}", r"\1/\2"),
)
_PLAIN_REWRITES = (
    (r"(?<=\d)\*\*(?=-?\d)|(?<=\d) (?:\*\*|(?:raised )?to the power(?: of)?) (?=-?\d)", "^"),
    (r"\^ ?[{(] ?([-+]?\d+) ?[})]", r"^\1"),
    # The exponent of a unit and the subscript of a common formula are not numbers of the answer.
    (r"(?<![\\a-zA-Z])([a-zA-Zµμ]{2,}|[mslLgмс米])\}?\^-?\d(?![\d.]\d|\d)", r"\1"),
    (r"((?:\d ?|/)(?:[kcdm]?m|ft|in|s))[23]\b", r"\1"),
    (r"\b(?:CO2e?|H2O)\b", "compound"),
    # A sign in words.
    (
        r"(?i)(?<![\d)] )\b(?:minus|negative|минус|мінус) (?=\W?\d)"
        r"|(?:[负負]|零下|マイナス|氷点下|영하 ?|마이너스 ?)(?=\d)",
        " -",
    ),
    (r"(?<![-\d.,])(\d[\d.,]*)(?= ?(?:°[CF]?|degrees?(?: [A-Z]\w*)?)? below zero)", r"-\1"),
    # Emphasis and currency may stand between a sign and its digits.
    (r"(?<![\d ])\*\*|\*\*(?![\d ])|(?<!\d )(?<!\d)\*\*|\*\*(?= [^\d(])", ""),
    (r"(?<!\w)(?:\*|__?)(?=[-$]?\d)(?<!\d .)", ""),
    # After a currency, these letters are scales and not units.
    (rf"({CURRENCY} ?[\d.,]*\d) ?(mm?|MM|[kKMB])\b(?![$^/])", lambda match: match[1] + match[2][0].upper()),
    (rf"{CURRENCY} ?(?=[-+]?\.?\d)", ""),
    (r"[ \t]+", " "),
    # Fractions and decimals in words.
    (r"(?<=\d) and (?=\d+/\d)", " "),
    (r"(?<=\d) and a half\b", " 1/2"),
    (r"(?<=\d) (?:divided by|over(?= \d+(?! ?[a-zA-Z\d-]))) (?=\d)", "/"),
    (r"(?<=\d) (?:point|Komma|virgule) (?=\d)", "."),
    (r"(?<!\d)(\d+)分[之の](\d+)", r"\2/\1"),
    # The end of a change is one number, whereas the end of a range is not.
    (r"(?i)\b(?:from|round(?:s|ed|ing)?) -?[\d.,]+ to ", "to "),
    (r"(?i)\bbetween (-?[\d.,]+) and ", r"\1 to "),
)
_REWRITES = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (*_MARKUP_REWRITES, *_LATEX_REWRITES, *_PLAIN_REWRITES)
]


def normalize_notation(text: str) -> str:
    """`text` must be short, since not every pattern is linear."""
    text = fold_text(html.unescape(text)).translate(_SYMBOLS)
    for pattern, replacement in _REWRITES:
        text = pattern.sub(replacement, text)
    return text
