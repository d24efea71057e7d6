"""Arguments and options that several commands share."""

from collections.abc import Callable
from typing import Any, TypeVar

import click

F = TypeVar("F", bound=Callable[..., Any])

workspace_option = click.option(
    "--workspace", metavar="DIR", help="The folder that holds the build's sources and results."
)

set_option = click.option(
    "--set",
    "overrides",
    metavar="KEY=VALUE",
    multiple=True,
    help="Change one recipe value, such as gpus.families=gfx1100. Repeatable.",
)


def recipe_options(command: F) -> F:
    """Passes `reference`, `overrides` and `workspace`."""
    return click.argument("reference", metavar="RECIPE")(workspace_option(set_option(command)))


def optional_recipe_options(command: F) -> F:
    """The same, and `reference` may be None."""
    argument = click.argument("reference", metavar="[RECIPE]", required=False)
    return argument(workspace_option(set_option(command)))
