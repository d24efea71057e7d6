"""Upstream's third-party archives: downloaded first, cached by hash, and put where CMake looks."""

import os
import shutil
from functools import partial
from pathlib import Path

from orchestrator.errors import FetchError
from orchestrator.sources.downloading import download
from orchestrator.stages.model import Call, Context, Outputs, Stage
from orchestrator.stages.setup import Setup
from orchestrator.system.digests import digest_of_file
from orchestrator.system.files import remove
from orchestrator.system.threads import Pulse, in_parallel
from orchestrator.system.workspace_lock import shared_lock
from orchestrator.therock.downloads import Download, needed_downloads


def _archives(setup: Setup) -> tuple[Download, ...]:
    selection = setup.selection
    return needed_downloads(setup.tree, selection.features, setup.host, selection.probed_defines)


def _cached(setup: Setup, archive: Download) -> Path:
    return setup.settings.cache_dir / "downloads" / f"{archive.algorithm}-{archive.digest[:64]}"


def _is_whole(path: Path, archive: Download) -> bool:
    return path.is_file() and digest_of_file(path, archive.algorithm) == archive.digest


def cache_downloads(setup: Setup, context: Context) -> None:
    """Otherwise CMake fetches each when its turn comes, hours in, and with no time limit."""

    def get(archive: Download, pulse: Pulse) -> None:
        path = _cached(setup, archive)
        with shared_lock(path.with_suffix(".lock")):
            if _is_whole(path, archive):
                os.utime(path)
                return
            for url in archive.urls:
                context.note(f"downloading {url}")
                try:
                    digest = (archive.algorithm, archive.digest)
                    download(url, path, setup.settings, digest=digest, pulse=pulse)
                    return
                except FetchError:
                    if url == archive.urls[-1]:
                        raise

    build = setup.workspace.build
    absent = [each for each in _archives(setup) if not _is_whole(build / each.seed_path, each)]
    in_parallel(get, absent, context.pulse)


def seed_downloads(setup: Setup, context: Context) -> None:
    cache_downloads(setup, context)
    for archive in _archives(setup):
        seed = setup.workspace.build / archive.seed_path
        if not _is_whole(seed, archive):
            remove(seed)
            seed.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(_cached(setup, archive), seed)  # CMake may write to it


def plan_downloads(setup: Setup) -> Stage:
    """For `rock fetch`: a finished `fetch` stage may predate a feature that needs more archives."""
    paths = [_cached(setup, archive) for archive in _archives(setup)]
    return Stage(
        "downloads",
        "Download third-party archives",
        inputs={"the set of archives": list(map(str, paths))},
        actions=(Call("download the archives", partial(cache_downloads, setup)),),
        outputs=Outputs(watched=tuple(paths)),
        failure=FetchError,
        downloads=True,
    )
