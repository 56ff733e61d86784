import re
from pathlib import Path

DOCS = Path(__file__).parents[2] / "docs"


def get_code_blocks(page, language):
    """Return the fenced code blocks of docs/`page` that are tagged `language`."""
    return re.findall(rf"```{language}\n(.*?)```", (DOCS / page).read_text(), re.DOTALL)
