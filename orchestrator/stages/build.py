"""Stages `build` and `archives`: the long compile, and its optional tarballs."""

import contextlib
import time
from dataclasses import replace
from functools import partial
from pathlib import Path

from orchestrator.stages.ccache import ccache_environment
from orchestrator.stages.compiler_reuse import keep_compiler, reuse_compiler
from orchestrator.stages.configure import discards_objects
from orchestrator.stages.model import Call, Context, Outputs, Run, Stage, Trouble
from orchestrator.stages.nested_downloads import prepare_nested_downloads
from orchestrator.stages.setup import Setup
from orchestrator.system.digests import content_digest
from orchestrator.system.files import remove
from orchestrator.therock.build_folder import (
    clear_results,
    discard,
    is_prebuilt,
    project_folders,
    reinstall,
)
from orchestrator.therock.in_flight import compile_seconds, distrust_superbuild
from orchestrator.therock.options import has_build_target
from orchestrator.therock.projects import read_projects
from orchestrator.therock.steplogs import read_steps

DIST_TARGET = "therock-dist"
ARCHIVES_TARGET = "therock-archives"
_CHEAP_SECONDS = 10 * 60


def _build_target(setup: Setup, target: str) -> Run:
    build = setup.workspace.build
    return Run((setup.tool("cmake"), "--build", build, "--target", target), build, parallel="ninja")


def artifact_folders(setup: Setup) -> list[Path]:
    return sorted(path for path in setup.workspace.artifacts.glob("*") if path.is_dir())


def plan_build(setup: Setup) -> Stage:
    workspace = setup.workspace
    if not has_build_target(setup.tree, DIST_TARGET):
        raise setup.tree.unknown_shape(f"it has no {DIST_TARGET} target")
    command = _build_target(setup, DIST_TARGET)
    return Stage(
        "build",
        "Compile ROCm",
        inputs={},
        needs=("configure",),
        actions=(Call("compile", partial(_compile, setup, command), (command,)),),
        outputs=Outputs(
            present=(workspace.artifacts, workspace.sdk),
            trees=lambda: [*artifact_folders(setup), workspace.sdk],
        ),
        # By content, so that a build which changed nothing does not make PyTorch compile again.
        result=lambda: content_digest(artifact_folders(setup)),
        env=ccache_environment(setup),
        path=(setup.tools_bin,),
        folder=workspace.build,
        repair=partial(_repair, setup),
        loses_work=lambda _: discards_objects(setup),
    )


def _compile(setup: Setup, command: Run, context: Context) -> None:
    build = setup.workspace.build
    command = replace(command, env={**command.env, **prepare_nested_downloads(setup, context)})
    used = {each for each in project_folders(build) if (each / "build" / "CMakeFiles").is_dir()}
    while True:
        began = time.time()
        try:
            context.run(command)
            break
        except Exception:
            # Some projects, such as rocm-core on Debian, cannot be configured twice in one folder.
            if not (folders := used & _cheap_failed_configures(setup, began)):
                with contextlib.suppress(Exception):  # must not hide the failure
                    keep_compiler(setup, context)
                raise
        for folder in folders:
            context.note(f"configuring {folder} again, from nothing")
            discard(folder)
        used -= folders
    keep_compiler(setup, context)


def _cheap_failed_configures(setup: Setup, since: float) -> set[Path]:
    build = setup.workspace.build
    steps = read_steps(build, since=since)
    names = {step.project for step in steps if step.phase == "configure" and step.exit_code == 1}
    projects = read_projects(setup.tree, setup.host, setup.selection.probed_defines)
    folders = {build / each.binary_dir for each in projects if each.name in names}
    return {each for each in folders if compile_seconds(each / "build") < _CHEAP_SECONDS}


def _repair(setup: Setup, context: Context, trouble: Trouble) -> None:
    build = setup.workspace.build
    if trouble.unfinished and (count := distrust_superbuild(build, power_cut=trouble.power_cut)):
        context.note(f"removed {count} files that the stopped build may have left half-written")
    prebuilt = [project for project in project_folders(build) if is_prebuilt(project)]
    if trouble.damaged:
        # Results are hard links to the installed files, so those may be damaged too.
        clear_results(build)
        for project in project_folders(build):
            reinstall(project)
    if prebuilt and (trouble.damaged or trouble.power_cut):
        for project in prebuilt:
            reinstall(project)
        reuse_compiler(setup, context)
        context.run(Run((setup.tool("cmake"), build), build))  # the markers may be gone


def plan_archives(setup: Setup) -> Stage:
    def archives() -> list[Path]:
        return sorted(setup.workspace.artifacts.glob("*.tar.*"))

    def start_over(context: Context, trouble: Trouble) -> None:
        for archive in archives():
            remove(archive)

    return Stage(
        "archives",
        "Compress the artifacts",
        inputs={},
        needs=("build",),
        actions=(_build_target(setup, ARCHIVES_TARGET),),
        outputs=Outputs(files=archives),
        path=(setup.tools_bin,),
        folder=setup.workspace.build,
        repair=start_over,
    )
