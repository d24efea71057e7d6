"""Pins which release of a channel or a URL a recipe's prebuilt SDK is."""

from dataclasses import replace
from pathlib import Path

from orchestrator.engine.decide import short_digest
from orchestrator.engine.journal import Journal
from orchestrator.engine.pinning import Pins
from orchestrator.recipe.lock import Release, lock_path, read_lock
from orchestrator.stages.prebuilt import SOURCE_INPUT, choose_prebuilt, unpinned_release
from orchestrator.stages.setup import Setup
from orchestrator.wheels.releases import admits


def pin_prebuilt(setup: Setup, pins: Pins, *, update: bool = False, redo: bool = False) -> Setup:
    """`update` asks the source again. So does `redo`, unless a lock lies beside the recipe."""
    source, version = setup.recipe.sdk.prebuilt, setup.recipe.sdk.prebuilt_version
    if not source or Path(source).is_absolute():
        return setup
    release = None
    if redo:
        release = read_lock(lock_path(setup.recipe.path)).release_of(source, version)
    elif not update:
        release = pins.lock.release_of(source, version) or _already_here(setup, source, version)
    release = release or choose_prebuilt(setup, source, Release(version))[1].release
    pins.lock = pins.lock.with_release(source, version, release)
    pins.used = pins.used.with_release(source, version, release)
    return replace(setup, lock=pins.lock)


def _already_here(setup: Setup, source: str, version: str | None) -> Release | None:
    """Return what a rock without such pins got from this source. The apps are built on it."""
    journal, release = Journal(setup.workspace), unpinned_release(setup.workspace)
    same_source = journal.details("prebuilt").inputs.get(SOURCE_INPUT) == short_digest(source)
    finished = same_source and journal.receipt("prebuilt")
    return release if finished and release and admits(Release(version), release) else None
