"""A build from start to end, in a workspace that is already held."""

import contextlib
import os
import time
from collections.abc import Mapping, Sequence

from orchestrator.doctor.checks import require_ready
from orchestrator.doctor.environment import toolchain_identity
from orchestrator.engine.decide import Decision, Seen, forecast
from orchestrator.engine.observe import pin_the_rest
from orchestrator.engine.pinning import Pins, store_lock
from orchestrator.engine.prebuilt_pin import pin_prebuilt
from orchestrator.engine.preflight import base_environment, needs_of_stages
from orchestrator.engine.progress import Listener, RunResult, StageResult
from orchestrator.engine.recall import remember
from orchestrator.engine.request import Request
from orchestrator.engine.schedule import Schedule
from orchestrator.engine.scope import Scope
from orchestrator.engine.stage_runner import StageRunner
from orchestrator.engine.survey import Survey
from orchestrator.errors import InterruptError, UsageError, error_from_os
from orchestrator.stages.ccache import hit_counts, prepare_ccache
from orchestrator.stages.compiler_reuse import compiler_folders, remember_toolchain
from orchestrator.stages.downloads import plan_downloads
from orchestrator.stages.model import Stage
from orchestrator.stages.nested_downloads import plan_nested_downloads
from orchestrator.stages.pipeline import plan_stages
from orchestrator.stages.setup import Setup
from orchestrator.stages.workspace import Workspace
from orchestrator.system.awake import stay_awake
from orchestrator.system.console import unfrozen_console
from orchestrator.system.durations import spoken
from orchestrator.system.survivors import end_survivors
from orchestrator.therock.build_folder import is_prebuilt


def pin_for(setup: Setup, pins: Pins, scope: Scope) -> Setup:
    """Checks the stage names, and pins what the stages in scope will fetch."""
    names = [stage.name for stage in scope.wanted(plan_stages(setup))]
    if "prebuilt" in names:
        setup = pin_prebuilt(setup, pins, redo="prebuilt" in scope.redo)
    return pin_the_rest(
        setup,
        pins,
        others="patch" in names or "prebuilt" in names,
        pytorch="torch-sources" in names,
    )


def end_earlier_run(workspace: Workspace) -> int:
    return sum(map(end_survivors, (workspace.state / "running").glob("*.json")))


def run_stages(
    request: Request,
    setup: Setup,
    listener: Listener,
    scope: Scope,
    *,
    yes: bool,
) -> tuple[RunResult, list[Stage]]:
    """Raises only before the first stage. A later failure is in the result."""
    warnings = list(setup.warnings)
    if count := end_earlier_run(setup.workspace):
        warnings.append(f"ended {count} processes that an earlier, killed run had left")
    stages = plan_stages(setup)
    if scope.fetch_only and not setup.recipe.sdk.prebuilt:
        stages = [plan_downloads(setup), *stages, plan_nested_downloads(setup)]
    wanted, redo = scope.wanted(stages), scope.redo
    survey = Survey(setup.workspace)
    seen = {stage.name: survey.see(stage) for stage in stages}
    decisions = forecast(stages, seen, redo)
    env: Mapping[str, str] = {}
    losing: set[str] = set()
    if to_run := [stage for stage in wanted if decisions[stage.name].runs]:
        env = _prepare_host(setup, to_run, warnings)
        # A stage's work can be discarded by the one before it: configure clears for build.
        at_stake = [] if scope.fetch_only else stages[: len(wanted) + 1]
        losing = _confirm_losses(setup, at_stake, seen, decisions, listener, yes)
    remember(request)
    store_lock(setup.workspace, setup.lock)
    run = RunResult(
        setup.recipe.name,
        setup.workspace,
        [
            StageResult(each.name, each.purpose, reason=decisions[each.name].reason)
            for each in stages
        ],
        list(setup.selection.targets),
        warnings,
        apps={app.name: str(setup.workspace.apps / app.name) for app in setup.apps},
        notice=" ".join((setup.tree.read("REHEARSAL") or "").split()),
    )
    damaged = {name for name, each in seen.items() if each.damaged}
    runner = StageRunner(setup, survey, run, listener, env, damaged, losing)
    for stage in to_run:
        runner.estimate(stage.name, seen[stage.name])
    listener.run_started(run)
    try:
        with stay_awake(), unfrozen_console():
            if failure := Schedule(runner, stages, wanted, seen, redo).run():
                run.error, run.diagnosis = failure.error, failure.diagnosis
    except KeyboardInterrupt:
        run.error = InterruptError("interrupted", "Nothing is lost.")
    except OSError as error:
        run.error = error_from_os(error)
        if run.error is None:
            raise
    finally:
        run.ended = time.time()
        if to_run:
            run.caches = _cache_use(setup, run)
        run.save()
        listener.run_ended(run)
    return run, stages


def _cache_use(setup: Setup, run: RunResult) -> dict[str, object]:
    compiled = any(stage.name == "build" and stage.attempts for stage in run.stages)
    reused = compiled and any(map(is_prebuilt, compiler_folders(setup).values()))
    return {"compiler_reused": reused, "ccache": hit_counts(setup.workspace)}


def _prepare_host(setup: Setup, to_run: Sequence[Stage], warnings: list[str]) -> dict[str, str]:
    needs = needs_of_stages(setup, to_run)
    for check in require_ready(needs, setup.settings.skip_checks):
        warnings.append(
            f"{check.id}: {check.detail}" + (f"\n  Fix: {check.fix}" if check.fix else "")
        )
    env = base_environment(setup, needs)
    if any(stage.name in ("configure", "build") for stage in to_run):
        remember_toolchain(setup, toolchain_identity(needs, env))
    prepare_ccache(setup)
    with contextlib.suppress(OSError):
        os.utime(setup.tools)  # for `rock cache --prune`
    return env


def _confirm_losses(
    setup: Setup,
    stages: Sequence[Stage],
    seen: Mapping[str, Seen],
    decisions: Mapping[str, Decision],
    listener: Listener,
    yes: bool,
) -> set[str]:
    """Returns the stages that start over. It asks now, not when the user has gone to bed."""
    losing = {
        stage.name: decisions[stage.name]
        for stage in stages
        if decisions[stage.name].runs
        and stage.loses_work
        and stage.loses_work(bool(decisions[stage.name].changes))
    }
    costly = [
        f"{name} ({spoken(seen[name].details.work)} of compiling) would start over: "
        + (", ".join(decision.changes) or decision.reason)
        for name, decision in losing.items()
        if seen[name].details.work >= setup.settings.confirm_after
    ]
    changes = {change for decision in losing.values() for change in decision.changes}
    costly += [
        f"{fix.fault.why} To do without rock's fix for that, set fixes.{fix.fault.id} to false."
        for fix in setup.fixes
        if costly and f"{fix.input_name} changed" in changes
    ]
    if costly and not yes and not listener.confirm("\n".join([*costly, "Discard that work?"])):
        raise UsageError(
            "\n".join(["nothing was changed, because finished work would be lost:", *costly]),
            "To go ahead, add --yes. To keep both builds, name another --workspace.",
            kind="needs-confirmation",
        )
    return set(losing)
