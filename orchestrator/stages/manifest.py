"""What the wheelhouse's manifest says about a build."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from orchestrator import __version__
from orchestrator.recipe.export import recipe_to_json
from orchestrator.stages.compiler_reuse import host_toolchain
from orchestrator.stages.configure import cmake_defines
from orchestrator.stages.model import Context, Stage
from orchestrator.stages.patch import patch_states
from orchestrator.stages.setup import Setup
from orchestrator.stages.torch_sources import checkouts
from orchestrator.system.commands import capture
from orchestrator.system.git import Repository
from orchestrator.wheels.package_set import packages_in
from orchestrator.wheels.wheelhouse import fill_wheelhouse


def publish(
    setup: Setup,
    stages: Sequence[Stage],
    warn: Callable[[str], None],
    details: Mapping[str, Any],
) -> None:
    """Makes the wheelhouse hold the packages of these stages, and no others."""
    workspace, selection = setup.workspace, setup.selection
    folders = [stage.outputs.packages for stage in stages if stage.outputs.packages]
    aside = workspace.set_aside("wheelhouse")
    fill_wheelhouse(
        workspace.wheelhouse,
        [package for folder in folders for package in packages_in(folder)],
        {
            "name": setup.recipe.name,
            "rehearsal": setup.tree.has("REHEARSAL"),
            "host": setup.host,
            "python": setup.python.version,
            "targets": selection.targets,
            "exclusions": dict(selection.exclusions),
            **details,
        },
        previous=workspace.previous_wheelhouse,
        aside=aside,
    )
    if aside.exists():
        warn(f"packages that are not from this build were moved from the wheelhouse to {aside}")


def describe_build(setup: Setup, context: Context) -> dict[str, Any]:
    states = patch_states(setup)
    return {
        "recipe": recipe_to_json(setup.recipe),
        "commits": {
            "therock": setup.tree.commit,
            "submodules": dict(setup.tree.submodule_commits),
            **_pytorch_commits(setup),
        },
        "patches": [
            {
                "name": patch.name,
                "digest": patch.digest,
                "state": states.get(patch.name),
                "commits": [
                    *(setup.pinned(source.repo, source.ref) for source in patch.sources),
                    *patch.commits,
                ],
            }
            for patch in setup.patches
        ],
        "fixes": [fix.to_json() for fix in setup.fixes],
        "options": {"cmake": cmake_defines(setup), "features": setup.selection.features},
        "tools": {
            "rock": __version__,
            **{name: _version(setup, name, context) for name in ("python", "cmake", "ninja")},
            **host_toolchain(setup),
        },
    }


def _version(setup: Setup, tool: str, context: Context) -> str:
    words = capture([setup.tool(tool), "--version"], env=context.env).stdout.split()
    return next((word for word in words if word[0].isdigit()), "unknown")


def _pytorch_commits(setup: Setup) -> dict[str, str | None]:
    """As fetched: upstream's scripts add commits of their own on top."""
    wanted = checkouts(setup, setup.recipe.pytorch) if setup.recipe.pytorch else {}
    return {name: Repository(each.folder).resolve("FETCH_HEAD") for name, each in wanted.items()}
