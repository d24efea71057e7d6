"""Lets git change TheRock's checkout so that a stop at any moment can be repaired."""

from pathlib import Path

from orchestrator.sources.checkouts import changed_files
from orchestrator.sources.repair import remove_stale_locks, repair_checkout
from orchestrator.stages.model import Context, Trouble
from orchestrator.stages.patch import reconcile
from orchestrator.stages.setup import Setup
from orchestrator.system.files import read_json, remove, write_json
from orchestrator.system.git import Repository


def _record(setup: Setup) -> Path:
    """Exists while git changes the tree, and names the files that were the user's before."""
    return setup.workspace.source / ".git" / "rock-changing.json"


def _write_record(setup: Setup, users_files: set[Path]) -> None:
    names = sorted(path.relative_to(setup.workspace.source).as_posix() for path in users_files)
    write_json(_record(setup), {"format": 1, "users_files": names})


def begin_change(setup: Setup, context: Context) -> None:
    source = setup.workspace.source
    if (source / ".git").is_dir() and not _record(setup).exists():
        reconcile(setup, context, ())
        remove_stale_locks(source / ".git")
        _write_record(setup, set(changed_files(source)))


def end_change(setup: Setup) -> None:
    remove(_record(setup))


def repair_source(setup: Setup, context: Context, trouble: Trouble) -> None:
    source = setup.workspace.source
    if not source.exists():
        return
    rescue = setup.workspace.set_aside("src")
    if _record(setup).exists():
        keep = {source / name for name in (read_json(_record(setup)) or {}).get("users_files", ())}
        if ended := trouble.failed_at:
            keep |= {path for path in changed_files(source) if path.stat().st_mtime > ended}
            _write_record(setup, keep)
        usable = repair_checkout(source, keep=keep, rescue=rescue)
    else:
        usable = Repository(source).resolve("HEAD") is not None
    if not usable:
        if any(path.name != ".git" for path in source.iterdir()):
            rescue = setup.workspace.set_aside("src")
            rescue.parent.mkdir(exist_ok=True)
            source.rename(rescue)
        remove(source)
    if rescue.exists():
        context.warn(
            f"repaired the half-changed sources; the files that it replaced are in {rescue}"
        )
