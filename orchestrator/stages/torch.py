"""Stages `torch-env`, `torch`, `torchaudio` and `torchvision`, through upstream's builder."""

import os
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from orchestrator.recipe.model import PyTorch
from orchestrator.stages.ccache import ccache_environment
from orchestrator.stages.marks import Mark
from orchestrator.stages.model import Call, Context, Outputs, Run, Stage, Trouble, Word
from orchestrator.stages.sdk_trial import sdk_trials
from orchestrator.stages.sdk_wheels import packager_cures, sdk_folder
from orchestrator.stages.setup import Setup
from orchestrator.stages.tools import SEED_PACKAGES
from orchestrator.stages.torch_sources import Checkout, checkouts
from orchestrator.stages.venvs import (
    create_venv,
    install_local,
    installed_in,
    pip_install,
    remove_half_installed,
    sdk_requirements,
)
from orchestrator.system.files import remove
from orchestrator.system.host import venv_bin, venv_program
from orchestrator.therock.in_flight import distrust_outputs
from orchestrator.therock.pytorch import BUILDER, flash_attention_flags
from orchestrator.therock.scripts import Script
from orchestrator.wheels.package_set import packages_in, require_packages

# Its name follows the commit and the PyTorch version.
_TRITON = "*triton*"
_LONG_AGO = 946_684_800

_FOLDER_FLAGS = {
    "torch": "--pytorch-dir",
    "triton": "--triton-dir",
    "audio": "--pytorch-audio-dir",
    "vision": "--pytorch-vision-dir",
}


def _python(setup: Setup) -> Path:
    return venv_program(setup.workspace.torch_env, "python", setup.host)


def _search_path(setup: Setup) -> tuple[Path, ...]:
    """The tools come too: on Windows the builder removes the venv's own Ninja."""
    return venv_bin(setup.workspace.torch_env, setup.host), setup.tools_bin


def version_suffix(setup: Setup, pytorch: PyTorch) -> str:
    """Always passed on: upstream's default is the date, on which two stages can disagree."""
    return pytorch.version_suffix or setup.lock.torch_version_suffix or "+rocmsdk"


def plan_torch_env(setup: Setup) -> Stage:
    venv = setup.workspace.torch_env
    install = partial(install_local, setup, venv, sdk_folder(setup))
    finished = Mark(venv, "finished")
    return Stage(
        "torch-env",
        "Install the SDK for PyTorch's build",
        inputs={"Python": [*setup.python.command, setup.python.version], "its location": str(venv)},
        needs=("sdk-wheels",),
        actions=(
            Call("remove the old venv", lambda _: remove(venv)),
            create_venv(setup, venv),
            install(SEED_PACKAGES),
            # The seeds can build the `rocm` sdist, so pip need not install them a second time.
            install(["--no-build-isolation", *sdk_requirements(setup)]),
            # Unpacks the headers now: a stop during a later first use would leave half of them.
            Run((_python(setup), "-m", "rocm_sdk", "path", "--root"), setup.workspace.root),
            Call("date the SDK's files back", lambda _: _date_back(venv)),
            *sdk_trials(setup, _python(setup)),
            Call("mark the venv as finished", lambda _: finished.set()),
        ),
        outputs=Outputs(
            present=(_python(setup), finished.path, venv_program(venv, "rocm-sdk", setup.host))
        ),
        path=_search_path(setup),
        cures=packager_cures(setup),
    )


def _date_back(venv: Path) -> None:
    """The same SDK installed again must not look new to PyTorch's build. Another SDK clears it."""
    for package in installed_in(venv, "_rocm_sdk_*"):
        for path in package.rglob("*"):
            if not path.is_symlink():
                os.utime(path, (_LONG_AGO, _LONG_AGO))


def plan_torch_stages(setup: Setup, pytorch: PyTorch) -> list[Stage]:
    wanted = checkouts(setup, pytorch)
    # One run for both: without it torch loses flash attention and its triton requirement.
    together = [wanted[name] for name in ("torch", "triton") if name in wanted]
    flash = flash_attention_flags(
        Script(setup.tree, BUILDER), setup.host, _attention(setup, pytorch)
    )
    return [
        _plan_wheel(setup, pytorch, "torch", together, flash),
        *(
            _plan_wheel(setup, pytorch, f"torch{name}", [wanted[name]], ())
            for name in ("audio", "vision")
            if name in wanted
        ),
    ]


