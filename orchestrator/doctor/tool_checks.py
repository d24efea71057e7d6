"""Checks of the programs that both systems need."""

from orchestrator.doctor import packages
from orchestrator.doctor.preparation import compiler_command
from orchestrator.doctor.results import NOT_NEEDED, Finding, Fix, fail, ok, warn
from orchestrator.doctor.survey import Probe, Survey, complaint, version_in
from orchestrator.errors import PrerequisiteError
from orchestrator.system.git import BUILD_SETTINGS
from orchestrator.system.pythons import Python, dotted, version_to_install
from orchestrator.therock.tools import JOBSERVER_NINJA

_GIT_WITH_ENVIRONMENT_SETTINGS = (2, 31)
_SETTINGS_THAT_BREAK_BUILDS = ("core.autocrlf", "core.longpaths", "core.symlinks")


def program(tool: str, name: str, *arguments: str, without_it: str = "") -> Probe:
    """A check that a program starts. `without_it` makes its absence a warning, and says why."""

    def probe(survey: Survey) -> Finding:
        if tool not in survey.therock.tools:
            return NOT_NEEDED
        path = survey.which(name)
        answer = survey.run(name, *(arguments or ["--version"]))
        if answer.ok:
            return ok(f"{path} {dotted(version_in(answer))}".strip())
        problem = f"{path} does not run: {complaint(answer)}" if path else f"{name} is not on PATH"
        fix = packages.install(tool, survey.machine)
        return warn(f"{problem}; {without_it}", fix) if without_it else fail(problem, fix)

    return probe


def git(survey: Survey) -> Finding:
    machine = survey.machine
    answer = machine.run(["git", "--version"], machine.env)  # rock's own calls use the user's PATH.
    if not answer.ok:
        if survey.run("git", "--version").ok:
            return fail(
                f"git is at {survey.which('git')}, which is not on this terminal's PATH",
                "Open a new terminal. If that does not help, add git's folder to PATH.",
            )
        return fail(complaint(answer), packages.install("git", machine))
    version = version_in(answer)
    if version < _GIT_WITH_ENVIRONMENT_SETTINGS:
        detail = f"git {dotted(version)} ignores the settings that rock passes; 2.31 reads them"
        return fail(detail, packages.upgrade("git", machine))
    return ok(f"{machine.which('git', machine.env)} {dotted(version)}")


def git_settings(survey: Survey) -> Finding:
    if not survey.which("git"):
        return Finding("skip", "there is no git to ask")
    listing = survey.run("git", "config", "--list", "-z")
    if not listing.ok:
        return fail(
            f"git cannot read its settings: {complaint(listing)}",
            "Repair or delete the file or variable that git names.",
        )
    pairs = [entry.partition("\n")[::2] for entry in listing.stdout.split("\0")]
    wanted = {key: BUILD_SETTINGS[key] for key in _SETTINGS_THAT_BREAK_BUILDS}
    wrong = [key for key, value in wanted.items() if dict(pairs).get(key) != value]
    if wrong:
        commands = "; ".join(f"git config --global {key} {wanted[key]}" for key in wrong)
        return fail(
            f"the build's git would not use rock's {', '.join(wrong)}",
            f"Unset GIT_CONFIG_PARAMETERS if it is set, and run: {commands}",
        )
    overruled = {f"{key}={value}" for key, value in pairs if wanted.get(key, value) != value}
    detail = "line endings, symlinks, long paths and an identity are set for the build alone"
    return ok(detail + (f", overruling your {', '.join(sorted(overruled))}" if overruled else ""))


def python(survey: Survey) -> Finding:
    needs, machine = survey.needs, survey.machine
    found = survey.python()
    windows = machine.host == "windows"
    if isinstance(found, PrerequisiteError):
        if windows and found.kind == "missing-host-tool":
            version = version_to_install(needs.python, needs.python_at_least)
            return fail(found.message, packages.install_python_on_windows(version, machine))
        return fail(found.message, found.hint)
    name = f"Python {found.label} at {found.path}"
    answer = survey.run(found.path, "-I", "-c", "import ensurepip, ssl, venv")
    if not answer.ok:
        reason = (answer.stderr.strip().splitlines() or [complaint(answer)])[-1]
        return fail(
            f"{name} cannot make a venv: {reason}", python_part("python-venv", found, survey)
        )
    if windows and survey.therock.full_size and " " in str(found.path):
        return warn(
            f"{name} has a space in its path, which some of upstream's scripts mishandle",
            "Install Python again into a folder such as C:\\Python312, and install rock with it.",
        )
    return ok(name)


