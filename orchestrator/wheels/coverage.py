"""Proves, with no GPU, that wheels and libraries hold device code for the targets asked for."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from types import MappingProxyType
from typing import Any

from orchestrator.errors import UsageError
from orchestrator.wheels.devicecode.excuses import excuse_for
from orchestrator.wheels.devicecode.inventory import Inventory, take_inventory
from orchestrator.wheels.devicecode.libraries import Library, group_libraries
from orchestrator.wheels.devicecode.processors import Container, Target, parse_target

_MOST_LISTED = 3


@dataclass(frozen=True)
class Count:
    present: int
    total: int

    def __str__(self) -> str:
        return f"{self.present} of {self.total}"


@dataclass(frozen=True)
class LibraryCoverage:
    """`excused` names the targets that it falls short on by design."""

    name: str
    kind: str
    targets: dict[str, Count]
    excused: list[str]


@dataclass(frozen=True)
class Coverage:
    """The totals in `targets` leave out the containers that a target is excused from."""

    targets: dict[str, Count] = field(default_factory=dict)
    libraries: list[LibraryCoverage] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    gaps: list[str] = field(default_factory=list)

    @property
    def ok(self) -> bool:
        return not self.gaps

    def to_json(self) -> dict[str, Any]:
        return {"ok": self.ok, **asdict(self)}


def measure_coverage(
    paths: Sequence[Path],
    targets: Sequence[str],
    exclusions: Mapping[str, Collection[str]] = MappingProxyType({}),
) -> Coverage:
    """`exclusions` maps a target to the TheRock projects that are not built for it.

    A gap is part of the result. A damaged file raises VerifyError.
    """
    gpus = list(dict.fromkeys(map(parse_target, targets)))
    if not gpus:
        raise UsageError("no GPU target to look for", 'Name some: --targets "gfx1030;gfx1103".')
    inventory = take_inventory(paths, gpus)
    coverage = Coverage(targets={str(gpu): Count(0, 0) for gpu in gpus})
    for library in group_libraries(inventory.files, gpus):
        _add_library(coverage, library, exclusions)
    coverage.warnings.extend(_not_counted(inventory))
    if not coverage.libraries:
        coverage.gaps.append(f"There is no AMD GPU code at all in {_some(map(str, paths))}.")
        return coverage
    for name, count in coverage.targets.items():
        if count.total == 0:
            coverage.gaps.append(f"Nothing here has code for {name}.")
    return coverage


def covered_targets(paths: Sequence[Path], targets: Sequence[str]) -> list[str]:
    """For others' packages. Which gaps they mean to have is unknown, so any code counts."""
    counts = measure_coverage(paths, targets).targets
    return [target for target in targets if counts[target].present]


def _add_library(
    coverage: Coverage, library: Library, exclusions: Mapping[str, Collection[str]]
) -> None:
    row = LibraryCoverage(library.shown, library.kind, {}, [])
    coverage.libraries.append(row)
    for gpu, containers in library.needs.items():
        name = str(gpu)
        lacking = [container for container in containers if not container.runs_on(gpu)]
        count = row.targets[name] = Count(len(containers) - len(lacking), len(containers))
        required = count.total
        if lacking:
            shortfall = f"{library.shown} has {name} code in {count} containers"
            projects = {*exclusions.get(name, ()), *exclusions.get(gpu.processor, ())}
            if excuse := excuse_for(library, gpu, lacking, projects):
                row.excused.append(name)
                required = count.present
                coverage.warnings.append(f"{shortfall}: {excuse}.")
            else:
                coverage.gaps.append(f"{shortfall}{_instead(lacking)}.")
        if any(_only_with_xnack(container, gpu) for container in containers):
            coverage.warnings.append(f"{library.shown} has {name} code that needs HSA_XNACK=1.")
        so_far = coverage.targets[name]
        coverage.targets[name] = Count(so_far.present + count.present, so_far.total + required)


def _only_with_xnack(container: Container, gpu: Target) -> bool:
    usable = [code for code in container.code if code.runs_on(gpu)]
    return not gpu.features and bool(usable) and all("xnack+" in code.features for code in usable)


def _instead(lacking: Sequence[Container]) -> str:
    others = sorted({str(code) for container in lacking for code in container.code})
    flaws = sorted({flaw for container in lacking for flaw in container.flaws})
    notes = [f"found only {', '.join(others)}"] if others else []
    notes += flaws[:_MOST_LISTED]
    return f" ({'; '.join(notes)})" if notes else ""


def _not_counted(inventory: Inventory) -> list[str]:
    kinds = {
        "test and sample code": inventory.test_data,
        "neither a library nor a kernel file": inventory.unreadable,
    }
    return [f"Not counted, as {kind}: {_some(names)}." for kind, names in kinds.items() if names]


def _some(names: Iterable[str]) -> str:
    listed = list(names)
    more = len(listed) - _MOST_LISTED
    return ", ".join(listed[:_MOST_LISTED]) + (f" and {more} more" if more > 0 else "")
