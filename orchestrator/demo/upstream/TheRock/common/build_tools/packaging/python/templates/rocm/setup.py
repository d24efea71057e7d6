"""`rocm` is an sdist so that it can pick its GPU family on the machine that installs it."""

import runpy
from pathlib import Path

from setuptools import setup

dist_info = runpy.run_path(str(Path(__file__).resolve().parent / "src/rocm_sdk/_dist_info.py"))
packages = dist_info["ALL_PACKAGES"]
family = dist_info["determine_target_family"]()
families = dist_info["AVAILABLE_TARGET_FAMILIES"]

required = [each.get_dist_package_require(family) for each in packages.values() if each.required]
extras = {
    name: [each.get_dist_package_require(family)]
    for name, each in packages.items()
    if not each.required and name != "meta"
}
if "device" in packages and len(families) > 1:
    devices = {gfx: packages["device"].get_dist_package_require(gfx) for gfx in families}
    extras |= {f"device-{gfx}": [requirement] for gfx, requirement in devices.items()}
    extras["device-all"] = list(devices.values())

setup(
    name="rocm",
    version=dist_info["__version__"],
    description="A rehearsal: rock's stand-in for rocm, which computes nothing",
    package_dir={"": "src"},
    packages=["rocm_sdk"],
    entry_points={"console_scripts": ["rocm-sdk = rocm_sdk.__main__:main"]},
    install_requires=required,
    extras_require=extras,
)
