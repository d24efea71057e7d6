"""An app that CMake builds against the SDK."""

import shutil
from dataclasses import replace
from functools import partial
from pathlib import Path

from orchestrator.errors import BuildError
from orchestrator.stages.app_place import AppPlace
from orchestrator.stages.marks import Mark
from orchestrator.stages.model import Call, Context, Outputs, Run, Stage, Trouble, Word
from orchestrator.system.files import read_json, remove, write_json
from orchestrator.therock.in_flight import distrust_outputs
from orchestrator.wheels.relocating import bundle_sdk


def plan_cmake_app(place: AppPlace, sources: tuple[str, ...]) -> Stage:
    setup, app = place.setup, place.app
    cmake = setup.tool("cmake")
    defines = {
        "CMAKE_BUILD_TYPE": "Release",
        "CMAKE_PREFIX_PATH": setup.sdk.as_posix(),
        "CMAKE_INSTALL_PREFIX": place.output.as_posix(),
        "CMAKE_INSTALL_LIBDIR": "lib",
        "CMAKE_INSTALL_RPATH": "$ORIGIN;$ORIGIN/../lib" if app.relocatable else f"{setup.sdk}/lib",
        **place.defines,
    }
    configure: list[Word] = [cmake, "-S", place.source, "-B", place.build, "-GNinja"]
    configure += [f"-D{name}={value}" for name, value in defines.items()]
    build = partial(Run, cwd=place.build, parallel="ninja")
    venv = Run((*setup.python.command, "-m", "venv", place.venv), setup.workspace.root)
    return Stage(
        app.name,
        f"Compile {app.name}",
        inputs={
            "the app's file": app.digest(of_checks=False),
            "GPU targets": setup.selection.targets,
            "environment": setup.keyed_env,
            "its location": [str(place.folder), str(setup.sdk), str(setup.tools)],
        },
        needs=("prebuilt" if setup.recipe.sdk.prebuilt else "build", *sources),
        actions=(
            Call("look for its data in the SDK", partial(_require_sdk_data, place)),
            Call("clear what other inputs left", partial(_clear_stale, place)),
            *((venv, *place.pip_commands()) if app.has_venv else ()),
            *(replace(place.command(words), parallel="ninja") for words in app.prepare),
            Run(tuple(configure), place.source),
            build((cmake, "--build", place.build)),
            *(
                build((cmake, "--build", place.build, "--target", each))
                for each in app.build_targets
            ),
            Run((cmake, "--install", place.build), place.build),
            Call("complete the output folder", partial(_complete, place)),
        ),
        outputs=Outputs(
            present=(place.output, _whole_output(place).path), files=partial(_installed, place)
        ),
        result="run",
        env=place.env,
        path=place.search_path,
        folder=place.build,
        repair=partial(_repair, place),
        loses_work=lambda changed: changed and place.build.is_dir(),
    )


def _whole_output(place: AppPlace) -> Mark:
    return Mark(place.folder, "output")


def _listing(place: AppPlace) -> Path:
    return place.setup.workspace.app_records / f"{place.app.name}.json"


def _installed(place: AppPlace) -> list[Path]:
    """Not the whole folder, to which people add their models."""
    return [place.output / name for name in (read_json(_listing(place)) or {}).get("files", ())]


def _require_sdk_data(place: AppPlace, context: Context) -> None:
    """Any will do: SDKs keep their kernels in different places."""
    setup, app = place.setup, place.app
    if app.sdk_data and not any(any(setup.sdk.glob(pattern)) for pattern in app.sdk_data):
        message = f"{setup.sdk} has none of the sdk_data of {app.name}: {', '.join(app.sdk_data)}"
        raise BuildError(message, "Correct that in the app's file, or choose another SDK.")


def _clear_stale(place: AppPlace, context: Context) -> None:
    built_for = Mark(place.build, "built", context.key)
    if not built_for.holds():
        remove(place.build)
        built_for.set()
    was_whole = _whole_output(place).holds()
    if not was_whole:
        remove(place.output)
    elif place.output.exists():
        # Kept, not deleted: it is the last one that worked, and may hold the user's files.
        aside = place.setup.workspace.set_aside(place.app.name)
        aside.parent.mkdir(exist_ok=True)
        place.output.rename(aside)
        context.warn(f"the earlier output of {place.app.name} is now in {aside}")
    _whole_output(place).clear()


def _complete(place: AppPlace, context: Context) -> None:
    app = place.app
    place.output.mkdir(exist_ok=True)
    for pattern in app.collect:
        if not (files := [path for path in place.build.glob(pattern) if path.is_file()]):
            raise BuildError(
                f"{app.name} made no {pattern} in {place.build}", "Its log may say why."
            )
        for file in files:
            shutil.copy2(file, place.output)
    if not _files_in(place.output):
        hint = "Give its CMakeLists.txt an install() rule, or name its files under `collect`."
        raise BuildError(f"{app.name} was built, but installed nothing in {place.output}", hint)
    if app.relocatable:
        copied = bundle_sdk(place.output, place.setup.sdk, app.sdk_data, context.pulse)
        context.note(f"copied from the SDK: {', '.join(copied)}")
    facts = {"files": _files_in(place.output), "needs_sdk": not app.relocatable}
    write_json(_listing(place), {"format": 1, **facts})
    _whole_output(place).set()


def _files_in(folder: Path) -> list[str]:
    files = (path for path in folder.rglob("*") if path.is_file())
    return sorted(path.relative_to(folder).as_posix() for path in files)


def _repair(place: AppPlace, context: Context, trouble: Trouble) -> None:
    distrust_outputs(place.build, power_cut=trouble.power_cut)
