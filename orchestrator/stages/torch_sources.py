"""Stage `torch-sources`: PyTorch's checkouts, through upstream's scripts, while ROCm compiles."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path

from orchestrator.errors import FetchError
from orchestrator.recipe.model import PyTorch
from orchestrator.sources.checkouts import changed_files, copy_aside, ignored_paths
from orchestrator.sources.remote import is_local, locate, mirrored
from orchestrator.sources.repair import repair_checkout
from orchestrator.stages.fetch import FIXED_COMMIT_DATE, PARALLEL_DOWNLOADS
from orchestrator.stages.marks import Mark
from orchestrator.stages.model import Call, Context, Outputs, Run, Stage, Word
from orchestrator.stages.setup import Setup
from orchestrator.system.files import read_json, remove, write_json
from orchestrator.system.folder_cache import CacheEntry
from orchestrator.therock.pytorch import (
    builds_triton,
    checkout_digest,
    checkout_script,
    companion_source,
)


@dataclass(frozen=True)
class Checkout:
    project: str
    folder: Path
    identity: list[str | None]
    """All that decides its content."""
    command: Run
    url: str | None

    def mark(self, kind: str) -> Mark:
        return Mark(self.folder / ".git", kind, self.identity)

    @property
    def _pristine(self) -> Path:
        return self.folder / ".git" / "rock-pristine.json"

    def remember_pristine(self) -> None:
        write_json(self._pristine, {"format": 1, "ignored": ignored_paths(self.folder)})

    def remove_build_products(self) -> None:
        """Not `git clean`: the checkout scripts make ignored files too, which the build needs."""
        if pristine := read_json(self._pristine):
            kept = pristine.get("ignored", ())
            for name in ignored_paths(self.folder):
                if not any(path.startswith(name) or name.startswith(path) for path in kept):
                    remove(self.folder / name)
        remove(self.folder / "build")


def checkouts(setup: Setup, pytorch: PyTorch) -> dict[str, Checkout]:
    torch_commit = setup.pinned(pytorch.repo, pytorch.ref)
    sources: dict[str, tuple[str | None, str | None]] = {"torch": (pytorch.repo, torch_commit)}
    if builds_triton(pytorch, setup.host):
        sources["triton"] = (pytorch.triton_repo, None)
    for project in (name for name in ("audio", "vision") if getattr(pytorch, name)):
        related = setup.related.get(project, True)
        repo, ref = companion_source(setup.tree, pytorch, project, related=related)
        sources[project] = (repo, setup.pinned(repo, ref) if repo and ref else ref)
    scripts = checkout_digest(setup.keyed_tree)
    return {
        project: Checkout(
            project,
            setup.workspace.pytorch / project,
            [commit or f"pinned by {torch_commit}", scripts],
            _checkout_command(setup, project, repo, commit),
            repo,
        )
        for project, (repo, commit) in sources.items()
    }


def _checkout_command(setup: Setup, project: str, repo: str | None, commit: str | None) -> Run:
    workspace = setup.workspace
    script = checkout_script(setup.tree, project)
    # Away from the script's folder, where the builder would pick every checkout up unasked.
    argv: list[Word] = [setup.tool("python"), workspace.source / script.path, "checkout"]
    argv += script.required("--checkout-dir", workspace.pytorch / project)
    if repo:
        argv += script.required("--gitrepo-origin", locate(repo, setup.settings))
    if commit:
        argv += script.required("--repo-hashtag", commit)
    if project != "torch":
        argv += script.required("--torch-dir", workspace.pytorch / "torch")
    if setup.related.get(project) and not commit:
        argv += script.optional("--require-related-commit")
    argv += [*script.optional("--depth", "1"), *script.optional("--jobs", PARALLEL_DOWNLOADS)]
    return Run(tuple(argv), workspace.source)


def plan_torch_sources(setup: Setup, pytorch: PyTorch) -> Stage:
    wanted = checkouts(setup, pytorch).values()
    return Stage(
        "torch-sources",
        "Fetch PyTorch's sources",
        inputs={f"the {checkout.project} source": checkout.identity for checkout in wanted},
        actions=tuple(
            Call(f"check out {each.project}", partial(_check_out, setup, each), (each.command,))
            for each in wanted
        ),
        outputs=Outputs(present=tuple(checkout.mark("done").path for checkout in wanted)),
        failure=FetchError,
        downloads=True,
        # These scripts make new commits too, and triton's version holds its commit's id.
        env={**FIXED_COMMIT_DATE, "GIT_AUTHOR_DATE": FIXED_COMMIT_DATE["GIT_COMMITTER_DATE"]},
        path=(setup.tools_bin,),
        folder=setup.workspace.pytorch,
        urls=tuple(checkout.url for checkout in wanted if checkout.url),
        starts_after="configure",
    )


def _check_out(setup: Setup, checkout: Checkout, context: Context) -> None:
    folder, done = checkout.folder, checkout.mark("done")
    if done.holds():
        return
    rescue = setup.workspace.set_aside(checkout.project)
    if any(done.folder.glob(".rock-done-*")):
        copy_aside(changed_files(folder), folder, rescue)
        if rescue.exists():
            context.warn(f"{folder} is being replaced; the files changed in it are in {rescue}")
        done.clear()
    entry = CacheEntry(
        setup.settings.cache_dir / "sources", [checkout.project, checkout.identity, setup.host]
    )
    if entry.restore({"checkout": folder}, context.pulse):
        context.note(f"copied {checkout.project} from {entry.path}")
    else:
        _fetch(setup, checkout, context)
        if not entry.store({"checkout": folder}, context.pulse):
            context.note(f"no room in the cache for {checkout.project}")
    done.set()


def _fetch(setup: Setup, checkout: Checkout, context: Context) -> None:
    folder, begun = checkout.folder, checkout.mark("begun")
    if setup.settings.offline and not is_local(mirrored(checkout.url or "remote:", setup.settings)):
        message = f"rock is offline, and has not cached the sources of {checkout.project}"
        raise FetchError(message, "Run `rock fetch` once with a connection.", kind="offline")
    # Until it is done the folder is rock's alone, and a repair saves gigabytes of downloads.
    scrap = setup.workspace.state / "scrap"
    if not (begun.holds() and repair_checkout(folder, keep=(), rescue=scrap)):
        remove(folder)
    remove(scrap)
    try:
        context.run(checkout.command)
    finally:
        if (folder / ".git").is_dir():
            begun.set()
    checkout.remember_pristine()
