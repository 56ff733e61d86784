"""The Content-Disposition header of a download whose filename contains user text."""

import re
import unicodedata
from urllib.parse import quote

# File systems allow 255 bytes, and a browser may append a counter.
_MAX_STEM_BYTES = 200


def _sanitize_stem(stem: str) -> str:
    """Keep letters, marks, digits and `._@`. This excludes path separators, quotes, and control and bidi characters."""
    characters = (char if unicodedata.category(char)[0] in "LMN" or char in "._@" else "-" for char in stem)
    encoded = re.sub("-+", "-", "".join(characters)).strip("-._").encode()
    if len(encoded) > _MAX_STEM_BYTES:
        # The end is kept too, because it has the version.
        encoded = encoded[: _MAX_STEM_BYTES // 2] + b"-" + encoded[-_MAX_STEM_BYTES // 2 :]
    return encoded.decode(errors="ignore") or "export"


def build_content_disposition(filename: str) -> str:
    """Return an RFC 6266 header value: an ASCII `filename`, and `filename*` if the name is not ASCII."""
    stem, _, extension = filename.rpartition(".")
    stem = _sanitize_stem(stem)
    ascii_stem = _sanitize_stem(unicodedata.normalize("NFKD", stem).encode("ascii", "ignore").decode())
    header = f'attachment; filename="{ascii_stem}.{extension}"'
    return header if stem.isascii() else f"{header}; filename*=UTF-8''{quote(stem, safe='')}.{extension}"
