"""Commands that make a venv and fill it with this build's packages, and nobody else's."""

import os
from collections.abc import Iterable
from pathlib import Path

from orchestrator.stages.model import Run, Word
from orchestrator.stages.sdk_wheels import expected_sdk
from orchestrator.stages.setup import Setup
from orchestrator.stages.tools import pip, seeds_folder
from orchestrator.system.host import venv_program


def create_venv(setup: Setup, venv: Path) -> Run:
    """Without pip, which takes seconds to install: the tools' pip fills it from outside."""
    return Run((*setup.python.command, "-m", "venv", "--without-pip", venv), setup.workspace.root)


def pip_install(setup: Setup, venv: Path, *arguments: Word) -> Run:
    python = venv_program(venv, "python", setup.host)
    argv = pip(setup, "--python", python, "install", "--no-compile", *arguments)
    return Run(argv, setup.workspace.root)


def install_local(setup: Setup, venv: Path, folder: Path, arguments: Iterable[Word]) -> Run:
    """No index, no pip settings and no cache, each of which can supply another build's package."""
    links = ("--find-links", folder, "--find-links", seeds_folder(setup))
    options = ("--isolated", "--no-index", "--no-cache-dir", *links)
    command = pip_install(setup, venv, *options, *arguments)
    return Run(command.argv, command.cwd, {"PIP_CONFIG_FILE": os.devnull})


def sdk_requirements(setup: Setup) -> list[str]:
    """Device wheels go by name: the extras give only one GPU's kernels, or none, without error."""
    names = ["rocm[libraries,devel]", *(name for name in expected_sdk(setup) if name != "rocm")]
    return [f"{name}=={setup.sdk_version}" for name in names]
