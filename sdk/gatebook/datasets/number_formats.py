"""The common spreadsheet number formats: padding, decimals, grouping, percentages, currencies and units."""

import re
from decimal import ROUND_HALF_UP, Decimal, localcontext
from functools import lru_cache

# ECMA-376 omits these from a workbook. The currency symbol of 5 to 8, 42 and 44 depends on the locale.
BUILT_IN_FORMATS = {
    1: "0",
    2: "0.00",
    3: "#,##0",
    4: "#,##0.00",
    9: "0%",
    10: "0.00%",
    11: "0.00E+00",
    12: "# ?/?",
    13: "# ??/??",
    48: "##0.0E+0",
    **dict.fromkeys((5, 6, 42), "$#,##0;($#,##0)"),
    **dict.fromkeys((7, 8, 44), "$#,##0.00;($#,##0.00)"),
    **dict.fromkeys((37, 38, 41), "#,##0;(#,##0)"),
    **dict.fromkeys((39, 40, 43), "#,##0.00;(#,##0.00)"),
}
_TOKEN = re.compile(
    r'"(?P<quoted>[^"]*)"|\\(?P<escaped>.)|\[\$(?P<currency>[^\]-]*)[^\]]*\]|(?P<layout>[_*].|\[\w+\]|\?\?(?!/))'
    r"|(?P<digits>[#0]+(?:,[#0]+)*(?:\.0*#*)?)|(?P<percent>%)|(?P<end>;)|(?P<literal>[^\[?/,.@A-Za-z])|(?P<unknown>.)"
)


@lru_cache(maxsize=256)
def _parse_sections(code: str) -> list[list[tuple[str, str]]]:
    """Return the `(kind, text)` tokens of the sections for positive numbers, negative numbers and zero."""
    sections: list[list[tuple[str, str]]] = [[]]
    for token in _TOKEN.finditer(code):
        if (kind := str(token.lastgroup)) == "end":
            sections.append([])
        elif kind != "layout":
            sections[-1].append((kind, token[kind]))
    return [section for section in sections[:3] if section != [("unknown", "@")]]


def format_number(number: float, code: str) -> str | None:
    """Return `number` as the format `code` shows it in English, or None if `code` is not supported."""
    sections = _parse_sections(code) if len(code) < 256 else []
    if not sections:
        return None
    index = 1 if number < 0 and len(sections) > 1 else 2 if number == 0 and len(sections) > 2 else 0
    kinds = [kind for kind, _ in sections[index]]
    if "unknown" in kinds or kinds.count("digits") > 1:
        return None
    # A zero that is shown as a dash or hidden is still a value.
    if "digits" not in kinds and number == 0:
        return "0"
    magnitude = Decimal(f"{abs(number):.15g}") * 100 ** kinds.count("percent")
    shown = "".join(_format_digits(magnitude, text) if kind == "digits" else text for kind, text in sections[index])
    return ("-" if number < 0 and index == 0 else "") + shown.strip() or None


def _format_digits(magnitude: Decimal, pattern: str) -> str:
    whole_pattern, _, fraction_pattern = pattern.partition(".")
    with localcontext(rounding=ROUND_HALF_UP):
        text = format(magnitude, f"{',' if ',' in whole_pattern else ''}.{len(fraction_pattern)}f")
    whole, _, fraction = text.partition(".")
    fraction = fraction.rstrip("0").ljust(fraction_pattern.count("0"), "0")
    return whole.zfill(whole_pattern.count("0")) + (f".{fraction}" if fraction else "")
