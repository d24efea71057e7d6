"""Checks that only Linux needs."""

import os
from dataclasses import replace
from pathlib import Path

from orchestrator.doctor import packages
from orchestrator.doctor.cleaning import ROCM_VARIABLES, matches
from orchestrator.doctor.gcc import library_release, older_gcc
from orchestrator.doctor.preparation import compiler_command
from orchestrator.doctor.results import NOT_NEEDED, Change, Finding, Fix, fail, ok, warn
from orchestrator.doctor.survey import Survey, complaint, version_in
from orchestrator.doctor.tool_checks import python_part
from orchestrator.errors import PrerequisiteError
from orchestrator.system.pythons import dotted
from orchestrator.therock.project_needs import FIRST_STRICT_GCC

_PROGRAMS = {
    "C": ("CC", "probe.c", '#include <stdio.h>\nint main(void) { return puts("") < 0; }\n'),
    "CXX": ("CXX", "probe.cpp", "#include <new>\nint main() { delete new int; }\n"),
}
_NO_PYTHON = Finding("skip", "there is no Python to ask")


def compiler(survey: Survey) -> Finding:
    if not survey.therock.languages:
        return NOT_NEEDED
    working = []
    for language in sorted(survey.therock.languages):
        variable, file_name, source = _PROGRAMS[language]
        command = compiler_command(variable, survey.env, survey.machine)
        answer = survey.compile(command, file_name, source)
        if not answer.ok:
            detail = f"cannot build a {language.replace('XX', '++')} program: {complaint(answer)}"
            if gcc := survey.prepared.gcc:
                again = f"Install GCC {gcc.release} again, or start over with `rock clean`."
                return fail(detail, again)
            if variable in survey.needs.compilers:
                return fail(detail, "Correct the compiler in the recipe's env or cmake.defines.")
            if survey.env.get(variable):
                return fail(f"{detail} ({variable} is {survey.env[variable]})", f"unset {variable}")
            return fail(detail, packages.install("compiler", survey.machine))
        working.append(str(survey.which(command[0])))
    return ok(f"a test program builds with {' and '.join(working)}")


def gcc_version(survey: Survey) -> Finding:
    """Check that the GCC which the build gets fits the sources, and say if rock chose it."""
    if not survey.therock.full_size:
        return NOT_NEEDED
    machine, env = survey.machine, survey.env
    broken = ", ".join(survey.therock.breaks_with_new_gcc)
    at_risk = broken or ", ".join(survey.therock.doubtful_with_new_gcc)
    if gcc := survey.prepared.gcc:
        why = f", because the default GCC is too new for {at_risk}" if at_risk else ""
        return warn(f"this build uses GCC {gcc.release} ({gcc.cxx}){why}", "")
    release = library_release(compiler_command("CXX", env, machine), env, machine)
    if release is None:
        return Finding("skip", "no C++ compiler with GCC's library was found")
    default = compiler_command("CXX", {**env, "CXX": ""}, machine)
    if release < FIRST_STRICT_GCC:
        newest = (at_risk and env.get("CXX") and library_release(default, env, machine)) or 0
        if newest < FIRST_STRICT_GCC:
            return ok(f"GCC {release}")
        detail = f"CXX is GCC {release}, but the SDK's clang may take GCC {newest}'s headers"
        return warn(f"{detail}, which are too new for {at_risk}", _older_gcc_fix(survey, default))
    if not at_risk:
        older = "If a project fails over it, install GCC 14, then: export CC=gcc-14 CXX=g++-14"
        return warn(f"GCC {release} rejects sources that rely on an indirect <cstdint>", older)
    fix = _older_gcc_fix(survey, default)
    if not broken:
        return warn(f"GCC {release} may be too new for {at_risk}", fix)
    if broken.isupper():  # All are features. A bundled library has no switch of its own.
        instead = f"Or add {broken.lower()} to components.disable in the recipe."
        fix = replace(fix, text=f"{fix.text} {instead}")
    return fail(f"GCC {release} cannot compile {broken}", fix)


def _older_gcc_fix(survey: Survey, default: list[str]) -> Fix:
    """Return all that must happen before rock can choose a GCC that fits."""
    machine, steps, install = survey.machine, [], Fix()
    release = library_release(default, survey.env, machine) or 0
    if release >= FIRST_STRICT_GCC and not older_gcc(default, survey.env, machine):
        install = packages.install("older-gcc", machine)
        steps.append(f"Install GCC 14: `{install.text}`.")
    if survey.needs.compilers:
        steps.append("Take the compilers out of the recipe's env and cmake.defines.")
    elif survey.env.get("CC") or survey.env.get("CXX"):
        steps.append("Unset CC and CXX.")
    if survey.needs.configured:
        steps.append("Run `rock clean`, since a build that has begun keeps its compiler.")
    return Fix(" ".join([*steps, "rock then uses a GCC that fits."]), install.changes)


