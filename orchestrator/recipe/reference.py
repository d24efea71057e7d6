"""The table of fields, written out for editors and for people."""

import json
from dataclasses import MISSING, fields, is_dataclass
from typing import Any

from orchestrator.recipe.fields import RECIPE
from orchestrator.recipe.kinds import Section


def json_schema() -> dict[str, Any]:
    schema = RECIPE.json_schema()
    for key, default in _defaults().items():
        section, name = key.split(".")
        schema["properties"][section]["properties"][name]["default"] = default
    return {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "rock recipe",
        **schema,
        "if": {"required": ["extends"]},
        "else": _required(RECIPE),
    }


def markdown_table() -> str:
    defaults = _defaults()
    rows = ["| Key | Value | Default | Meaning |", "|---|---|---|---|"]
    for key, each in RECIPE.walk():
        if isinstance(each.kind, Section):
            rows.append(f"| **`{key}`** | | | {each.doc} |")
            continue
        default = "`" + json.dumps(defaults[key]).strip('"') + "`" if key in defaults else ""
        default = "required" if each.required else default
        rows.append(f"| `{key}` | {each.kind.label} | {default} | {each.doc} |")
    return "\n".join(rows)


def _defaults() -> dict[str, object]:
    return {
        f"{section.name}.{each.name}": each.default
        for section in RECIPE.fields
        if isinstance(section.kind, Section) and is_dataclass(section.kind.build)
        for each in fields(section.kind.build)
        if each.default not in (MISSING, None, ())
    }


def _required(section: Section) -> dict[str, Any]:
    """Holds only for a recipe that extends none: any other may inherit these keys."""
    required = [each for each in section.fields if each.required]
    return {
        "type": "object",
        "required": [each.name for each in required],
        "properties": {
            each.name: _required(each.kind)
            if isinstance(each.kind, Section)
            else {"not": {"type": "null"}}
            for each in required
        },
    }
