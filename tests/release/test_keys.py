"""What the release f0d6f6e stored, and so what must be computed alike for its work to be kept.

keys.json holds that release's own answers. Never write it anew: a difference means that users'
workspaces and caches would compile again.
"""

import json
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from orchestrator.engine.decide import input_digests, key_of, short_digest
from orchestrator.engine.journal import Receipt
from orchestrator.engine.observe import observe
from orchestrator.engine.request import read_request
from orchestrator.patching.manifest import load_patches
from orchestrator.recipe.apps import load_app
from orchestrator.stages.compiler_reuse import declared_inputs
from orchestrator.stages.configure import _layers
from orchestrator.stages.pipeline import plan_stages
from orchestrator.stages.setup import Interpreter
from orchestrator.stages.workspace import Workspace
from orchestrator.system.settings import load_settings

RELEASED = json.loads(Path(__file__).with_name("keys.json").read_text())


def stored_keys(host, overrides):
    """The digests that a workspace and the cache would hold, with this machine's paths left out."""
    overrides = ("pytorch.version_suffix=+fixed", *overrides)
    setup = observe(read_request("demo", overrides, load_settings()), host=host)
    setup = replace(
        setup,
        workspace=Workspace(Path("/workspace")),
        settings=replace(setup.settings, cache_dir=Path("/cache")),
        python=Interpreter(("python3.12",), "3.12"),
        standalone=False,
        ccache=False,
    )
    receipts, keys = {}, {}
    for stage in plan_stages(setup):
        key = key_of(stage, receipts)
        keys[stage.name] = {"key": key, **input_digests(stage, receipts)}
        receipts[stage.name] = Receipt(key, key, "outputs")
    keys["the build folder"] = [layer.mark.path.name for layer in _layers(setup)]
    keys["the compiler"] = short_digest(declared_inputs(setup))
    return keys


@pytest.mark.skipif(sys.platform == "win32", reason="the keys hash paths, spelt as on Linux")
@pytest.mark.parametrize("case", RELEASED["builds"], ids=lambda case: case["name"])
def test_the_stages_keep_the_releases_keys(case):
    assert stored_keys(case["host"], case["set"]) == case["keys"]


def test_shipped_patches_keep_the_releases_digests():
    patches = load_patches(list(RELEASED["patches"]))
    assert {patch.name: patch.digest for patch in patches} == RELEASED["patches"]


@pytest.mark.parametrize("name", RELEASED["apps"])
def test_shipped_apps_keep_the_releases_digests(name):
    """The digest of an app's checks holds rock's own location, and decides no compiling."""
    assert load_app(name).digest(of_checks=False) == RELEASED["apps"][name]
