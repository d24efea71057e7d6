"""Stage `configure`: the top-level CMake run, on a folder cleared of what no longer holds."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from orchestrator.errors import BuildError
from orchestrator.recipe.locations import CONFIGURE_CHECK
from orchestrator.stages.ccache import ccache_environment, launcher_defines
from orchestrator.stages.compiler_reuse import compiler_folders, reuse_compiler
from orchestrator.stages.downloads import seed_downloads
from orchestrator.stages.marks import Mark
from orchestrator.stages.model import Call, Context, Outputs, Run, Stage, Word
from orchestrator.stages.setup import Setup
from orchestrator.system.files import remove
from orchestrator.therock.build_folder import clear_results, discard, project_folders, reconfigure
from orchestrator.therock.configure_result import differences
from orchestrator.therock.options import declares
from orchestrator.therock.project_gpus import narrowed_test_targets

# Under the jobserver the one job limit holds however many sub-projects run, so their serial
# stretches may as well overlap. Without it, each has a limit of its own.
_PROJECTS_AT_ONCE = {True: "64", False: "2"}
_SHOWN = 5


def cmake_defines(setup: Setup) -> dict[str, str]:
    selection = setup.selection
    defines = {
        # Single GPUs go here too: THEROCK_AMDGPU_TARGETS leaves the SDK's own list unset.
        "THEROCK_AMDGPU_FAMILIES": ";".join(selection.families),
        "THEROCK_AMDGPU_DIST_BUNDLE_NAME": selection.bundle,
        "BUILD_TESTING": "ON" if setup.recipe.components.tests else "OFF",
        **selection.feature_defines,
        **narrowed_test_targets(setup.tree, (*selection.targets, *selection.added_test_gpus)),
    }
    if declares(setup.tree, "THEROCK_BACKGROUND_BUILD_JOBS"):
        own_ninja = not setup.standalone and "CMAKE_MAKE_PROGRAM" not in setup.recipe.cmake.defines
        defines["THEROCK_BACKGROUND_BUILD_JOBS"] = _PROJECTS_AT_ONCE[own_ninja]
    return {**defines, **launcher_defines(setup), **setup.fix_defines, **setup.recipe.cmake.defines}


def plan_configure(setup: Setup) -> Stage:
    workspace, selection = setup.workspace, setup.selection
    defines = {"Python3_EXECUTABLE": setup.tool("python").as_posix(), **cmake_defines(setup)}
    # --fresh, because features and removed options would otherwise stick in the cache.
    argv: tuple[Word, ...] = (
        *(setup.tool("cmake"), "--fresh", "-S", workspace.source, "-B", workspace.build, "-GNinja"),
        *(f"-D{name}={value}" for name, value in defines.items()),
    )
    return Stage(
        "configure",
        "Configure the build",
        inputs={
            "GPU families": selection.families,
            "bundle name": selection.bundle,
            "components": selection.features,
            "the tests setting": setup.recipe.components.tests,
            "CMake defines": setup.keyed_defines,
            "environment": setup.keyed_env,
            "Python or the list of tools": str(setup.tools),
            "the use of ccache": setup.ccache,
            "the workspace's location": str(workspace.root),
            **({"the GPUs added for tests": added} if (added := selection.added_test_gpus) else {}),
        },
        needs=("patch",),
        actions=(
            Call("clear what an earlier recipe left", partial(_clear_stale, setup)),
            Call("put the third-party archives in place", partial(seed_downloads, setup)),
            Call("reuse the compiler, if the cache has it", partial(reuse_compiler, setup)),
            Run(argv, workspace.source),
            Call("compare CMake's result with the plan", partial(_compare_with_plan, setup)),
        ),
        outputs=Outputs(
            present=(workspace.build / "build.ninja", workspace.build / "CMakeCache.txt")
        ),
        result="run",
        env=ccache_environment(setup),
        path=(setup.tools_bin,),
        folder=workspace.build,
    )


def _compare_with_plan(setup: Setup, context: Context) -> None:
    """Stop if CMake decided on another build than the one that was fetched for and promised."""
    found = differences(setup.tree, setup.host, cmake_defines(setup), setup.workspace.build)
    if not found:
        return
    for difference in found:
        context.note(difference)
    more = f"; and {len(found) - _SHOWN} more in the log" if found[_SHOWN:] else ""
    message = f"CMake configured another build than rock planned: {'; '.join(found[:_SHOWN])}{more}"
    if not setup.recipe.fixes.get(CONFIGURE_CHECK, True):
        context.warn(message)
        return
    raise BuildError(
        message,
        "If you edited TheRock's CMake files, list the edit under patches, where planning sees it. "
        "Otherwise name the components under components.enable or components.disable. "
        f"To build what CMake configured, set fixes.{CONFIGURE_CHECK} to false.",
        kind="plan-mismatch",
        log=setup.workspace.log("configure"),
    )


@dataclass(frozen=True)
class _Layer:
    """When `mark` no longer holds, `cure` is applied to the sub-projects."""

    mark: Mark
    cure: Callable[[Path], None] | None
    spares_compiler: bool


def _layers(setup: Setup) -> list[_Layer]:
    selection, commit = setup.selection, setup.tree.commit
    mark = partial(Mark, setup.workspace.build)
    toolchain = [commit, setup.keyed_defines, setup.keyed_env, str(setup.tools)]
    features = [selection.features, setup.recipe.components.tests]
    return [
        _Layer(mark("place", str(setup.workspace.root)), discard, spares_compiler=False),
        _Layer(mark("ccache", setup.ccache), discard, spares_compiler=False),
        _Layer(mark("gpus", [commit, selection.targets]), discard, spares_compiler=True),
        _Layer(mark("toolchain", toolchain), reconfigure, spares_compiler=False),
        _Layer(mark("features", features), reconfigure, spares_compiler=True),
        _Layer(mark("bundle", selection.bundle), None, spares_compiler=True),
    ]


def discards_objects(setup: Setup) -> bool:
    stale = any(layer.cure is discard and not layer.mark.holds() for layer in _layers(setup))
    return stale and any(project_folders(setup.workspace.build))


def _clear_stale(setup: Setup, context: Context) -> None:
    build = setup.workspace.build
    stale = [layer for layer in _layers(setup) if not layer.mark.holds()]
    projects = list(project_folders(build))
    spared = compiler_folders(setup).values()
    for layer in stale:
        layer.mark.clear()
        clear_results(build)
        if layer.mark.kind == "place":
            remove(build / "build.ninja")
        cured = [each for each in projects if not (layer.spares_compiler and each in spared)]
        if layer.cure and cured:
            context.note(f"{layer.mark.kind} changed: {layer.cure.__name__} {len(cured)} projects")
            for project in cured:
                layer.cure(project)
        layer.mark.set()
