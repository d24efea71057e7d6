"""What a build asks of the host checks, and the environment that its commands get."""

import os
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from orchestrator.doctor.environment import build_environment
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
from orchestrator.therock.host_needs import HostNeeds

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
    )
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
    return replace(needs, therock=little, disk_gb=min(needs.disk_gb, _PREBUILT_GB))


def base_environment(setup: Setup, needs: Needs) -> dict[str, str]:
    shims = setup.workspace.state / "shims"
    env = build_environment(needs, os.environ, shims, Path(setup.python.command[0]))
    # Windows' names ignore case, and two spellings of one name confuse its programs.
    spelled = str.upper if setup.host == "windows" else str
    own = {spelled(name): value for name, value in setup.recipe.env.items()}
    return with_mirrors({**env, **own}, setup.settings)


def stage_environment(base: Mapping[str, str], stage: Stage) -> dict[str, str]:
    path = os.pathsep.join([*map(str, stage.path), base.get("PATH", "")])
    return {**base, **stage.env, "PATH": path}
