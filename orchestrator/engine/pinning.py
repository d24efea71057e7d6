"""Resolves a recipe's moving refs to commits, once."""

import contextlib
import re
import time
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from orchestrator.demo.repositories import is_demo_url
from orchestrator.engine.request import Request
from orchestrator.engine.workspaces import twins
from orchestrator.errors import Problem, RecipeError
from orchestrator.patching.model import Patch
from orchestrator.recipe.lock import Lock, lock_path, read_lock, write_lock
from orchestrator.recipe.model import PyTorch
from orchestrator.sources.mirror import Mirror, UnknownCommitError
from orchestrator.sources.remote import is_local, remote_commit
from orchestrator.stages.workspace import Workspace
from orchestrator.system.files import write_atomically
from orchestrator.system.git import is_commit_id
from orchestrator.system.suggestions import closest
from orchestrator.therock.pytorch import companion_source, names_related_commit
from orchestrator.therock.tree import Tree


def workspace_lock_files(workspace: Workspace) -> tuple[Path, Path]:
    return twins(workspace.state / "pins.lock")


def stored_lock(request: Request) -> Lock:
    """A lock beside the recipe wins over what the workspace resolved for itself."""
    own = Lock()
    for path in reversed(workspace_lock_files(request.workspace)):
        with contextlib.suppress(RecipeError):
            own = read_lock(path) if path.exists() else own
    shared = read_lock(lock_path(request.recipe.path))
    return Lock(
        {**own.pins, **shared.pins}, shared.torch_version_suffix or own.torch_version_suffix
    )


def store_lock(workspace: Workspace, lock: Lock) -> None:
    for path in workspace_lock_files(workspace):
        write_lock(path, lock)


class Pins:
    """Adds to a lock what it lacks. `used` holds only what this recipe asked for."""

    def __init__(self, request: Request, lock: Lock) -> None:
        self._recipe = request.recipe
        self._settings = request.settings
        self.lock = lock
        self.used = Lock()

    def commit(self, repo: str, ref: str, key: str, *, has_history: bool = False) -> str:
        """`key` is the recipe's, for messages. Only a whole history explains a short id."""
        if is_commit_id(ref):
            return ref
        # The demo's commits are those of the installed rock, whatever an older one locked.
        commit = None if is_demo_url(repo) else self.lock.commit_of(repo, ref)
        commit = commit or self._resolve(repo, ref, key, has_history or is_local(repo))
        self.lock = self.lock.with_pin(repo, ref, commit)
        self.used = self.used.with_pin(repo, ref, commit)
        return commit

    def _resolve(self, repo: str, ref: str, key: str, has_history: bool) -> str:
        mirror = Mirror(repo, self._settings)
        if self._settings.offline and not is_local(repo):
            known = mirror.last_seen(ref) or mirror.repository.resolve(ref)
            if known:
                return known
        if commit := remote_commit(repo, ref, self._settings):
            mirror.note_seen(ref, commit)
            return commit
        hint = "Give a branch, a tag or a commit of 40 digits."
        if has_history:
            mirror.fetch_history()
            if re.fullmatch(r"[0-9a-fA-F]{6,39}", ref) and (
                commit := mirror.repository.resolve(ref)
            ):
                return commit
            names = mirror.repository.run("for-each-ref", "--format=%(refname:strip=2)").split()
            if guess := closest(ref, names):
                hint = f"Did you mean {guess}?"
        raise self._refusal(key, f'{repo} has no branch, tag or commit "{ref}"', hint)

    def _refusal(self, key: str, message: str, hint: str) -> RecipeError:
        return RecipeError([Problem(self._recipe.position(key), message, hint)])

    def therock(self) -> Tree:
        from orchestrator.engine.trees import open_tree

        repo, key = self._recipe.therock.repo, "therock.commit"
        commit = self.commit(repo, self._recipe.therock.commit, key, has_history=True)
        try:
            return open_tree(repo, commit, self._settings)
        except UnknownCommitError as error:
            raise self._refusal(key, error.message, error.hint) from None

    def overlays(self, patches: Sequence[Patch]) -> None:
        for source in (each for patch in patches for each in patch.sources):
            self.commit(source.repo, source.ref, "patches")

    def pytorch(self, pytorch: PyTorch, tree: Tree) -> dict[str, bool]:
        """Returns, for audio and vision, whether torch names their commit."""
        commit = self.commit(pytorch.repo, pytorch.ref, "pytorch.ref")
        listing = self._related_commits(pytorch.repo, commit)
        related = {}
        for project in (name for name in ("audio", "vision") if getattr(pytorch, name)):
            related[project] = names_related_commit(tree, listing, project)
            repo, ref = companion_source(tree, pytorch, project, related=related[project])
            if repo and ref:
                self.commit(repo, ref, f"pytorch.{project}_ref")
        suffix = self.lock.torch_version_suffix or time.strftime("+rocmsdk%Y%m%d")
        self.lock = replace(self.lock, torch_version_suffix=suffix)
        self.used = replace(self.used, torch_version_suffix=pytorch.version_suffix or suffix)
        return related

    def knows_pytorch(self, pytorch: PyTorch) -> bool:
        """Whether `pytorch` can answer without a network."""
        ref = pytorch.ref
        commit = ref if is_commit_id(ref) else self.lock.commit_of(pytorch.repo, ref)
        return is_demo_url(pytorch.repo) or bool(commit and self._listing_file(commit).is_file())

    def _listing_file(self, commit: str) -> Path:
        return self._settings.cache_dir / "related-commits" / commit

    def _related_commits(self, repo: str, commit: str) -> str:
        """Fetching this one file also proves, hours early, that the commit can be had."""
        file = self._listing_file(commit)
        if not file.is_file():
            mirror = Mirror(repo, self._settings, depth="sparse")
            try:
                mirror.fetch_files(commit, "related_commits")
            except UnknownCommitError as error:
                raise self._refusal("pytorch.ref", error.message, error.hint) from None
            write_atomically(file, mirror.repository.read(commit, "related_commits") or b"")
        return file.read_text(encoding="utf-8", errors="replace")
