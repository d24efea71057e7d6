"""A recipe as plain data, in the keys that a recipe's file has."""

from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from typing import Any

from orchestrator.recipe.model import SCHEMA_VERSION, Recipe


def recipe_to_json(recipe: Recipe) -> dict[str, Any]:
    """Saved as JSON or YAML anywhere, it loads as an equal recipe."""
    return {"schema": SCHEMA_VERSION, **_plain(recipe)}


def _plain(value: object) -> Any:
    if is_dataclass(value):
        kept = [each.name for each in fields(value) if each.compare]
        return {name: _plain(getattr(value, name)) for name in kept}
    if isinstance(value, Mapping):
        return {name: _plain(item) for name, item in value.items()}
    return [_plain(item) for item in value] if isinstance(value, tuple) else value
