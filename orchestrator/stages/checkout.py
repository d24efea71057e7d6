"""Stage `checkout`: TheRock's own files at the recipe's commit."""

from functools import partial

from orchestrator.errors import FetchError
from orchestrator.sources.mirror import Mirror
from orchestrator.sources.remote import locate
from orchestrator.stages.model import Call, Context, Outputs, Run, Stage, Trouble
from orchestrator.stages.setup import Setup
from orchestrator.stages.source_changes import begin_change, end_change, repair_source
from orchestrator.system.git import Repository


def plan_checkout(setup: Setup) -> Stage:
    source, commit = setup.workspace.source, setup.tree.commit
    url = locate(setup.recipe.therock.repo, setup.settings)
    by_hand = (
        Run(("git", "init", "--quiet", source), setup.workspace.root),
        Run(("git", "config", "remote.origin.url", url), source),
        Run(("git", "fetch", "--no-recurse-submodules", "origin", commit), source),
        Run(("git", "checkout", "--detach", commit), source),
    )
    return Stage(
        "checkout",
        "Check out TheRock",
        inputs={"TheRock commit": commit},
        actions=(Call("check out the commit from the cache", partial(_check_out, setup), by_hand),),
        outputs=Outputs(present=(source / "CMakeLists.txt",), files=lambda: [source / ".git/HEAD"]),
        result="run",
        failure=FetchError,
        downloads=True,
        folder=source,
        repair=partial(repair_source, setup),
    )


def _check_out(setup: Setup, context: Context) -> None:
    source, commit = setup.workspace.source, setup.tree.commit
    mirror = Mirror(setup.recipe.therock.repo, setup.settings)
    mirror.fetch_commit(commit)
    # A fetch at the earlier commit may have been stopped halfway.
    repair_source(setup, context, Trouble())
    source.mkdir(exist_ok=True)
    repository = Repository(source)
    repository.run("init", "--quiet")
    begin_change(setup, context)
    ref = f"refs/rock/{commit}"
    fetch = ("git", "fetch", "--no-recurse-submodules", "--update-shallow", mirror.path)
    context.run(Run((*fetch, f"+{ref}:{ref}"), source))
    # Upstream's fetch hides the submodules that it patched; git will not move hidden ones.
    hidden = [line[2:] for line in repository.run("ls-files", "-t").splitlines() if line[0] == "S"]
    if hidden:
        repository.run("update-index", "--no-skip-worktree", "--", *hidden)
    context.run(Run(("git", "checkout", "--detach", commit), source))
    repository.ask("checkout-index", "--all", "--quiet")  # brings back only deleted files
    end_change(setup)
