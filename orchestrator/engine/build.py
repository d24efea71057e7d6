"""The way into the engine for `rock build` and `rock resume`."""

from orchestrator.engine.progress import Listener, RunResult
from orchestrator.engine.recall import remember
from orchestrator.engine.request import Request
from orchestrator.engine.scope import Scope
from orchestrator.engine.seal import break_seal, seal, sealed_run, signature_of
from orchestrator.engine.workspaces import check_usable, holding
from orchestrator.system.interrupts import interrupts_as_keyboard


def build(
    request: Request,
    listener: Listener,
    scope: Scope,
    *,
    yes: bool = False,
) -> RunResult:
    """Raises what stops it before the first stage. A later failure is in the result."""
    workspace, signature = request.workspace, signature_of(request)
    check_usable(workspace)
    if workspace.state.is_dir():
        with holding(workspace):
            plain = scope == Scope() and not request.faults
            if plain and (run := sealed_run(request, signature)):
                remember(request)
                return run

    # Imported here, since a build with nothing to do needs none of it.
    from orchestrator.engine.observe import observe
    from orchestrator.engine.pinning import Pins, stored_lock
    from orchestrator.engine.run import pin_for, run_stages

    with interrupts_as_keyboard():
        # Before the workspace is made, so that a refused recipe leaves nothing behind.
        pins = Pins(request, stored_lock(request))
        setup = pin_for(observe(request, pins), pins, scope)
        with holding(workspace):
            break_seal(request)
            run, stages = run_stages(request, setup, listener, scope, yes=yes)
            if run.verified and not run.error and scope.is_whole:
                seal(request, signature, run, stages, setup.warnings)
            return run
