"""Gets ahead what sub-projects would download in mid-build, or refuses a build that cannot."""

import threading
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from orchestrator.doctor.machine import Machine
from orchestrator.doctor.needs import Needs
from orchestrator.doctor.network_checks import downloads
from orchestrator.doctor.survey import Survey
from orchestrator.errors import FetchError
from orchestrator.sources.checkouts import changed_names
from orchestrator.sources.mirror import Mirror
from orchestrator.sources.remote import submodule_url
from orchestrator.stages.model import Call, Context, Outputs, Run, Stage
from orchestrator.stages.setup import Setup
from orchestrator.system.files import remove, retry_while_shared
from orchestrator.system.git import Repository, with_git_settings
from orchestrator.system.threads import Pulse, in_parallel
from orchestrator.therock.build_folder import is_prebuilt, stamp
from orchestrator.therock.configuration import configure
from orchestrator.therock.downloads import built_projects
from orchestrator.therock.host_needs import Download, HostNeeds
from orchestrator.therock.nested_downloads import (
    PACKAGE_INDEX,
    NestedSubmodule,
    has_own_download,
    nested_submodules,
    own_download,
)
from orchestrator.therock.projects import Project, projects_of

_OURS = "refs/rock/nested"


def plan_nested_downloads(setup: Setup) -> Stage:
    """For `rock fetch`: a finished `fetch` stage may predate a feature that needs more."""
    return Stage(
        "nested-downloads",
        "Fetch what the projects would fetch by themselves",
        inputs={"components": setup.selection.features},
        needs=("fetch",),
        actions=(Call("fetch the projects' own repositories", partial(_cache_all, setup)),),
        outputs=Outputs(files=partial(_cached_files, setup)),
        failure=FetchError,
        downloads=True,
    )


def cache_nested_submodules(setup: Setup, context: Context) -> None:
    """Put them in the git cache. One that cannot be had is left to its project."""
    for error in _cache(setup, _submodules(setup, _projects(setup)), context).values():
        context.note(f"not cached: {error.message}")


def prepare_nested_downloads(setup: Setup, context: Context) -> dict[str, str]:
    """Check out the nested submodules, and return the variables that an offline build needs.

    Raises FetchError if an offline build would stop later for want of a server.
    """
    source, build = setup.workspace.source, setup.workspace.build
    projects = _projects(setup)
    folders = {each: build / each.binary_dir for each in projects}
    to_configure = [
        each
        for each, folder in folders.items()
        if not (stamp(folder, "configure").exists() or is_prebuilt(folder))
    ]
    wanted = [each for each in _submodules(setup, to_configure) if _is_due(source, each)]
    failed = _cache(setup, wanted, context)
    for submodule in wanted:
        if submodule not in failed:
            _check_out(setup, submodule, context)
    if not setup.settings.offline:
        return {}
    missing = [Download(_mirror(setup, each).url, each.path, through_git=True) for each in failed]
    env = {name: value for name, value in context.env.items() if name.startswith("GIT_CONFIG_")}
    for project, download in _own_downloads(setup):
        mirror = Mirror(download.url, setup.settings)
        if download.through_git and mirror.repository.ask("for-each-ref", "--count=1"):
            env = with_git_settings(env, {f"url.{mirror.path.as_uri()}.insteadOf": mirror.url})
        elif not has_own_download(source, build, project):
            missing.append(download)
    _require_servers(setup, missing, context)
    return env


def _projects(setup: Setup) -> list[Project]:
    configuration = configure(setup.tree, setup.host, setup.selection.probed_defines)
    built = {each.name for each in built_projects(configuration)}
    return [each for each in projects_of(setup.tree, configuration) if each.name in built]


def _submodules(setup: Setup, projects: Sequence[Project]) -> list[NestedSubmodule]:
    found = (each for one in projects for each in nested_submodules(setup.workspace.source, one))
    return list(dict.fromkeys(found))


def _own_downloads(setup: Setup) -> Iterator[tuple[Project, Download]]:
    for project in _projects(setup):
        if download := own_download(setup.tree, setup.workspace.source, project):
            yield project, download


