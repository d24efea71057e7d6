"""An app that is a guarded venv on the build's wheels."""

from collections.abc import Sequence
from functools import partial

from orchestrator.stages.app_place import AppPlace
from orchestrator.stages.model import Call, Context, Outputs, Run, Stage
from orchestrator.stages.venvs import install_guarded, remove_half_installed
from orchestrator.wheels.venv import Venv


def plan_python_app(place: AppPlace, earlier: Sequence[Stage], sources: tuple[str, ...]) -> Stage:
    setup, app = place.setup, place.app
    publishers = [stage for stage in earlier if stage.publishes]
    by_hand = ("rock", "install", str(setup.workspace.wheelhouse), "--venv", str(place.venv))
    return Stage(
        app.name,
        f"Set up {app.name}",
        inputs={
            "the app's file": app.digest(of_checks=False),
            "Python": [*setup.python.command, setup.python.version],
            "its location": str(place.folder),
        },
        needs=(*(stage.name for stage in publishers), *sources),
        actions=(
            # Over the old one, which may have packages that the user has added.
            Run((*setup.python.command, "-m", "venv", place.venv), setup.workspace.root),
            Call("install the wheels", partial(_install, place), (Run(by_hand, place.folder),)),
            *place.pip_commands(),
            *map(place.command, app.prepare),
        ),
        outputs=Outputs(present=(place.python, Venv(place.venv).own / "constraints.txt")),
        result="run",
        env=place.env,
        path=place.search_path,
        folder=place.cwd,
        repair=lambda *_: remove_half_installed(place.venv),
        checks_packages=True,
    )


def _install(place: AppPlace, context: Context) -> None:
    install_guarded(place.setup, place.venv, place.setup.workspace.wheelhouse, context)
