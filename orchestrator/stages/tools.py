"""Stage `tools`: a venv with CMake, Ninja and the commit's requirements, shared by workspaces."""

from contextlib import AbstractContextManager
from functools import partial
from pathlib import Path

from orchestrator.errors import FetchError
from orchestrator.stages.marks import Mark
from orchestrator.stages.model import Call, Context, Outputs, Run, Stage, Word
from orchestrator.stages.setup import Setup
from orchestrator.system.digests import digest_of
from orchestrator.system.files import remove
from orchestrator.system.host import venv_bin, venv_program
from orchestrator.therock.tools import REQUIREMENTS

# With these at hand, the SDK installs without an index, and so without PyPI's placeholder `rocm`.
SEED_PACKAGES = ("pip", "setuptools<82", "wheel", "packaging")

QUIET_PIP = ("--disable-pip-version-check", "--no-input")


def seeds_folder(setup: Setup) -> Path:
    return setup.tools / "seeds"


def dvc_bin(setup: Setup) -> Path:
    """dvc has a venv of its own: beside the boto3 of TheRock's list, pip backtracks without end."""
    return venv_bin(setup.tools / "dvc", setup.host)


def pip(setup: Setup, *arguments: Word) -> tuple[Word, ...]:
    return (setup.tool("python"), "-m", "pip", *QUIET_PIP, *arguments)


def plan_tools(setup: Setup) -> Stage:
    finished = Mark(setup.tools, "finished")
    programs = (*map(setup.tool, ("python", "cmake", "ninja")), seeds_folder(setup))
    requirements = setup.workspace.source / REQUIREMENTS
    # The patch stage comes later, so a patched list is written out here.
    if patched := not setup.standalone and setup.keyed_tree.patched.get(REQUIREMENTS):
        requirements = setup.tools / REQUIREMENTS
    root = setup.workspace.root
    create = Run((*setup.python.command, "-m", "venv", setup.tools), root)
    together = [package for package in setup.tool_packages if not package.startswith("dvc")]
    limits = [each for fix in setup.fixes for each in fix.cure.requirements]
    limited = Mark(setup.tools, f"limits{digest_of(limits)[:8]}")
    fill = [
        Run(pip(setup, "install", "-r", requirements, *together, *limits), root),
        Run(pip(setup, "download", "--dest", seeds_folder(setup), *SEED_PACKAGES), root),
    ]
    for dvc in set(setup.tool_packages) - set(together):
        venv = dvc_bin(setup).parent
        python = venv_program(venv, "python", setup.host)
        fill.append(Run((*setup.python.command, "-m", "venv", "--without-pip", venv), root))
        fill.append(Run(pip(setup, "--python", python, "install", "--no-compile", dvc), root))

    def make(context: Context) -> None:
        if finished.holds() and all(path.exists() for path in programs):
            context.note(f"using {setup.tools}")
            if limits and not limited.holds():
                # In the same venv, because its path is in every build folder that uses it.
                context.run(Run(pip(setup, "install", *limits), root))
        else:
            remove(setup.tools)
            context.run(create)
            if patched:
                requirements.write_bytes(patched)
            for command in fill:
                context.run(command)
            finished.set()
        limited.set()

    return Stage(
        "tools",
        "Install the build tools",
        inputs={"Python or the list of tools": str(setup.tools)},
        actions=(Call("make the venv, unless the cache has it", make, (create, *fill)),),
        outputs=Outputs(present=(finished.path, *programs)),
        failure=FetchError,
        downloads=True,
        guard=partial(_alone, setup),
        cures=dict.fromkeys(limits),
    )


def _alone(setup: Setup, context: Context) -> AbstractContextManager[object]:
    from orchestrator.system.workspace_lock import shared_lock

    setup.tools.parent.mkdir(parents=True, exist_ok=True)
    waiting = partial(context.warn, "waiting for another build that is installing the same tools")
    return shared_lock(setup.tools.with_suffix(".lock"), waiting)
