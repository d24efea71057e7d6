"""What the setup.py of every stand-in shares. Settings come from build_prod_wheels.py."""

import os
import subprocess
import sys
from pathlib import Path

from wheel_writer import write_wheel

HERE = Path(__file__).resolve().parent
VERSION = os.environ["BUILD_VERSION"]
TARGETS = os.environ["PYTORCH_ROCM_ARCH"].split(";")


def compile_library(name, folder, source, kernels=None):
    """Compiles with the installed SDK's driver, and gives the library as a file of the wheel."""
    file = f"{name}.dll" if sys.platform == "win32" else f"lib{name}.so"
    driver = Path(os.environ["ROCM_PATH"], "lib", "llvm", "bin", "hipcc.py")
    command = [sys.executable, "-S", str(driver), f"--step={name.split('_')[0]}:compile"]
    if launcher := os.environ.get("CMAKE_C_COMPILER_LAUNCHER"):
        command.append(f"--launcher={launcher}")
    if kernels:
        if any("," in gfx for gfx in TARGETS):
            sys.exit(f"error: invalid target ID '{TARGETS[0]}'")
        command += [f"--kernels={HERE / kernels}", f"--offload-arch={','.join(TARGETS)}"]
    build = HERE / "build"
    build.mkdir(exist_ok=True)
    print(f"[1/1] Building HIP shared library {file}", flush=True)
    if code := subprocess.call([*command, "-o", file, str(HERE / source)], cwd=build):
        sys.exit(code)
    return {f"{folder}/{file}": (build / file).read_bytes()}


def make_wheel(name, package, files, requires=(), **facts):
    """`facts` become variables of the package's version.py."""
    for path in (HERE / package).rglob("*.py"):
        files[path.relative_to(HERE).as_posix()] = path.read_bytes()
    lines = [f"{key} = {value!r}\n" for key, value in {"__version__": VERSION, **facts}.items()]
    files[f"{package}/version.py"] = "".join(lines).encode()
    python = "cp{}{}".format(*sys.version_info)
    write_wheel(HERE / "dist", name, VERSION, files, python=f"{python}-{python}", requires=requires)
