"""Whether a build uses ccache."""

from orchestrator.errors import PrerequisiteError, UsageError
from orchestrator.recipe.model import Recipe
from orchestrator.stages.marks import Mark
from orchestrator.stages.workspace import Workspace
from orchestrator.system.commands import find_program
from orchestrator.system.host import current_host
from orchestrator.system.settings import Settings


def uses_ccache(recipe: Recipe, settings: Settings, workspace: Workspace) -> bool:
    """Unless the user says, a workspace keeps its choice: a change compiles everything again."""
    if any(name.endswith("_COMPILER_LAUNCHER") for name in recipe.cmake.defines):
        return False
    if settings.ccache is not None:
        return settings.ccache
    if settings.ccache_remote or settings.distcc_hosts:
        return True
    installed = find_program("ccache") is not None
    for before in (True, False):
        if Mark(workspace.build, "ccache", before).holds():
            return before and installed
    # On Windows upstream has traced duplicate symbols to it, and older commits lack support.
    return installed and current_host() == "linux"


def require_launchers(ccache: bool, settings: Settings, env: dict[str, str]) -> None:
    if ccache and settings.distcc_hosts and current_host() == "windows":
        raise UsageError("distcc works on Linux only", "Remove the distcc_hosts setting.")
    for program, setting in (("ccache", "ccache"), ("distcc", "distcc_hosts")):
        wanted = ccache and (program == "ccache" or settings.distcc_hosts)
        if wanted and not find_program(program, env):
            raise PrerequisiteError(
                f"the settings ask for {program}, which is not installed",
                f"Install the package {program}, or change the {setting} setting.",
                kind="missing-host-tool",
            )
