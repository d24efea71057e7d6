"""What the user asked for."""

import json
from dataclasses import dataclass, field
from pathlib import Path

from orchestrator.errors import RecipeError
from orchestrator.recipe.loading import load_leniently
from orchestrator.recipe.model import Recipe
from orchestrator.stages.workspace import Workspace
from orchestrator.system.settings import Settings


@dataclass(frozen=True)
class Request:
    """`faults` are in the recipe's text. They are reported with those that only a tree shows."""

    reference: str
    overrides: tuple[str, ...]
    settings: Settings
    recipe: Recipe
    faults: RecipeError | None = None
    folder: Path = field(default_factory=Path.cwd)

    @property
    def workspace(self) -> Workspace:
        return Workspace(self.settings.workspace_for(self.recipe.name))

    @property
    def invocation(self) -> tuple[str, ...]:
        """Words that name the same recipe from any folder."""
        is_name = not (self.folder / self.reference).is_file()
        reference = self.reference if is_name else str(self.recipe.path)
        return (reference, *(word for override in self.overrides for word in ("--set", override)))


def read_request(reference: str, overrides: tuple[str, ...], settings: Settings) -> Request:
    recipe, problems = load_leniently(reference, overrides)
    if recipe is None:
        raise RecipeError(problems)
    return Request(
        reference, overrides, settings, recipe, RecipeError(problems) if problems else None
    )


def at_commit(request: Request, commit: str) -> Request:
    override = f"therock.commit={json.dumps(commit)}"
    return read_request(request.reference, (*request.overrides, override), request.settings)
