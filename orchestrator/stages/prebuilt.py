"""Stages `prebuilt` and `verify` for apps that sit on somebody else's SDK."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from orchestrator.errors import BuildError, FetchError, VerifyError
from orchestrator.stages.device_code import check_prebuilt_code, gap_inputs
from orchestrator.stages.manifest import publish
from orchestrator.stages.model import Call, Context, Outputs, Run, Stage
from orchestrator.stages.setup import Setup, is_unpacked_sdk
from orchestrator.stages.venvs import install_guarded, runner_of
from orchestrator.system.commands import capture
from orchestrator.system.files import link_or_copy, remove, write_json
from orchestrator.wheels.package_set import check_package_set, packages_in
from orchestrator.wheels.package_sources import find_source, gather
from orchestrator.wheels.venv import Venv
from orchestrator.wheels.wheelhouse import ACCEPTED_GAPS, MANIFEST, accepted_gaps


def plan_prebuilt(setup: Setup, prebuilt: str) -> list[Stage]:
    workspace, output = setup.workspace, setup.workspace.output("prebuilt")
    unpacked = is_unpacked_sdk(prebuilt)
    needs_sdk = any(app.kind == "cmake" for app in setup.apps)
    local = [Path(prebuilt)] if Path(prebuilt).is_absolute() else []
    getting = Stage(
        "prebuilt",
        "Get the prebuilt SDK",
        inputs={
            "the prebuilt SDK": prebuilt,
            "GPU targets": setup.selection.targets,
            "Python": [*setup.python.command, setup.python.version, needs_sdk],
        },
        actions=()
        if unpacked
        else (Call("get the packages", partial(_get, setup, prebuilt, needs_sdk)),),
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


def _get(setup: Setup, prebuilt: str, needs_sdk: bool, context: Context) -> None:
    workspace, venv = setup.workspace, Venv(setup.workspace.torch_env)
    output, version = workspace.output("prebuilt"), setup.python.version
    source = find_source(prebuilt, setup.settings)
    source.require_fit(version, setup.host, "Set the recipe's python to that.")
    remove(venv.root)
    context.run(Run((*setup.python.command, "-m", "venv", venv.root), workspace.root))
    more = ["rocm[libraries,devel]"] if needs_sdk else []
    run = runner_of(setup, context)
    files = gather(
        source, venv, version, setup.selection.targets, setup.settings, run, context.note, more
    )
    remove(output)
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
    details = {"prebuilt": setup.recipe.sdk.prebuilt, **check_prebuilt_code(setup, files, context)}
    publish(setup, [getting], context.warn, {**details, "verified": True})
