"""A recipe's patches outside a build."""

from collections.abc import Sequence
from pathlib import Path

from orchestrator.engine.journal import Journal
from orchestrator.engine.observe import observe, observe_with_pytorch, pin_the_rest, previewed
from orchestrator.engine.pinning import Pins, stored_lock
from orchestrator.engine.request import Request
from orchestrator.errors import UsageError
from orchestrator.patching.model import PatchReport
from orchestrator.patching.reconcile import apply_changes
from orchestrator.stages.patch import pending_changes
from orchestrator.stages.workspace import Workspace
from orchestrator.system.git import Repository


def review_patches(request: Request) -> Sequence[PatchReport]:
    pins = Pins(request, stored_lock(request))
    setup = observe(request, pins)
    source = setup.workspace.source
    fetched = Journal(setup.workspace).receipt("fetch") is not None
    if not fetched or Repository(source).resolve("HEAD") != setup.tree.commit:
        return previewed(setup.tree, setup.patches)
    setup = pin_the_rest(setup, pins, pytorch=False)
    return pending_changes(setup, setup.patches, source).reports


def apply_patches_to(request: Request, checkout: Path) -> Sequence[PatchReport]:
    checkout = checkout.absolute()
    if Workspace(checkout.parent).state.is_dir():
        raise UsageError(f"{checkout} is in a workspace of rock's", "`rock build` patches that.")
    if not (checkout / ".git").is_dir():
        raise UsageError(f"{checkout} is not a git checkout", "Name the top folder of TheRock.")
    setup = pin_the_rest(*observe_with_pytorch(request), pytorch=False)
    return apply_changes(pending_changes(setup, setup.patches, checkout))