def _mirror(
    setup: Setup, submodule: NestedSubmodule, stop: threading.Event | None = None
) -> Mirror:
    url = submodule.url
    if url.startswith("."):
        parent = Repository(setup.workspace.source / submodule.parent)
        url = submodule_url(parent.ask("config", "remote.origin.url") or "", url)
    return Mirror(url, setup.settings, depth="commit", cancel=stop)


def _cache(
    setup: Setup, submodules: Sequence[NestedSubmodule], context: Context
) -> dict[NestedSubmodule, FetchError]:
    """Return the errors of those that could not be fetched."""
    failed: dict[NestedSubmodule, FetchError] = {}
    stop = threading.Event()

    def get(submodule: NestedSubmodule, _: Pulse) -> None:
        mirror = _mirror(setup, submodule, stop)
        if not mirror.has(submodule.commit):
            context.note(f"fetching {mirror.url}")
        try:
            mirror.fetch_commit(submodule.commit)
        except FetchError as error:
            failed[submodule] = error

    in_parallel(get, submodules, context.pulse, stop)
    return failed


def _cache_all(setup: Setup, context: Context) -> None:
    for error in _cache(setup, _submodules(setup, _projects(setup)), context).values():
        raise error
    stop = threading.Event()
    own = [download for _, download in _own_downloads(setup)]
    mirrors = [Mirror(each.url, setup.settings, cancel=stop) for each in own if each.through_git]
    in_parallel(lambda mirror, _: mirror.fetch_history(), mirrors, context.pulse, stop)
    if left := ", ".join(each.purpose for each in own if not each.through_git):
        context.warn(f"these still need a network while they are built: {left}")


def _cached_files(setup: Setup) -> list[Path]:
    """Return a file of each cached repository, so that one that was pruned is missed."""
    mirrors = [_mirror(setup, each) for each in _submodules(setup, _projects(setup))]
    mirrors += [Mirror(each.url, setup.settings) for _, each in _own_downloads(setup)]
    return [path for mirror in mirrors if (path := mirror.path / "config").is_file()]


def _is_due(source: Path, submodule: NestedSubmodule) -> bool:
    """Return whether its folder is empty, or holds rock's unedited checkout of another commit."""
    folder = source / submodule.path
    if not any(folder.glob("*")):
        return True
    repository = Repository(folder)
    ours = repository.resolve(_OURS)
    return (
        ours not in (None, submodule.commit)
        and repository.run("rev-list", "--all", "--reflog") == ours
        and not changed_names(repository)
    )


def _check_out(setup: Setup, submodule: NestedSubmodule, context: Context) -> None:
    """Move it into place whole: projects take one file for proof of a finished checkout."""
    scratch, folder = setup.workspace.state / "nested", setup.workspace.source / submodule.path
    remove(scratch)
    (new := scratch / "new").mkdir(parents=True)
    Repository(new).run("init", "--quiet")
    fetch = ("git", "fetch", "--update-shallow", _mirror(setup, submodule).path)
    context.run(Run((*fetch, f"refs/rock/{submodule.commit}:{_OURS}"), new))
    context.run(Run(("git", "checkout", "--detach", _OURS), new))
    if folder.exists():
        retry_while_shared(partial(folder.rename, scratch / "old"))
    retry_while_shared(partial(new.rename, folder))
    remove(scratch)


def _require_servers(setup: Setup, missing: Sequence[Download], context: Context) -> None:
    """Ask the servers that the projects would ask, since `offline` binds only rock itself."""
    if not missing or "downloads" in setup.settings.skip_checks:
        return
    # The check asks pip's index too if the build is full-size.
    therock = HostNeeds(full_size=any(each.url == PACKAGE_INDEX for each in missing))
    direct = tuple(each for each in missing if each.url != PACKAGE_INDEX)
    needs = Needs(setup.host, setup.workspace.root, therock, downloads=direct)
    finding = downloads(Survey(needs, Machine(context.env)))
    if finding.status in ("warn", "fail"):
        raise FetchError(
            "this build cannot finish offline, because its projects download by themselves: "
            f"{', '.join(each.purpose for each in missing)}\n  {finding.detail}",
            "With a connection, `rock fetch` caches those that are git repositories; the rest need "
            "one while they are built. To go on anyway: --skip-check downloads",
            kind="offline",
        )
