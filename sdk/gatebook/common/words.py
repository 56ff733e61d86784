"""Words, and the folding under which text that reads the same is equal."""

import re
import unicodedata

# `\w` excludes combining marks, which are the vowels and tones of Indic and Southeast Asian scripts.
_MARK_RANGES = (range(0x300, 0x2100), range(0xA670, 0xAC00), range(0xFE20, 0xFE30))
MARKS = "".join(chr(code) for codes in _MARK_RANGES for code in codes if unicodedata.category(chr(code))[0] == "M")
_UNSPACED = r"\u3040-\u30ff\u3400-\u9fff"
_LETTER = rf"[^\W\d_{_UNSPACED}]"
# Matches a number or a sequence of letters. In Chinese and Japanese, each character is a token.
WORD = re.compile(rf"\d+(?:,\d{{3}})*(?:\.\d+)?|{_LETTER}+(?:[{MARKS}]+{_LETTER}*)*|[{_UNSPACED}]")
_ASCII_FORMS = dict.fromkeys("‘’‚‛ʼʹ′´＇‹›", "'") | dict.fromkeys("“”„‟″«»", '"') | dict.fromkeys("−⁃", "-")
_INVISIBLE = re.compile("[\u034f\u0640\u115f\u1160\u180b-\u180f\u3164\ufe00-\ufe0f\uffa0\U000e0100-\U000e01ef]")


class _FoldingTable(dict[int, str]):
    def __missing__(self, code: int) -> str:
        character = chr(code)
        category = unicodedata.category(character)
        if category == "Cf" or _INVISIBLE.match(character):
            folded = ""
        elif category == "Pd":
            folded = "-"
        elif unicodedata.decomposition(character).startswith(("<super>", "<sub>", "<fraction>")):
            # NFKC would turn 10² into 102.
            folded = character
        else:
            folded = _ASCII_FORMS.get(character) or unicodedata.normalize("NFKC", character)
        self[code] = folded
        return folded


_FOLDING_TABLE = _FoldingTable()


def fold_text(text: str, *, ignore_case: bool = False) -> str:
    """Replace typographic quotes, dashes, spaces, ligatures and wide forms, and remove invisible characters."""
    if text.isascii():
        return text.lower() if ignore_case else text
    folded = text.translate(_FOLDING_TABLE)
    # Casefolding the Turkish İ leaves a combining dot.
    return unicodedata.normalize("NFC", folded.casefold().replace("i\u0307", "i") if ignore_case else folded)
