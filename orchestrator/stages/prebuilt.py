"""Stages `prebuilt` and `verify` for apps that sit on somebody else's SDK."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from orchestrator.errors import BuildError, FetchError, VerifyError
from orchestrator.recipe.lock import Release
from orchestrator.stages.device_code import check_prebuilt_code, gap_inputs
from orchestrator.stages.manifest import publish
from orchestrator.stages.model import Call, Context, Outputs, Run, Stage
from orchestrator.stages.setup import Setup, is_unpacked_sdk
from orchestrator.stages.venvs import install_guarded, runner_of
from orchestrator.stages.workspace import Workspace
from orchestrator.system.commands import capture
from orchestrator.system.files import link_or_copy, remove, write_atomically, write_json
from orchestrator.wheels.choosing import Choice
from orchestrator.wheels.package_set import check_package_set, packages_in
from orchestrator.wheels.package_sources import Source, find_source, gather
from orchestrator.wheels.releases import admits, release_of
from orchestrator.wheels.venv import Venv
from orchestrator.wheels.wheelhouse import ACCEPTED_GAPS, MANIFEST, accepted_gaps

SOURCE_INPUT = "the prebuilt SDK"
_PINNED = "pinned"  # A file beside the packages: their release is part of the stage's key.


def plan_prebuilt(setup: Setup, prebuilt: str) -> list[Stage]:
    workspace, output = setup.workspace, setup.workspace.output("prebuilt")
    unpacked = is_unpacked_sdk(prebuilt)
    needs_sdk = any(app.kind == "cmake" for app in setup.apps)
    local = [Path(prebuilt)] if Path(prebuilt).is_absolute() else []
    version = setup.recipe.sdk.prebuilt_version
    wanted = setup.lock.release_of(prebuilt, version) or Release(version)
    # Packages that came without a pin keep their key, and so their apps, while the pin fits them.
    keyed = not admits(wanted, unpinned_release(workspace) or Release())
    get = partial(_get, setup, prebuilt, wanted, keyed, needs_sdk)
    getting = Stage(
        "prebuilt",
        "Get the prebuilt SDK",
        inputs={
            SOURCE_INPUT: prebuilt,
            **({"the prebuilt SDK's version": [wanted.rocm, wanted.torch]} if keyed else {}),
            "GPU targets": setup.selection.targets,
            "Python": [*setup.python.command, setup.python.version, needs_sdk],
        },
        actions=() if unpacked else (Call("get the packages", get),),
        outputs=Outputs(
            present=(setup.sdk,) if needs_sdk else (), trees=lambda: local, packages=output
        ),
        result="run",
        failure=FetchError,
        downloads=True,
        publishes=True,
    )
    verifying = Stage(
        "verify",
        "Verify the SDK",
        inputs=gap_inputs(setup),
        needs=("prebuilt",),
        actions=(Call("look for each GPU's code", partial(_verify, setup, getting)),),
        outputs=Outputs(
            files=lambda: [workspace.wheelhouse / MANIFEST, *packages_in(workspace.wheelhouse)]
        ),
        failure=VerifyError,
        checks_packages=True,
    )
    return [getting, verifying]


def unpinned_release(workspace: Workspace) -> Release | None:
    """Return the release of the workspace's prebuilt packages, if they came without a pin."""
    output = workspace.output("prebuilt")
    names = [file.name for file in packages_in(output)]
    return release_of(names) if names and not (output / _PINNED).exists() else None


def choose_prebuilt(setup: Setup, prebuilt: str, wanted: Release) -> tuple[Source, Choice]:
    """Ask the source for a release that fits the recipe. No package is downloaded."""
    source, python = find_source(prebuilt, setup.settings), setup.python.version
    source.require_fit(python, setup.host, "Set the recipe's python to that.")
    targets = setup.selection.targets
    return source, source.choose(python, setup.host, targets, setup.settings, wanted=wanted)


def _get(
    setup: Setup, prebuilt: str, wanted: Release, keyed: bool, needs_sdk: bool, context: Context
) -> None:
    workspace, venv = setup.workspace, Venv(setup.workspace.torch_env)
    output, version = workspace.output("prebuilt"), setup.python.version
    source, choice = choose_prebuilt(setup, prebuilt, wanted)
    for warning in choice.warnings:
        context.warn(warning)
    remove(venv.root)
    context.run(Run((*setup.python.command, "-m", "venv", venv.root), workspace.root))
    more = ["rocm[libraries,devel]"] if needs_sdk else []
    run, targets = runner_of(setup, context), setup.selection.targets
    files = gather(
        source, venv, version, targets, setup.settings, run, context.note, more, choice=choice
    )
    remove(output)
    if keyed:
        write_atomically(output / _PINNED, b"")
    for file in files:
        link_or_copy(file, output / file.name)
    if gaps := accepted_gaps(source.manifest):
        write_json(output / MANIFEST, {ACCEPTED_GAPS: gaps})
    if not needs_sdk:
        return
    install_guarded(setup, venv.root, output, context)
    root = capture([venv.python, "-m", "rocm_sdk", "path", "--root"], env=context.env, timeout=1800)
    if not root.ok:
        raise BuildError(
            f"{prebuilt} has no SDK to compile against: {root.stderr.strip()[-300:]}",
            "Choose one with a rocm-sdk-devel package, such as multi-arch.",
        )
    remove(setup.sdk)
    setup.sdk.symlink_to(root.stdout.strip().splitlines()[-1], target_is_directory=True)


def _verify(setup: Setup, getting: Stage, context: Context) -> None:
    files: Sequence[Path] = packages_in(setup.workspace.output("prebuilt"))
    check_package_set(files, python=setup.python.version, host=setup.host)
    details = {
        "prebuilt": setup.recipe.sdk.prebuilt,
        "prebuilt_version": release_of(file.name for file in files).rocm,
        **check_prebuilt_code(setup, files, context),
    }
    publish(setup, [getting], context.warn, {**details, "verified": True})