def _attention(setup: Setup, pytorch: PyTorch) -> bool:
    return bool(setup.flash_attention or pytorch.flash_attention is True)


def _plan_wheel(
    setup: Setup, pytorch: PyTorch, name: str, sources: Sequence[Checkout], flags: Sequence[Word]
) -> Stage:
    output = setup.workspace.output(name)
    script = Script(setup.tree, BUILDER)
    argv = (
        *(_python(setup), setup.workspace.source / BUILDER, "build"),
        *script.required("--output-dir", output),
        *(
            word
            for each in sources
            for word in script.required(_FOLDER_FLAGS[each.project], each.folder)
        ),
        *script.required("--pytorch-rocm-arch", ";".join(setup.selection.targets)),
        *script.required("--version-suffix", version_suffix(setup, pytorch)),
        *flags,
        *(script.optional("--use-ccache") if setup.ccache else ()),
    )
    expected = [name, *(_TRITON for each in sources if each.project == "triton")]
    is_torch = name == "torch"
    return Stage(
        name,
        f"Compile {name}",
        inputs={
            **{f"the {each.project} source": each.identity for each in sources},
            "GPU targets": setup.selection.targets,
            "the version suffix": version_suffix(setup, pytorch),
            "environment": setup.keyed_env,
            "Python": setup.python.version,
            "upstream's builder": setup.keyed_tree.require(BUILDER),
            # The builder's text holds these already. By name, they explain a rerun.
            **{f.input_name: True for f in setup.fixes if f.cure.recompiles and f.edits(BUILDER)},
            **({"flash attention": _attention(setup, pytorch)} if is_torch else {}),
        },
        needs=("sdk-wheels",) if is_torch else ("torch",),
        actions=(
            Call("clear what other inputs left", partial(_prepare, sources, output)),
            *(() if is_torch else (Call("install torch if absent", partial(_need_torch, setup)),)),
            Run(argv, setup.workspace.root, parallel="max-jobs"),
            Call("check the set of packages", lambda _: require_packages(output, expected)),
        ),
        outputs=Outputs(packages=output),
        env=ccache_environment(setup),
        path=_search_path(setup),
        folder=sources[0].folder,
        repair=partial(_repair, setup, sources),
        loses_work=lambda changed: changed and (sources[0].folder / "build").is_dir(),
        publishes=True,
        cures=setup.cured_files(BUILDER),
    )


def _prepare(sources: Sequence[Checkout], output: Path, context: Context) -> None:
    """PyTorch reads most options at its first configure only, so other inputs need a clean tree."""
    remove(output)
    for checkout in sources:
        built_for = Mark(checkout.folder / ".git", "built", context.key)
        if not built_for.holds():
            built_for.clear()
            checkout.remove_build_products()
            built_for.set()


def _need_torch(setup: Setup, context: Context) -> None:
    """The builder installs torch as it builds it, but the venv may have been made anew since."""
    if not installed_in(setup.workspace.torch_env, "torch-*.dist-info"):
        wheels = packages_in(setup.workspace.output("torch"))
        requirements = setup.workspace.pytorch / "torch" / "requirements.txt"
        extra = ("-r", requirements) if requirements.is_file() else ()
        context.run(pip_install(setup, setup.workspace.torch_env, *wheels, *extra))


def _repair(setup: Setup, sources: Sequence[Checkout], context: Context, trouble: Trouble) -> None:
    remove_half_installed(setup.workspace.torch_env)
    for checkout in sources:
        build = checkout.folder / "build"
        for log in (*build.glob(".ninja_log"), *build.glob("*/.ninja_log")):
            distrust_outputs(log.parent, power_cut=trouble.power_cut)
        # setuptools copies a file only if it looks newer, so a truncated copy would stay.
        for copies in (*build.glob("lib.*"), *build.glob("bdist.*")):
            remove(copies)
