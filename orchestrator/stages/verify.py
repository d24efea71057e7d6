"""Stage `verify`: the packages are whole, hold code for every GPU, install and import."""

import re
from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

from orchestrator.errors import VerifyError
from orchestrator.stages.device_code import check_device_code, gap_inputs
from orchestrator.stages.manifest import describe_build, publish
from orchestrator.stages.model import Call, Context, Outputs, Run, Stage, Word
from orchestrator.stages.setup import Setup
from orchestrator.stages.venvs import create_venv, install_local, pip_install, sdk_requirements
from orchestrator.system.commands import capture
from orchestrator.system.files import remove
from orchestrator.system.host import venv_program
from orchestrator.wheels.package_set import check_package_set, outside_requirements, packages_in
from orchestrator.wheels.wheelhouse import MANIFEST

if TYPE_CHECKING:
    from orchestrator.wheels.integrity import PackageInfo


def plan_verify(setup: Setup, earlier: Sequence[Stage]) -> Stage:
    workspace, selection = setup.workspace, setup.selection
    publishers = [stage for stage in earlier if stage.publishes]
    folders = [stage.outputs.packages for stage in publishers if stage.outputs.packages]
    by_hand: list[Word] = ["rock", "verify", *(folders or [workspace.sdk])]
    by_hand += ["--targets", ";".join(selection.targets)]
    for target, projects in selection.exclusions.items():
        by_hand += [word for name in projects for word in ("--exclude", f"{target}={name}")]
    for entry in setup.recipe.verify.accept_gaps:
        by_hand += ["--accept-gap", entry]
    check = Call(
        "check the packages and their GPU code, and install them in a clean venv",
        partial(_verify, setup, publishers),
        (Run(tuple(by_hand), workspace.root),),
    )
    return Stage(
        "verify",
        "Verify the result",
        # The manifest repeats these, and must not go stale when they change nothing else.
        inputs={"the set of packages": [stage.name for stage in publishers], **gap_inputs(setup)},
        needs=("build", "configure", *(stage.name for stage in publishers)),
        actions=(check,),
        outputs=Outputs(
            present=(workspace.wheelhouse / MANIFEST,),
            files=lambda: [workspace.wheelhouse / MANIFEST, *packages_in(workspace.wheelhouse)],
        ),
        failure=VerifyError,
        path=(setup.tools_bin,),
        folder=workspace.wheelhouse,
        checks_packages=True,
    )


def _verify(setup: Setup, publishers: Sequence[Stage], context: Context) -> None:
    publish(setup, publishers, context.warn, {"verified": False})
    files = packages_in(setup.workspace.wheelhouse)
    device_code = check_device_code(setup, files, context)
    if files:
        packages = check_package_set(files, python=setup.python.version, host=setup.host)
        try:
            _try_install(setup, packages, [stage.name for stage in publishers], context)
        finally:
            remove(setup.workspace.verify_env)
    details = {**describe_build(setup, context), **device_code, "verified": True}
    publish(setup, publishers, context.warn, details)


def _try_install(
    setup: Setup, packages: "Sequence[PackageInfo]", stages: Sequence[str], context: Context
) -> None:
    venv, wheelhouse = setup.workspace.verify_env, setup.workspace.wheelhouse
    python = venv_program(venv, "python", setup.host)
    remove(venv)
    context.run(create_venv(setup, venv))
    outside = outside_requirements(packages)
    cannot_import = bool(outside) and setup.settings.offline
    if cannot_import:
        context.warn("offline: PyTorch's own dependencies are missing, so it was not imported")
    elif outside:
        context.run(pip_install(setup, venv, *outside))
    wanted = [
        f"{each.name}=={each.version}" for each in packages if not each.name.startswith("rocm")
    ]
    options = ["--no-deps"] if cannot_import else []
    context.run(
        install_local(setup, venv, wheelhouse, [*options, *sdk_requirements(setup), *wanted])
    )
    answer = capture([python, "-m", "rocm_sdk", "targets"], env=context.env, cwd=venv, timeout=300)
    reported = sorted(set(re.findall(r"gfx[0-9a-f]+", answer.stdout)))
    if reported != sorted(setup.selection.targets):
        raise VerifyError(
            f"the installed SDK reports the GPUs {', '.join(reported) or '(none)'}, "
            f"not {', '.join(setup.selection.targets)}\n{answer.stderr[-1000:]}".strip(),
            "Do not use these packages. `rock clean --stage build`, then build again.",
        )
    if (modules := [name for name in stages if name.startswith("torch")]) and not cannot_import:
        context.run(Run((python, "-c", f"import {', '.join(modules)}"), venv))
