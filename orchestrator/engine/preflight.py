"""What a build asks of the host checks, and the environment that its commands get."""

import os
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from orchestrator.doctor.environment import build_environment
from orchestrator.doctor.gcc import recorded_gcc
from orchestrator.doctor.needs import Needs, needs_of, with_launchers
from orchestrator.engine.ccache_choice import suits_ccache
from orchestrator.engine.observe import observe, oldest_python
from orchestrator.engine.request import read_request
from orchestrator.sources.remote import with_mirrors
from orchestrator.stages.app_place import AppPlace
from orchestrator.stages.model import Stage
from orchestrator.stages.pipeline import plan_stages
from orchestrator.stages.setup import Setup
from orchestrator.system.settings import Settings
from orchestrator.therock.build_folder import project_folders
from orchestrator.therock.configuration import configure, untyped
from orchestrator.therock.downloads import built_projects
from orchestrator.therock.host_needs import Download, HostNeeds
from orchestrator.therock.project_needs import with_strict_gcc
from orchestrator.therock.projects import read_projects
from orchestrator.wheels.package_sources import address_of

_PREBUILT_GB = 20  # An estimate: the packages, and a venv with them.


def needs_for(reference: str, overrides: Sequence[str], settings: Settings) -> Needs:
    setup = observe(read_request(reference, tuple(overrides), settings))
    return needs_of_stages(setup, plan_stages(setup))


def needs_of_stages(setup: Setup, stages: Collection[Stage]) -> Needs:
    """`stages` are those still to run: a resume must not fail on a host that it is done with."""
    recipe = setup.recipe
    urls = [url for stage in stages for url in stage.urls]
    needs = needs_of(
        host=setup.host,
        workspace=setup.workspace.root,
        tree=setup.tree,
        features=setup.selection.features,
        python=recipe.python,
        python_at_least=oldest_python(recipe, setup.tree),
        wheels=recipe.sdk.wheels,
        pytorch=recipe.pytorch is not None,
        tests=recipe.components.tests,
        urls=[url for url in urls if "://" in url],
        offline=setup.settings.offline,
        mirrors=setup.settings.mirrors,
        defines=setup.selection.probed_defines,
    )
    if setup.host == "linux":
        needs = _with_compiler_choice(needs, setup)
    names = {stage.name for stage in stages}
    downloads = [
        each
        for each in needs.downloads
        # Archives come with `fetch`. The uncertain ones are what projects download by themselves.
        if each.through_git or ("fetch" if each.certain else "build") in names
    ]
    places = [AppPlace(setup, app) for app in setup.apps if app.name in names]
    programs = tuple(place.fill(name) for place in places for name in place.app.programs)
    needs = replace(needs, downloads=tuple(downloads), programs=programs)
    if suits_ccache(recipe):
        needs = with_launchers(needs, setup.settings)
    if not recipe.sdk.prebuilt:
        return needs
    compiles = any(app.kind == "cmake" for app in setup.apps)
    little = HostNeeds(languages=needs.therock.languages if compiles else frozenset())
    if "prebuilt" in names and (url := address_of(recipe.sdk.prebuilt, setup.settings)):
        needs = replace(needs, downloads=(*needs.downloads, Download(url, "prebuilt packages")))
    return replace(needs, therock=little, disk_gb=min(needs.disk_gb, _PREBUILT_GB))


def _with_compiler_choice(needs: Needs, setup: Setup) -> Needs:
    """Add the compilers that the recipe names, and those that the workspace has begun with."""
    build, defines = setup.workspace.build, untyped(setup.recipe.cmake.defines)
    compilers = {
        variable: named.replace(";", " ")
        for variable, define in (("CC", "CMAKE_C_COMPILER"), ("CXX", "CMAKE_CXX_COMPILER"))
        if (named := defines.get(define) or setup.recipe.env.get(variable))
    }
    if compilers and "PATH" in setup.recipe.env:
        compilers["PATH"] = setup.recipe.env["PATH"]
    needs = replace(needs, compilers=compilers)
    if not ((build / "CMakeCache.txt").exists() or any(project_folders(build))):
        return needs
    therock = needs.therock
    if therock.breaks_with_new_gcc and not _adds_projects(setup):
        # The user may have found a way round, and a build under way is not to be stopped.
        doubtful = therock.breaks_with_new_gcc + therock.doubtful_with_new_gcc
        therock = replace(therock, breaks_with_new_gcc=(), doubtful_with_new_gcc=doubtful)
    return replace(needs, therock=therock, configured=True, gcc=recorded_gcc(_shims(setup)))


def _adds_projects(setup: Setup) -> bool:
    """Return whether a project that GCC 15 cannot compile is new to the build folder."""
    tree, defines = setup.tree, setup.selection.probed_defines
    built = built_projects(configure(tree, setup.host, defines))
    broken = {each.name for each in built if with_strict_gcc(tree, each) == "breaks"}
    return any(
        each.name in broken and not (setup.workspace.build / each.binary_dir).is_dir()
        for each in read_projects(tree, setup.host, defines)
    )


def _shims(setup: Setup) -> Path:
    return setup.workspace.state / "shims"


def base_environment(setup: Setup, needs: Needs) -> dict[str, str]:
    env = build_environment(needs, os.environ, _shims(setup), Path(setup.python.command[0]))
    # Windows' names ignore case, and two spellings of one name confuse its programs.
    spelled = str.upper if setup.host == "windows" else str
    own = {spelled(name): value for name, value in setup.recipe.env.items()}
    return with_mirrors({**env, **own}, setup.settings)


def stage_environment(base: Mapping[str, str], stage: Stage) -> dict[str, str]:
    path = os.pathsep.join([*map(str, stage.path), base.get("PATH", "")])
    return {**base, **stage.env, "PATH": path}
