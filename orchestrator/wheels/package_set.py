"""Checks a build's packages as a set: the right ones, for this Python, that fit each other."""

import re
from collections.abc import Collection, Sequence
from fnmatch import fnmatchcase
from pathlib import Path
from typing import TYPE_CHECKING

from orchestrator.errors import BuildError, VerifyError
from orchestrator.system.host import Host
from orchestrator.system.package_names import normalised

if TYPE_CHECKING:
    from orchestrator.wheels.integrity import PackageInfo

# Packages of these kinds must come from the build: PyPI has placeholders and CUDA builds of them.
_OURS = re.compile(r"rocm(-.*)?|torch(audio|vision)?|amd-torch.*|(pytorch-)?triton(-rocm)?")


def is_ours(name: str) -> bool:
    return _OURS.fullmatch(normalised(name)) is not None


def packages_in(folder: Path) -> list[Path]:
    return sorted([*folder.glob("*.whl"), *folder.glob("*.tar.gz")])


def package_name(file: Path) -> str:
    return normalised(file.name.partition("-")[0])


def require_packages(folder: Path, wanted: Sequence[str], optional: Collection[str] = ()) -> None:
    """One file for each wanted name or pattern, and no other. Upstream exits 0 either way."""
    names = [package_name(file) for file in packages_in(folder)]
    missing = [each for each in wanted if sum(fnmatchcase(name, each) for name in names) != 1]
    known = [*wanted, *optional]
    strays = [name for name in names if not any(fnmatchcase(name, each) for each in known)]
    if missing or strays:
        raise BuildError(
            f"upstream's script made {', '.join(names) or 'no package'} in {folder}, "
            f"where rock expects {', '.join(wanted)}",
            "The log may say why. `rock clean --stage build` discards the compiled files.",
            kind="wrong-packages",
        )


def check_package_set(files: Sequence[Path], *, python: str, host: Host) -> "list[PackageInfo]":
    from packaging.requirements import Requirement

    from orchestrator.wheels.integrity import check_package

    packages = [check_package(file) for file in files]
    versions = {package.name: package.version for package in packages}
    faults = []
    for file, package in zip(files, packages, strict=True):
        if package.tags and not any(fits(str(tag), python, host) for tag in package.tags):
            faults.append(f"{file.name} is not for Python {python} on {host}")
        for requirement in map(Requirement, package.requires):
            version = versions.get(normalised(requirement.name))
            if version and not requirement.specifier.contains(version, prereleases=True):
                faults.append(f"{file.name} requires {requirement}, but the build made {version}")
    if faults:
        raise VerifyError("\n".join(faults), "Do not use these packages.")
    return packages


def fits(tag: str, python: str, host: Host) -> bool:
    interpreter, abi, platform = tag.split("-")
    ours = {"py3", f"cp{python.replace('.', '')}"}
    right_python = bool(ours & set(interpreter.split("."))) or abi == "abi3"
    return right_python and (platform == "any" or platform.startswith("win") == (host == "windows"))


def outside_requirements(packages: "Sequence[PackageInfo]") -> list[str]:
    """What the packages need from an index, without extras."""
    from packaging.requirements import Requirement

    return sorted(
        {
            str(requirement)
            for package in packages
            for requirement in map(Requirement, package.requires)
            if not is_ours(requirement.name) and "extra" not in str(requirement.marker)
        }
    )
