"""Tries the installed SDK as PyTorch will use it, in seconds instead of after hours."""

import tempfile
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from pathlib import Path

from orchestrator.doctor.results import SDK_TRIAL
from orchestrator.errors import BuildError
from orchestrator.stages.model import Call, Context, Run, Word
from orchestrator.stages.setup import Setup
from orchestrator.system.commands import capture
from orchestrator.system.host import current_host
from orchestrator.system.quoting import command_line
from orchestrator.therock.pytorch import compiles_hip, preloaded_libraries

_TIMEOUT = 600
_KERNEL = """\
#include <hip/hip_runtime.h>

__global__ void fill(int *values) { values[threadIdx.x] = threadIdx.x; }

int main() { fill<<<1, 1>>>(nullptr); }
"""


def sdk_trials(setup: Setup, python: Path) -> list[Call]:
    """Return the actions that load torch's libraries and compile a kernel for each GPU."""
    if SDK_TRIAL in setup.settings.skip_checks:
        return []
    names = preloaded_libraries(setup.tree, setup.host)
    code = f"import rocm_sdk; rocm_sdk.initialize_process(preload_shortnames={names!r})"
    load = Run((python, "-c", code), setup.workspace.root)
    failure = "the SDK cannot load the libraries that `import torch` will ask for"
    trials = [
        Call("load the libraries that torch preloads", partial(_try, load.argv, failure), (load,))
    ]
    if compiles_hip(setup.tree):
        trials.append(Call("compile a kernel for each GPU", partial(_compile, setup, python)))
    return trials


def _compile(setup: Setup, python: Path, context: Context) -> None:
    asking = (python, "-m", "rocm_sdk", "path", "--root")
    root = _try(asking, "the SDK does not know its folder", context).splitlines()[-1]
    compile_kernels(Path(root), setup.selection.targets, context)


def compile_kernels(root: Path, targets: Iterable[str], context: Context) -> None:
    """Compile and link a small HIP program for each target, with the SDK at `root`."""
    llvm = root / "lib" / "llvm"
    # As upstream's builder sets them.
    env = {"ROCM_PATH": str(root), "ROCM_HOME": str(root)}
    if (bitcode := llvm / "amdgcn" / "bitcode").is_dir():
        env["HIP_DEVICE_LIB_PATH"] = str(bitcode)
    compiler = llvm / "bin" / ("clang++.exe" if current_host() == "windows" else "clang++")
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "kernel.hip")
        source.write_text(_KERNEL)
        for target in targets:
            context.pulse()
            options = ("-O2", f"--offload-arch={target}", f"--hip-path={root}", "--hip-link")
            argv = (compiler, *options, source, "-o", Path(folder, f"{target}.exe"))
            _try(argv, f"the SDK cannot compile and link a small kernel for {target}", context, env)


def _try(
    argv: Sequence[Word], failure: str, context: Context, env: Mapping[str, str] | None = None
) -> str:
    context.note(f"running {command_line(argv, current_host())}")
    # Not the user's folder, from which Python would import.
    folder = Path(argv[0]).parent
    answer = capture(argv, env={**context.env, **(env or {})}, cwd=folder, timeout=_TIMEOUT)
    if answer.ok:
        return answer.stdout.strip()
    context.note(answer.stdout + answer.stderr)
    lines = [line for line in answer.stderr.strip().splitlines() if "linker command" not in line]
    cause = next((line for line in lines if "error:" in line), lines[-1] if lines else "no answer")
    raise BuildError(
        f"{failure}, so PyTorch was not started: {cause.strip()}",
        "ROCm's compiled work is kept. If the recipe turns a fix off, turn it on. Otherwise, look "
        "for upstream's fix and list it under `patches`. "
        f"To go on anyway: --skip-check {SDK_TRIAL}",
        kind="unusable-sdk",
    )
