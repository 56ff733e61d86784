"""Writes the reference of scorer kinds into docs/scorers.md."""

import inspect
import json
import re
from pathlib import Path

from gatebook.scorers.registry import get_scorer_kinds

SCORERS_PAGE = Path(__file__).parents[2] / "docs" / "scorers.md"


def render_entry(name, kind):
    lines = [f"### `{name}`", "", inspect.cleandoc(kind.__doc__), ""]
    options = {
        key: option
        for key, option in kind.model_json_schema().get("properties", {}).items()
        if key not in ("extract", "turns")
    }
    for key, option in options.items():
        choices = f" One of {', '.join(f'`{choice}`' for choice in option['enum'])}." if "enum" in option else ""
        default = f"default `{json.dumps(option['default'])}`" if "default" in option else "required"
        lines.append(f"- `{key}` ({default}): {option['title']}. {option.get('description', '')}".strip() + choices)
    return "\n".join(lines).strip()


def render_page():
    entries = "\n\n".join(render_entry(name, kind) for name, kind in sorted(get_scorer_kinds().items()))
    return re.sub(r"(?s)(?<=reference -->\n).*(?=<!-- End)", lambda _: f"\n{entries}\n\n", SCORERS_PAGE.read_text())


if __name__ == "__main__":
    SCORERS_PAGE.write_text(render_page())
