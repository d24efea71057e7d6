"""What a build would do, without doing any of it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from orchestrator.engine.decide import Decision
from orchestrator.engine.survey import Survey
from orchestrator.stages.model import Stage
from orchestrator.stages.pipeline import plan_stages
from orchestrator.stages.setup import Setup


@dataclass(frozen=True)
class Plan:
    setup: Setup
    stages: Sequence[Stage]
    decisions: Mapping[str, Decision]


def make_plan(setup: Setup) -> Plan:
    stages = plan_stages(setup)
    if setup.standalone:
        fresh = Decision(runs=True, reason="it has not run yet")
        return Plan(setup, stages, {stage.name: fresh for stage in stages})
    return Plan(setup, stages, Survey(setup.workspace).forecast(stages))
