"""The tables of docs/settings.md, made from the settings' own descriptions.

`python -m tests.support.settings_page` writes them into the page.
"""

import json
import re
from pathlib import Path

from blick.study.settings import Settings
from blick.study.trial_table import COLUMNS

DOCS = Path(__file__).parents[2] / "docs"
SCHEMA = Settings.model_json_schema()


def settings_in(table=SCHEMA, prefix=""):
    """Each setting's key, schema and whether it is required."""
    for name, field in table["properties"].items():
        inner = field.get("$ref") or field.get("items", {}).get("$ref")
        if inner:
            yield from settings_in(SCHEMA["$defs"][inner.split("/")[-1]], f"{prefix}{name}.")
        else:
            yield prefix + name, field, name in table.get("required", ())


def _row(key, field, required):
    default = field["default"][0] if key.startswith("factors.") else field.get("default")
    values = field.get("enum") or field.get("items", {}).get("enum") or []
    meaning = field["description"]
    if values:
        meaning += " One of " + ", ".join(f'`"{value}"`' for value in values) + "."
    elif {"minimum", "maximum"} <= field.keys():
        meaning += f" From {field['minimum']:,} to {field['maximum']:,}."
    shown = "required" if required else "none" if default is None else f"`{json.dumps(default)}`"
    return f"| `{key}` | {shown} | {meaning} |"


def _table(section):
    if section == "trials.csv":
        rows = [f"| `{column}` | {meaning} |" for column, meaning in COLUMNS.items()]
        return "\n".join(["| Column | Meaning |", "|---|---|", *rows])
    rows = [
        _row(key, *rest)
        for key, *rest in settings_in()
        if (key.split(".")[0] if "." in key else "general") == section
    ]
    return "\n".join(["| Key | Default | Meaning |", "|---|---|---|", *rows])


def up_to_date(page):
    return re.sub(
        r"(<!-- generated: (\S+) -->\n)(\|.*\n)*", lambda m: f"{m[1]}{_table(m[2])}\n", page
    )


if __name__ == "__main__":
    for path in (DOCS / "settings.md", DOCS / "designs.md"):
        path.write_text(up_to_date(path.read_text(encoding="utf-8")), encoding="utf-8")
