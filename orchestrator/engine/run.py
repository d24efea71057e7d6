"""A build from start to end, in a workspace that is already held."""

import time
from collections.abc import Mapping, Sequence
from difflib import get_close_matches

from orchestrator.doctor.checks import require_ready
from orchestrator.doctor.environment import toolchain_identity
from orchestrator.engine.decide import Decision, Seen, forecast
from orchestrator.engine.observe import pin_the_rest
from orchestrator.engine.pinning import Pins, store_lock
from orchestrator.engine.preflight import base_environment, needs_of_stages
from orchestrator.engine.progress import Listener, RunResult, StageResult
from orchestrator.engine.request import Request
from orchestrator.engine.schedule import Schedule
from orchestrator.engine.stage_runner import StageRunner
from orchestrator.engine.survey import Survey
from orchestrator.engine.workspaces import remember
from orchestrator.errors import InterruptError, UsageError, error_from_os
from orchestrator.stages.manifest import remember_toolchain
from orchestrator.stages.model import Stage
from orchestrator.stages.pipeline import plan_stages
from orchestrator.stages.setup import Setup
from orchestrator.stages.workspace import Workspace
from orchestrator.system.awake import stay_awake
from orchestrator.system.console import unfrozen_console
from orchestrator.system.durations import spoken
from orchestrator.system.survivors import end_survivors


def stage_named(name: str, stages: Sequence[Stage], option: str) -> Stage:
    names = [stage.name for stage in stages]
    if name in names:
        return stages[names.index(name)]
    guess = "".join(f"Did you mean {each}? " for each in get_close_matches(name, names, n=1))
    raise UsageError(
        f'{option}: this recipe has no stage "{name}"', f"{guess}Its stages: {', '.join(names)}."
    )


def stages_until(stages: Sequence[Stage], until: str | None) -> Sequence[Stage]:
    return stages[: stages.index(stage_named(until, stages, "--until")) + 1] if until else stages


def pin_for(setup: Setup, pins: Pins, until: str | None, redo: Sequence[str]) -> Setup:
    """Checks the stage names, and pins what the stages up to `until` will fetch."""
    stages = plan_stages(setup)
    names = [stage.name for stage in stages_until(stages, until)]
    for name in redo:
        if stage_named(name, stages, "--redo").name not in names:
            raise UsageError(f"--redo {name} comes after --until {until}", "Leave one of them out.")
    return pin_the_rest(setup, pins, overlays="patch" in names, pytorch="torch-sources" in names)


def end_earlier_run(workspace: Workspace) -> int:
    return sum(map(end_survivors, (workspace.state / "running").glob("*.json")))


def run_stages(
    request: Request,
    setup: Setup,
    listener: Listener,
    *,
    until: str | None,
    redo: Sequence[str],
    yes: bool,
) -> tuple[RunResult, list[Stage]]:
    """Raises only before the first stage. A later failure is in the result."""
    warnings = list(setup.warnings)
    if count := end_earlier_run(setup.workspace):
        warnings.append(f"ended {count} processes that an earlier, killed run had left")
    stages = plan_stages(setup)
    wanted = stages_until(stages, until)
    survey = Survey(setup.workspace)
    seen = {stage.name: survey.see(stage) for stage in stages}
    decisions = forecast(stages, seen, redo)
    env: Mapping[str, str] = {}
    losing: set[str] = set()
    if to_run := [stage for stage in wanted if decisions[stage.name].runs]:
        env = _prepare_host(setup, to_run, warnings)
        # A stage's work can be discarded by the one before it: configure clears for build.
        losing = _confirm_losses(setup, stages[: len(wanted) + 1], seen, decisions, listener, yes)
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
        run.save()
        listener.run_ended(run)
    return run, stages


def _prepare_host(setup: Setup, to_run: Sequence[Stage], warnings: list[str]) -> dict[str, str]:
    needs = needs_of_stages(setup, to_run)
    for check in require_ready(needs, setup.settings.skip_checks):
        warnings.append(f"{check.id}: {check.detail}" + (f"\n{check.fix}" if check.fix else ""))
    env = base_environment(setup, needs)
    if any(stage.name == "build" for stage in to_run):
        remember_toolchain(setup, toolchain_identity(needs, env))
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
    if costly and not yes and not listener.confirm("\n".join([*costly, "Discard that work?"])):
        raise UsageError(
            "\n".join(["nothing was changed, because finished work would be lost:", *costly]),
            "To go ahead, add --yes. To keep both builds, name another --workspace.",
            kind="needs-confirmation",
        )
    return set(losing)
