"""Stage `fetch`: the submodules, through upstream's fetch_sources.py."""

import os
import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path

from orchestrator.errors import FetchError, PatchError
from orchestrator.sources.checkouts import changed_files, submodules_of
from orchestrator.sources.remote import locate
from orchestrator.stages.downloads import cache_downloads
from orchestrator.stages.model import Call, Context, Outputs, Run, Stage
from orchestrator.stages.nested_downloads import cache_nested_submodules
from orchestrator.stages.setup import Setup
from orchestrator.stages.source_changes import begin_change, end_change, repair_source
from orchestrator.stages.submodule_cache import cached_submodules, remote_submodules
from orchestrator.stages.tools import dvc_bin
from orchestrator.system.digests import sha256_of
from orchestrator.system.git import Repository
from orchestrator.therock.scripts import Script
from orchestrator.therock.submodules import FETCHER, fetch_exclusions
from orchestrator.therock.tree import Tree

PARALLEL_DOWNLOADS = "4"

# Upstream commits its patches, and LLVM compiles its commit's id in. A fixed date keeps the id.
FIXED_COMMIT_DATE = {"GIT_COMMITTER_DATE": "2000-01-01T00:00:00+00:00"}


def plan_fetch(setup: Setup) -> Stage:
    source, tree = setup.workspace.source, setup.tree
    script = Script(tree, FETCHER)
    selection = setup.selection
    left_out = fetch_exclusions(tree, selection.features, setup.host, selection.probed_defines)
    flags = (*script.optional("--depth", "1"), *script.optional("--jobs", PARALLEL_DOWNLOADS))
    command = Run((setup.tool("python"), source / FETCHER, *flags, *left_out), source)
    return Stage(
        "fetch",
        "Fetch the sources",
        inputs={"the set of submodules": left_out},
        needs=("checkout",),
        actions=(
            # First, so that a blocked host shows in the first minute.
            Call("download the third-party archives", partial(cache_downloads, setup)),
            Call("fetch the submodules", partial(_fetch, setup, command, left_out), (command,)),
        ),
        outputs=Outputs(watched=tuple(source / path / ".git" for path in tree.submodule_commits)),
        result="run",
        failure=FetchError,
        downloads=True,
        env=FIXED_COMMIT_DATE,
        path=(setup.tools_bin, dvc_bin(setup)),
        folder=source,
        urls=tuple(url for _, url, _ in remote_submodules(setup, left_out)),
        repair=partial(repair_source, setup),
    )


def _fetch(setup: Setup, command: Run, left_out: Collection[str], context: Context) -> None:
    source = setup.workspace.source
    begin_change(setup, context)
    repatched = _patched_by_upstream(setup.tree, source)
    if clashes := sorted(repatched.intersection(changed_files(source))):
        raise PatchError(
            f"you have edited {clashes[0]}, which TheRock's own patches must change again",
            "Save your edit with `git diff`, undo it, and name the diff under `patches:`.",
        )
    repository = Repository(source)
    repository.run("config", "remote.origin.url", locate(setup.recipe.therock.repo, setup.settings))
    repository.run("submodule", "--quiet", "sync")
    with _times_kept(repatched), cached_submodules(setup, left_out, context) as redirects:
        context.run(replace(command, env=redirects))
    for _, folder in submodules_of(source):
        if (folder / ".git").exists() and len(os.listdir(folder)) == 1:  # noqa: PTH208
            # Emptied by hand, or cloned and never checked out. git takes either for finished.
            Repository(folder).run("read-tree", "--reset", "-u", "HEAD")
    end_change(setup)
    cache_nested_submodules(setup, context)


def _patched_by_upstream(tree: Tree, source: Path) -> set[Path]:
    files = set()
    for path in tree.paths:
        if (patch := re.fullmatch(r"patches/[^/]+/([^/]+)/[^/]+\.patch", path)) and (
            folder := tree.submodule_paths.get(patch[1])
        ):
            names = re.findall(r"(?m)^\+\+\+ b/([^\t\n]+)", tree.require(path))
            files |= {source / folder / name for name in names}
    return files


@contextmanager
def _times_kept(files: set[Path]) -> Iterator[None]:
    """A second fetch writes upstream's patches again, and new times would start long rebuilds."""
    before = {path: (path.stat(), sha256_of(path)) for path in files if path.is_file()}
    try:
        yield
    finally:
        for path, (status, digest) in before.items():
            if path.is_file() and sha256_of(path) == digest:
                os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))
