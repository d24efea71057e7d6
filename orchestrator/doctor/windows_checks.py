"""Checks that only Windows needs."""

from pathlib import Path

from orchestrator.doctor import packages
from orchestrator.doctor.folders import comparable, is_under
from orchestrator.doctor.machine import scratch_near
from orchestrator.doctor.msvc import compiler_in
from orchestrator.doctor.results import NOT_NEEDED, Finding, fail, ok, warn
from orchestrator.doctor.survey import Survey, complaint
from orchestrator.doctor.tool_checks import program
from orchestrator.doctor.windows_path import git_for_windows, is_mingw, is_strawberry
from orchestrator.system.pythons import dotted, is_store_alias

LONG_PATHS = (r"SYSTEM\CurrentControlSet\Control\FileSystem", "LongPathsEnabled")
DEVELOPER_MODE = (
    r"SOFTWARE\Microsoft\Windows\CurrentVersion\AppModelUnlock",
    "AllowDevelopmentWithoutDevLicense",
)
_UTF_8, _WESTERN = 65001, 1252
_NO_MSVC = Finding("skip", "comes with the fix for msvc")


def msvc(survey: Survey) -> Finding:
    if not survey.therock.languages:
        return NOT_NEEDED
    machine, studio, error = survey.machine, survey.prepared.studio, survey.prepared.msvc_error
    install = packages.install_studio(studio, machine)
    if error:
        return fail(error.message, error.hint if studio and studio.version else install)
    found = compiler_in(survey.env, machine)
    if found is None:
        return fail("cl.exe does not start in the x64 developer environment", install)
    name = f"MSVC {dotted(found.version)} at {survey.which('cl')}"
    if found.target != "x64" or "/hostx86/" in comparable(survey.which("cl") or ""):
        return fail(f"{name} is not the 64-bit compiler for x64", install)
    minimum = survey.therock.minimum_versions.get("msvc", ())
    if found.version < minimum:
        detail = f"{name} is older than {dotted(minimum)}, which this commit needs"
        return fail(detail, packages.update_studio(studio, machine))
    return ok(name)


def atl(survey: Survey) -> Finding:
    if "atl" not in survey.therock.tools:
        return NOT_NEEDED
    if survey.prepared.msvc_error:
        return _NO_MSVC
    for folder in survey.machine.folders(survey.env.get("INCLUDE", "")):
        if (header := Path(folder, "atlbase.h")).is_file():
            return ok(str(header))
    fix = packages.install_studio(survey.prepared.studio, survey.machine)
    return fail("LLVM needs ATL, and this MSVC has no atlbase.h", fix)


def windows_sdk(survey: Survey) -> Finding:
    if not survey.therock.languages:
        return NOT_NEEDED
    if survey.prepared.msvc_error:
        return _NO_MSVC
    fix = packages.install_studio(survey.prepared.studio, survey.machine)
    source = "#include <windows.h>\nint main() { return GetTickCount() == 0; }\n"
    answer = survey.compile(["cl", "/nologo"], "probe.cpp", source)
    if not answer.ok:
        return fail(f"cannot build a program that uses windows.h: {complaint(answer)}", fix)
    if missing := [name for name in ("rc", "mt") if not survey.which(name)]:
        return fail(f"the Windows SDK lacks {' and '.join(missing)}, which CMake runs", fix)
    version = survey.env.get("WINDOWSSDKVERSION", "").rstrip("\\")
    return ok(f"a test program builds with the Windows SDK {version}".strip())


def symlinks(survey: Survey) -> Finding:
    if not survey.therock.full_size:
        return NOT_NEEDED
    machine = survey.machine
    with scratch_near(survey.needs.workspace) as folder:
        if machine.can_symlink(folder):
            return ok("a test symlink was made")
    if machine.registry(*DEVELOPER_MODE) == 1:
        return fail(
            f"Developer Mode is on, yet no symlink can be made in {folder.parent}",
            "Use --workspace with a folder on a local NTFS drive; exFAT and FAT32 have no links.",
        )
    fix = packages.set_registry_switch("Turn on Developer Mode", *DEVELOPER_MODE, machine)
    return fail("this account may not make symlinks; Developer Mode allows it", fix)


def long_paths(survey: Survey) -> Finding:
    if not survey.therock.full_size:
        return NOT_NEEDED
    if survey.machine.registry(*LONG_PATHS) == 1:
        return ok("LongPathsEnabled is on")
    fix = packages.set_registry_switch("Allow long paths", *LONG_PATHS, survey.machine)
    return fail("Windows refuses paths over 260 characters, and the sources have them", fix)


def python3_alias(survey: Survey) -> Finding:
    found = survey.machine.which("python3", survey.machine.env)
    if found and is_store_alias(found):
        return ok("python3 is the Microsoft Store's stub; the build gets rock's own python3.exe")
    return ok("the build gets rock's own python3.exe")


def code_page(survey: Survey) -> Finding:
    if not survey.therock.full_size:
        return NOT_NEEDED
    system, console = survey.machine.code_pages()
    if system in (_UTF_8, _WESTERN) or console == _UTF_8:
        return ok(f"code page {console or system}; the build's Python uses UTF-8")
    detail = f"tools write in code page {console or system}, which some scripts read as UTF-8"
    return warn(detail, "In this terminal, before you build: chcp 65001")


def bash(survey: Survey) -> Finding:
    found = comparable(survey.which("bash") or "")
    if "bash" in survey.therock.tools and ("/system32/" in found or is_store_alias(found)):
        detail = "the only bash is WSL's, which cannot run the build's scripts; Git brings one"
        return fail(detail, packages.install("bash", survey.machine))
    return program("bash", "bash")(survey)


def shadowing(survey: Survey) -> Finding:
    if not survey.therock.full_size:
        return NOT_NEEDED
    machine = survey.machine
    git = git_for_windows(machine)
    if kept := list(filter(is_mingw, machine.folders(survey.env["PATH"]))):
        return warn(
            f"{kept[0]} stays last on PATH for a tool that only it has; its libm.a can break links",
            packages.install("perl" if git else "git", machine),
        )
    users = machine.folders(machine.env.get("PATH", ""))
    moved = [f"{each} goes last" for each in users if is_strawberry(each)]
    moved += [
        f"{each} is left out"
        for each in users
        if is_mingw(each) and not (git and is_under(each, [git]))
    ]
    return ok("on the build's PATH, " + ", ".join(moved) if moved else "no MinGW is on PATH")


def other_rocm(survey: Survey) -> Finding:
    if not survey.therock.full_size:
        return NOT_NEEDED
    env = survey.machine.env
    usual = Path(env.get("PROGRAMFILES", r"C:\Program Files"), "AMD", "ROCm")
    named = [Path(env[name]) for name in ("HIP_PATH", "ROCM_PATH") if env.get(name)]
    for folder in (*named, *usual.glob("*")):
        if (folder / "bin").is_dir():
            return warn(
                f"the HIP SDK in {folder} is off the build's PATH and variables, "
                "but upstream advises removing it",
                "If an error names that folder, uninstall the HIP SDK in Settings, Apps.",
            )
    return ok("no HIP SDK is installed")
