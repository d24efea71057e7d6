"""Reads the state of a workspace's stages, for building, planning and `rock status` alike."""

from collections.abc import Collection, Sequence

from orchestrator.engine.decide import Decision, Seen, forecast
from orchestrator.engine.fingerprints import Fingerprints
from orchestrator.engine.journal import Journal
from orchestrator.stages.model import Stage
from orchestrator.stages.workspace import Workspace


class Survey:
    def __init__(self, workspace: Workspace) -> None:
        self.journal = Journal(workspace)
        self.fingerprints = Fingerprints(workspace)

    def see(self, stage: Stage) -> Seen:
        receipt = self.journal.receipt(stage.name)
        return Seen(
            receipt,
            self.journal.details(stage.name),
            self.journal.is_unfinished(stage.name),
            self.fingerprints.of(stage.outputs) if receipt else {},
        )

    def forecast(self, stages: Sequence[Stage], redo: Collection[str] = ()) -> dict[str, Decision]:
        return forecast(stages, {stage.name: self.see(stage) for stage in stages}, redo)