def python_part(part: str, found: Python, survey: Survey) -> Fix:
    """Only a distribution's own Python comes in parts."""
    if survey.machine.host == "linux" and found.path.parent.as_posix() in ("/usr/bin", "/bin"):
        return packages.install(part, survey.machine, dotted(found.version[:2]))
    return Fix(f"Install a complete Python {dotted(found.version[:2])} in place of this one.")


def gfortran(survey: Survey) -> Finding:
    if "gfortran" not in survey.therock.tools:
        return NOT_NEEDED
    command = compiler_command("FC", survey.env, survey.machine)
    answer = survey.compile(command, "probe.f90", "program probe\nend program probe\n")
    if answer.ok:
        return ok(f"{survey.which(command[0])} builds a program")
    detail = f"no working Fortran compiler: {complaint(answer)}"
    if command != ["gfortran"]:
        return fail(detail, f"FC is set to {survey.env['FC']}. Unset it, or name a compiler in it.")
    return fail(detail, packages.install("gfortran", survey.machine))


def app_programs(survey: Survey) -> Finding:
    if not survey.needs.programs:
        return NOT_NEEDED
    if absent := ", ".join(name for name in survey.needs.programs if not survey.which(name)):
        return fail(f"the recipe's apps need {absent}", f"Install {absent}, and put it on PATH.")
    return ok(f"found {', '.join(survey.needs.programs)}")


def cmake(survey: Survey) -> Finding:
    version = version_in(survey.run("cmake", "--version"))
    unfit = version < (3, 25) or version >= (4,)
    return _rocks_own("CMake 3.31", version, unfit=unfit)


def ninja(survey: Survey) -> Finding:
    version = version_in(survey.run("ninja", "--version"))
    return _rocks_own("Ninja 1.13", version, unfit=version < JOBSERVER_NINJA)


def _rocks_own(name: str, on_path: tuple[int, ...], *, unfit: bool) -> Finding:
    detail = f"rock installs and uses its own {name}"
    if on_path and unfit:
        detail += f", in place of the unsuitable {dotted(on_path)} on PATH"
    return ok(detail)


def from_pip(name: str) -> Probe:
    def probe(survey: Survey) -> Finding:
        for requirement in survey.therock.pip_tools:
            if requirement.startswith(name):
                return ok(f"rock installs and uses its own {requirement}")
        return NOT_NEEDED

    return probe


def ccache(survey: Survey) -> Finding:
    if survey.needs.ccache == "unused":
        return NOT_NEEDED
    answer = survey.run("ccache", "--version")
    if not answer.ok:
        fix = packages.install("ccache", survey.machine)
        if survey.needs.ccache == "asked-for":
            return fail("the settings ask for ccache, and no working one is on PATH", fix)
        return warn("no working ccache, so a rebuild compiles everything again", fix)
    version = version_in(answer)
    detail = f"{survey.which('ccache')} {dotted(version)}"
    if survey.machine.host == "windows" and version < (4, 8):
        return warn(
            f"{detail} is too old to handle MSVC well", packages.upgrade("ccache", survey.machine)
        )
    return ok(detail)


def distcc(survey: Survey) -> Finding:
    if not survey.needs.distcc:
        return NOT_NEEDED
    if survey.machine.host == "windows":
        return fail("distcc works on Linux only", "Remove the distcc_hosts setting.")
    if survey.run("distcc", "--version").ok:
        return ok(str(survey.which("distcc")))
    detail = "distcc_hosts is set, and no working distcc is on PATH"
    return fail(detail, packages.install("distcc", survey.machine))
