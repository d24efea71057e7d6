"""Commands that make a venv and fill it with this build's packages, and nobody else's."""

from collections.abc import Iterable
from pathlib import Path

from orchestrator.stages.model import Context, Run, Word
from orchestrator.stages.sdk_wheels import expected_sdk
from orchestrator.stages.setup import Setup
from orchestrator.stages.tools import pip, seeds_folder
from orchestrator.system.files import remove
from orchestrator.system.host import venv_program
from orchestrator.wheels.installing import install_packages
from orchestrator.wheels.package_set import check_package_set, packages_in
from orchestrator.wheels.venv import SEALED, WITHOUT_PIP_SETTINGS, Runner, Venv


def create_venv(setup: Setup, venv: Path) -> Run:
    """Without pip, which takes seconds to install: the tools' pip fills it from outside."""
    return Run((*setup.python.command, "-m", "venv", "--without-pip", venv), setup.workspace.root)


def pip_install(setup: Setup, venv: Path, *arguments: Word) -> Run:
    python = venv_program(venv, "python", setup.host)
    argv = pip(setup, "--python", python, "install", "--no-compile", *arguments)
    return Run(argv, setup.workspace.root)


def install_local(setup: Setup, venv: Path, folder: Path, arguments: Iterable[Word]) -> Run:
    links = ("--find-links", folder, "--find-links", seeds_folder(setup))
    command = pip_install(setup, venv, *SEALED, *links, *arguments)
    return Run(command.argv, command.cwd, WITHOUT_PIP_SETTINGS)


def sdk_requirements(setup: Setup) -> list[str]:
    """Device wheels go by name: the extras give only one GPU's kernels, or none, without error."""
    names = ["rocm[libraries,devel]", *(name for name in expected_sdk(setup) if name != "rocm")]
    return [f"{name}=={setup.sdk_version}" for name in names]


def runner_of(setup: Setup, context: Context) -> Runner:
    return lambda argv, env: context.run(Run(tuple(argv), setup.workspace.root, env))


def install_guarded(setup: Setup, root: Path, folder: Path, context: Context) -> None:
    """As `rock install` does it, into a venv that has pip."""
    files, venv = packages_in(folder), Venv(root)
    infos = check_package_set(files, python=setup.python.version, host=setup.host)
    packages, run = dict(zip(files, infos, strict=True)), runner_of(setup, context)
    store, seeds = venv.own / "packages", seeds_folder(setup)
    install_packages(venv, packages, run, context.warn, store=store, seeds=seeds)


def installed_in(venv: Path, pattern: str) -> list[Path]:
    sites = ("Lib/site-packages", "lib/python*/site-packages")
    return list({path for site in sites for path in venv.glob(f"{site}/{pattern}")})


def remove_half_installed(venv: Path) -> None:
    """pip can neither use nor remove a package that it was stopped in."""
    listed = installed_in(venv, "*.dist-info")
    for folder in (
        *(each for each in listed if not (each / "RECORD").is_file()),
        *installed_in(venv, "~*"),
    ):
        remove(folder)
