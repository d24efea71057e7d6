"""Whether a stage runs, and why. Pure: the engine brings what it has seen."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

from orchestrator.engine.fingerprints import ABSENT
from orchestrator.engine.journal import Details, Receipt
from orchestrator.stages.model import Stage
from orchestrator.system.digests import digest_of

# Raising it reruns every stage of every workspace.
KEY_VERSION = 1
UP_TO_DATE = "up to date"
_AFTER = "after "
_CURES = "the fixes for known faults"


@dataclass(frozen=True)
class Seen:
    """A stage's traces in the workspace. `outputs` are as they are now."""

    receipt: Receipt | None
    details: Details
    unfinished: bool
    outputs: Mapping[str, str]

    @property
    def damaged(self) -> bool:
        return self.receipt is not None and self.receipt.outputs != short_digest(self.outputs)


@dataclass(frozen=True)
class Decision:
    """`changes` are the differences from the last attempt that can alter the stage's product."""

    runs: bool
    reason: str
    changes: tuple[str, ...] = ()


def short_digest(value: object) -> str:
    return digest_of(value)[:16]


def input_digests(stage: Stage, receipts: Mapping[str, Receipt]) -> dict[str, str]:
    """Digests, not values, are what is stored: a value may be a secret."""
    digests = {label: short_digest(value) for label, value in stage.inputs.items()}
    if stage.cures:
        digests[_CURES] = short_digest(stage.cures)
    for name in (name for name in stage.needs if name in receipts):
        receipt = receipts[name]
        digests[_AFTER + name] = receipt.result + (receipt.outputs if stage.checks_packages else "")
    return digests


def key_of(stage: Stage, receipts: Mapping[str, Receipt]) -> str:
    return short_digest([KEY_VERSION, stage.name, input_digests(stage, receipts)])


def product_key(stage: Stage, receipts: Mapping[str, Receipt]) -> str:
    """Return the key of what the stage compiles, which leaves out its cures."""
    return key_of(replace(stage, cures={}), receipts)


def decide(
    stage: Stage,
    seen: Seen,
    receipts: Mapping[str, Receipt],
    stages: Sequence[Stage],
    redo: Collection[str] = (),
) -> Decision:
    """`receipts` are those of the earlier stages that are up to date."""
    awaited = [name for name in stage.needs if name not in receipts]
    before, now = seen.details.inputs, input_digests(stage, receipts)
    labels = [label for label in {**now, **before} if label.removeprefix(_AFTER) not in awaited]
    differing = [label for label in labels if before and before.get(label) != now.get(label)]
    mere_reruns = {_AFTER + each.name for each in stages if each.result == "run"} | {_CURES}
    changes = tuple(_changed(label) for label in differing if label not in mere_reruns)
    holds = seen.receipt and not awaited and seen.receipt.key == key_of(stage, receipts)
    if stage.name in redo:
        reason = "asked for with --redo"
    elif holds and not seen.damaged:
        return Decision(runs=False, reason=UP_TO_DATE)
    elif own := [change for change in changes if not change.startswith("the result")]:
        reason = ", ".join(own)
    elif seen.receipt is None and not seen.unfinished:
        reason = "it was cleaned" if before else "it has not run yet"
    elif _CURES in differing and not changes:
        reason = _changed(_CURES)
    elif differing:
        reason = changes[0] if changes else f"{differing[0].removeprefix(_AFTER)} ran again"
    elif seen.receipt is None:
        reason = "its last run did not finish"
    elif seen.damaged:
        reason = _damage(seen)
    elif awaited:
        reason = f"{awaited[0]} runs first"
    else:
        reason = "its inputs changed"
    return Decision(runs=True, reason=reason, changes=changes)


def _changed(label: str) -> str:
    if label.startswith(_AFTER):
        return f"the result of {label.removeprefix(_AFTER)} changed"
    return f"{label} changed"


def _damage(seen: Seen) -> str:
    for name, state in seen.details.outputs.items():
        if (now := seen.outputs.get(name, ABSENT)) != state:
            return f"{name} is missing" if now == ABSENT else f"{name} was changed or damaged"
    if seen.details.outputs and (new := seen.outputs.keys() - seen.details.outputs.keys()):
        return f"{min(new)} is not from this build"
    return "an output is missing or damaged"


def forecast(
    stages: Sequence[Stage], seen: Mapping[str, Seen], redo: Collection[str] = ()
) -> dict[str, Decision]:
    """Before anything runs. A stage inherits the changes of those that it needs."""
    decisions: dict[str, Decision] = {}
    receipts: dict[str, Receipt] = {}
    for stage in stages:
        decision = decide(stage, seen[stage.name], receipts, stages, redo)
        inherited = [change for name in stage.needs for change in decisions[name].changes]
        changes = tuple(dict.fromkeys([*inherited, *decision.changes]))
        decisions[stage.name] = Decision(decision.runs, decision.reason, changes)
        if not decision.runs and (receipt := seen[stage.name].receipt):
            receipts[stage.name] = receipt
    return decisions
