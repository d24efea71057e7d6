"""Finds the first bad commit of TheRock, with git's own bisect."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from orchestrator.engine.comparison import Changes, changed
from orchestrator.engine.pinning import Pins
from orchestrator.engine.request import Request, at_commit
from orchestrator.errors import UsageError
from orchestrator.recipe.export import recipe_to_json
from orchestrator.recipe.lock import Lock
from orchestrator.sources.mirror import Mirror
from orchestrator.system.digests import digest_of
from orchestrator.system.files import read_json, remove, write_json
from orchestrator.system.git import Repository

_FORMAT = 1
Verdict = Literal["good", "bad", "skip"]


@dataclass(frozen=True)
class Trial:
    commit: str
    verdict: Verdict
    reason: str


@dataclass
class Found:
    """`suspects` has the first bad commit and, if skipped ones come just before it, those too."""

    suspects: list[dict[str, str]]
    submodules: Changes
    trials: list[Trial] = field(default_factory=list)


class Search:
    """Only the verdicts are stored. git's state is made anew from them, so no stop can spoil it."""

    def __init__(self, request: Request, good: str, bad: str, test: object, folder: Path) -> None:
        moved = [at_commit(request, ref) for ref in (good, bad)]
        self.good, self.bad = (Pins(each, Lock()).therock().commit for each in moved)
        self._mirror = Mirror(request.recipe.therock.repo, request.settings)
        self._repository = Repository(folder / "git")
        question = [recipe_to_json(at_commit(request, "any").recipe), test]
        self._record = folder / f"verdicts-{digest_of(question)[:16]}.json"
        for commit in (self.good, self.bad):
            self._mirror.fetch_commit(commit)
        history = self._mirror.repository
        if not history.run("rev-list", self.bad, "--not", self.good):
            raise UsageError(
                f"--bad {bad} is not newer than --good {good}",
                "rock finds where something broke, so the good commit comes first.",
            )
        self.commits = int(
            history.run("rev-list", "--count", "--first-parent", self.bad, f"^{self.good}")
        )
        # A good commit on a release branch makes git try the branching point first.
        off_the_line = history.ask("merge-base", "--is-ancestor", self.good, self.bad) is None
        self.builds = math.ceil(math.log2(self.commits)) + off_the_line

    def forget(self) -> None:
        remove(self._record)

    def run(self, judge: Callable[[str], Trial], tell: Callable[[Trial, bool], None]) -> Found:
        """`tell` also learns whether a verdict is remembered from before an interruption."""
        known = dict((read_json(self._record) or {}).get("verdicts", {}))
        git, trials = self._start(), list[Trial]()
        while True:
            goods = git.run("for-each-ref", "--format=^%(objectname)", "refs/bisect/good-*").split()
            left = git.run("rev-list", "--first-parent", "refs/bisect/bad", *goods).split()
            commit = git.resolve("BISECT_HEAD") or ""
            # git stays on a commit that it knows once it has nothing more to ask.
            if commit in (self.bad, self.good, *(trial.commit for trial in trials)):
                break
            remembered = commit in known
            trials.append(Trial(commit, *known[commit]) if remembered else judge(commit))
            known[commit] = [trials[-1].verdict, trials[-1].reason]
            write_json(self._record, {"format": _FORMAT, "verdicts": known})
            tell(trials[-1], remembered)
            git.ask(
                "bisect", trials[-1].verdict, commit
            )  # it fails when only skipped ones are left
        self.forget()
        if not left:
            raise UsageError(
                f"it is already bad at {trials[-1].commit[:8]}, where --good branches off",
                "Name an older good commit.",
            )
        suspects = [
            {"commit": each, "subject": git.run("log", "-1", "--format=%s", each)} for each in left
        ]
        return Found(
            suspects[::-1], changed(self._links(f"{left[-1]}^"), self._links(left[0])), trials
        )

    def _start(self) -> Repository:
        git = self._repository
        remove(git.path)
        git.path.mkdir(parents=True)
        git.run("clone", "--quiet", "--mirror", str(self._mirror.path), ".")
        git.run("update-ref", "HEAD", self.bad)
        git.run("bisect", "start", "--no-checkout", "--first-parent", self.bad, self.good)
        return git

    def _links(self, commit: str) -> dict[str, str]:
        entries = self._repository.entries(commit)
        return {path: each.object_id for path, each in entries.items() if each.is_submodule}
