"""Stage `sdk-wheels`: upstream's packager, into an empty folder."""

from functools import partial
from pathlib import Path

from orchestrator.stages.model import Call, Context, Outputs, Run, Stage
from orchestrator.stages.setup import Setup
from orchestrator.system.files import remove
from orchestrator.therock.packaging import OPTIONAL_PACKAGES, PACKAGER, sdk_packages
from orchestrator.therock.scripts import Script
from orchestrator.wheels.package_set import require_packages

NAME = "sdk-wheels"
_PACKAGERS_FOLDER = "build_tools/"


def sdk_folder(setup: Setup) -> Path:
    return setup.workspace.output(NAME) / "dist"


def expected_sdk(setup: Setup) -> list[str]:
    selection = setup.selection
    return sdk_packages(selection.bundle, selection.targets, split=selection.split)


def plan_sdk_wheels(setup: Setup) -> Stage:
    workspace, suffix = setup.workspace, setup.recipe.sdk.name_suffix
    destination = workspace.output(NAME)
    script = Script(setup.tree, PACKAGER)
    argv = (
        *(setup.tool("python"), workspace.source / PACKAGER),
        *script.required("--artifact-dir", workspace.artifacts),
        *script.required("--dest-dir", destination),
        *script.required("--version", setup.sdk_version),
        *(script.required("--version-suffix", suffix) if suffix else ()),
    )
    return Stage(
        NAME,
        "Package the SDK",
        inputs={
            "SDK version": setup.sdk_version,
            "SDK name suffix": suffix,
            "the packager": [setup.tree.commit, _patched_packager(setup)],
        },
        needs=("build",),
        actions=(
            Call("empty the packager's folder", lambda _: remove(destination)),
            Run(argv, workspace.source),
            Call("check the set of packages", partial(_finish, setup)),
        ),
        outputs=Outputs(packages=sdk_folder(setup)),
        path=(setup.tools_bin,),
        folder=workspace.source,
        publishes=True,
        cures=packager_cures(setup),
    )


def _patched_packager(setup: Setup) -> dict[str, str | None]:
    tree = setup.keyed_tree
    return {path: tree.read(path) for path in tree.patched if _PACKAGERS_FOLDER in path}


def packager_cures(setup: Setup) -> dict[str, str | None]:
    """Return the packager's files that fixes changed without changing compiled code."""
    return setup.cured_files(_PACKAGERS_FOLDER)


def _finish(setup: Setup, context: Context) -> None:
    require_packages(sdk_folder(setup), expected_sdk(setup), optional=OPTIONAL_PACKAGES)
    for path in setup.workspace.output(NAME).iterdir():
        if path != sdk_folder(setup):
            remove(path)  # unpacked copies of the wheels, gigabytes of them
