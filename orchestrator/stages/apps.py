"""The stages of an app: NAME-sources, NAME and NAME-check."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from orchestrator.errors import FetchError, VerifyError
from orchestrator.gpus.detect import detect_gpus
from orchestrator.gpus.launch import Launch, launches, write_launch_scripts
from orchestrator.recipe.apps import App, Origin
from orchestrator.sources.mirror import Mirror
from orchestrator.sources.remote import locate
from orchestrator.sources.repair import remove_stale_locks, repair_checkout
from orchestrator.stages.app_advice import fixes_for
from orchestrator.stages.app_place import AppPlace
from orchestrator.stages.cmake_app import plan_cmake_app
from orchestrator.stages.model import Call, Context, Outputs, Run, Stage, Trouble
from orchestrator.stages.python_app import plan_python_app
from orchestrator.stages.setup import Setup
from orchestrator.system.git import Repository
from orchestrator.system.secrets import redact
from orchestrator.wheels.gpu_test import gpus_in_order


def stage_names(app: App) -> tuple[str, str, str]:
    return f"{app.name}-sources", app.name, f"{app.name}-check"


def plan_app(setup: Setup, app: App, earlier: Sequence[Stage]) -> list[Stage]:
    place = AppPlace(setup, app)
    sources = [_plan_sources(place, app.source)] if app.source else []
    needs = tuple(stage.name for stage in sources)
    is_cmake = app.kind == "cmake"
    main = plan_cmake_app(place, needs) if is_cmake else plan_python_app(place, earlier, needs)
    checks = [_plan_check(place)] if app.check or app.gpu_check or app.launch else []
    return [replace(stage, fixes=fixes_for(place)) for stage in (*sources, main, *checks)]


def _plan_sources(place: AppPlace, origin: Origin) -> Stage:
    setup, source = place.setup, place.source
    commit, url = setup.pinned(origin.repo, origin.ref), locate(origin.repo, setup.settings)
    by_hand = (
        Run(("git", "init", "--quiet", source), setup.workspace.root),
        Run(("git", "fetch", "--depth=1", url, commit), source),
        Run(("git", "checkout", "--detach", "FETCH_HEAD"), source),
    )
    submodules = ("git", "submodule", "update", "--init", "--recursive", "--depth=1")
    return Stage(
        stage_names(place.app)[0],
        f"Fetch {place.app.name}",
        inputs={f"the {place.app.name} commit": commit},
        actions=(
            Call("check out the commit", partial(_check_out, place, origin, commit), by_hand),
            Run(submodules, source),
        ),
        outputs=Outputs(files=lambda: [source / ".git" / "HEAD"]),
        failure=FetchError,
        folder=source,
        urls=(origin.repo,),
        repair=partial(_repair, place),
        starts_after="configure",
        downloads=True,
    )


def _check_out(place: AppPlace, origin: Origin, commit: str, context: Context) -> None:
    """Never by starting over: people keep their models and results in such a checkout."""
    mirror = Mirror(origin.repo, place.setup.settings, depth="commit", cancel=context.cancel)
    mirror.fetch_commit(commit)
    place.source.mkdir(parents=True, exist_ok=True)
    repository = Repository(place.source)
    repository.run("init", "--quiet")
    repository.run("config", "remote.origin.url", redact(locate(origin.repo, place.setup.settings)))
    context.run(
        Run(("git", "fetch", "--depth=1", mirror.path, f"refs/rock/{commit}"), place.source)
    )
    first = () if repository.resolve("HEAD") else ("--force",)
    context.run(Run(("git", "checkout", *first, "--detach", commit), place.source))


def _repair(place: AppPlace, context: Context, trouble: Trouble) -> None:
    remove_stale_locks(place.source / ".git")
    rescue = place.setup.workspace.set_aside(place.app.name)
    # After a failure that git itself reported, what differs is the user's.
    if trouble.unfinished and trouble.failed_at is None and place.source.is_dir():
        repair_checkout(place.source, keep=(), rescue=rescue)
    if rescue.exists():
        context.warn(f"repaired {place.source}; the files that it replaced are in {rescue}")


def _plan_check(place: AppPlace) -> Stage:
    app = place.app
    checks = [place.command(app.check)] if app.check else []
    return Stage(
        stage_names(app)[2],
        f"Check {app.name}",
        inputs={"the app's checks": app.digest(of_checks=True)},
        needs=(app.name,),
        actions=(*checks, Call("write launchers, and try each GPU", partial(_on_each_gpu, place))),
        outputs=Outputs(files=lambda: sorted(place.folder.glob("run-*"))),
        failure=VerifyError,
        # A folder that is meant to be moved has to do without the SDK's.
        env={} if app.relocatable else place.env,
        path=() if app.relocatable else place.search_path,
        folder=place.cwd,
    )


def _launches(place: AppPlace) -> tuple[list[Launch], bool]:
    """And whether those GPUs are there to be used."""
    setup, detected = place.setup, detect_gpus()
    gpus, guessed = gpus_in_order(place.python, detected, setup.selection.targets)
    present = not guessed if place.app.kind == "python" else bool(detected)
    return launches(gpus, setup.selection.targets, setup.host), present


def _on_each_gpu(place: AppPlace, context: Context) -> None:
    app = place.app
    settings, present = _launches(place)
    command = list(map(place.fill, app.launch))
    if command and Path(command[0]).is_absolute() and not Path(command[0]).is_file():
        message = f"the launchers of {app.name} would start {command[0]}, which does not exist"
        raise VerifyError(message, "Correct `launch` in the app's file.")
    write_launch_scripts(place.folder, "run", settings if command else (), command)
    if app.gpu_check and not (present and settings):
        again = f"Where there is one, add --redo {stage_names(app)[2]}."
        context.warn(f"{app.name}: not run on a GPU, since none of the recipe's was found. {again}")
    for launch in settings if app.gpu_check and present else ():
        context.note(f"on GPU {launch.index}, {launch.gpu.name}")
        context.run(place.command(app.gpu_check, launch.env))
