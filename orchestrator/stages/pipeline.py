"""The stages that a recipe needs, in order."""

from orchestrator.stages.apps import plan_app
from orchestrator.stages.build import ARCHIVES_TARGET, plan_archives, plan_build
from orchestrator.stages.checkout import plan_checkout
from orchestrator.stages.configure import plan_configure
from orchestrator.stages.fetch import plan_fetch
from orchestrator.stages.fixes import with_fixes
from orchestrator.stages.model import Stage
from orchestrator.stages.patch import plan_patch
from orchestrator.stages.prebuilt import plan_prebuilt
from orchestrator.stages.sdk_wheels import plan_sdk_wheels
from orchestrator.stages.setup import Setup
from orchestrator.stages.tools import plan_tools
from orchestrator.stages.torch import plan_torch_env, plan_torch_stages
from orchestrator.stages.torch_sources import plan_torch_sources
from orchestrator.stages.verify import plan_verify
from orchestrator.therock.options import has_build_target

STAGE_NAMES = (
    *("checkout", "tools", "downloads", "fetch", "patch", "configure", "build", "archives"),
    *("sdk-wheels", "torch-env", "torch-sources", "torch", "torchaudio", "torchvision"),
    *("prebuilt", "verify"),
)


def plan_stages(setup: Setup) -> list[Stage]:
    if prebuilt := setup.recipe.sdk.prebuilt:
        stages = [plan_checkout(setup), plan_tools(setup), *plan_prebuilt(setup, prebuilt)]
    else:
        stages = _plan_from_source(setup)
    return [*stages, *(stage for app in setup.apps for stage in plan_app(setup, app, stages))]


def _plan_from_source(setup: Setup) -> list[Stage]:
    recipe = setup.recipe
    planners = (plan_checkout, plan_tools, plan_fetch, plan_patch, plan_configure, plan_build)
    stages = [plan(setup) for plan in planners]
    if recipe.sdk.archives and has_build_target(setup.tree, ARCHIVES_TARGET):
        stages.append(plan_archives(setup))
    if recipe.sdk.wheels:
        stages.append(plan_sdk_wheels(setup))
    if recipe.pytorch:
        stages += [plan_torch_env(setup), plan_torch_sources(setup, recipe.pytorch)]
        stages += plan_torch_stages(setup, recipe.pytorch)
    return [with_fixes(setup, stage) for stage in (*stages, plan_verify(setup, stages))]