def gl_headers(survey: Survey) -> Finding:
    if "gl-headers" not in survey.therock.tools:
        return NOT_NEEDED
    command = compiler_command("CC", survey.env, survey.machine)
    headers = ("EGL/egl.h", "GL/gl.h")
    if survey.which(command[0]):
        source = "".join(f"#include <{name}>\n" for name in headers)
        found = survey.compile([*command, "-E"], "probe.c", source).ok
    else:
        found = all((survey.machine.root / "usr/include" / name).is_file() for name in headers)
    if found:
        return ok("the OpenGL and EGL headers are there")
    detail = "the HIP runtime needs the OpenGL and EGL headers, which are missing"
    return fail(detail, packages.install("gl-headers", survey.machine))


def python_headers(survey: Survey) -> Finding:
    if "python-headers" not in survey.therock.tools:
        return NOT_NEEDED
    python = survey.python()
    if isinstance(python, PrerequisiteError):
        return _NO_PYTHON
    question = "import sysconfig; print(sysconfig.get_path('include'))"
    header = Path(survey.run(python.path, "-I", "-c", question).stdout.strip(), "Python.h")
    if header.is_file():
        return ok(str(header))
    return fail(f"{header} is missing", python_part("python-headers", python, survey))


def libmagic(survey: Survey) -> Finding:
    if "libmagic" not in survey.therock.tools:
        return NOT_NEEDED
    python = survey.python()
    if isinstance(python, PrerequisiteError):
        return _NO_PYTHON
    if survey.run(python.path, "-I", "-c", "import ctypes; ctypes.CDLL('libmagic.so.1')").ok:
        return ok("libmagic loads")
    detail = "Python cannot load libmagic, which packaging the wheels needs"
    return fail(detail, packages.install("libmagic", survey.machine))


def rust(survey: Survey) -> Finding:
    if "rust" not in survey.therock.tools:
        return NOT_NEEDED
    minimum = survey.therock.minimum_versions.get("rust", ())
    answer = survey.run("cargo", "--version")
    version = version_in(answer) if answer.ok else ()
    if version and version >= minimum:
        return ok(f"{survey.which('cargo')} {dotted(version)}")
    found = f"cargo is {dotted(version)}" if version else "there is no working cargo"
    return fail(
        f"the emulator needs Rust {dotted(minimum)}".rstrip() + f", and {found}",
        "Add mirage to components.disable in the recipe. Or get rustup (https://rustup.rs) "
        f"and run: rustup default {dotted(minimum) or 'stable'}",
    )


def other_rocm(survey: Survey) -> Finding:
    if not survey.therock.full_size:
        return NOT_NEEDED
    root = survey.machine.root
    # Compilers and CMake look in these by themselves, whatever the environment says.
    if (root / "opt/rocm/include").is_dir():
        return warn(
            "/opt/rocm is off the build's search paths, but some projects look there anyway",
            "If an error names it, move it away while you build: sudo mv /opt/rocm /opt/off-rocm",
        )
    if (root / "usr/include/hip").is_dir():
        return warn(
            "the distribution's HIP headers in /usr/include/hip can be taken for the build's",
            "Remove the package that owns them: libamdhip64-dev (apt), rocm-hip-devel (dnf).",
        )
    hidden = sorted(name for name in survey.machine.env if matches(name, ROCM_VARIABLES))
    return ok(f"hidden from the build: {', '.join(hidden)}" if hidden else "none is installed")


def gpu_device(survey: Survey) -> Finding:
    if not survey.therock.full_size:
        return NOT_NEEDED
    for name in ("dev/kfd", "dev/dxg"):  # WSL has the second in place of the first.
        if (survey.machine.root / name).exists():
            return ok(f"/{name} is there")
    return warn(
        "no /dev/kfd: this machine can build, but cannot run the result on a GPU",
        "sudo modprobe amdgpu (in a container: --device /dev/kfd --device /dev/dri)",
    )


def gpu_groups(survey: Survey) -> Finding:
    if not survey.therock.full_size:
        return NOT_NEEDED
    machine = survey.machine
    groups = machine.groups()
    missing = [name for name in ("video", "render") if groups.get(name) is False]
    if not missing or machine.is_admin() or os.access(machine.root / "dev/kfd", os.R_OK | os.W_OK):
        return ok("no group keeps you from the GPU")
    detail = (
        f"to use the GPU, join {' and '.join(missing)} and log in again; building needs neither"
    )
    user = machine.env.get("USER") or machine.env.get("LOGNAME")
    if not user:
        return warn(detail, f'sudo usermod -aG {",".join(missing)} "$(id -un)"')
    change = Change("Let you use the GPU", ("usermod", "-aG", ",".join(missing), user))
    return warn(detail, packages.as_admin(change, machine))
