"""A known fault of upstream, where it strikes, and its cure."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from orchestrator.patching.model import Patch
from orchestrator.patching.operations import squeezed


@dataclass(frozen=True)
class FileProbe:
    """A test of one file's text. A file that is absent counts as empty."""

    file: str
    contains: str | None = None
    lacks: str | None = None
    matches: str | None = None

    def holds(self, text: str) -> bool:
        """Return whether the text passes each test that is given."""
        return (
            (self.contains is None or squeezed(self.contains) in squeezed(text))
            and (self.lacks is None or squeezed(self.lacks) not in squeezed(text))
            and (self.matches is None or re.search(self.matches, text, re.MULTILINE) is not None)
        )


@dataclass(frozen=True)
class Conditions:
    """The builds that meet a fault. All that is given must hold; a list of names needs one."""

    systems: tuple[str, ...] = ()
    gpus: tuple[str, ...] = ()
    features: tuple[str, ...] = ()
    projects: tuple[str, ...] = ()
    recipe: Mapping[str, bool] = field(default_factory=dict)
    files: tuple[FileProbe, ...] = ()
    pytorch_files: tuple[FileProbe, ...] = ()
    host_files: tuple[FileProbe, ...] = ()
    projects_without_gpus: tuple[str, ...] = ()


@dataclass(frozen=True)
class Cure:
    """What rock changes in a build. `env` holds variables by the name of their stage."""

    recompiles: bool
    """Whether it changes compiled code, so that work done without it cannot be kept."""
    patch: Patch | None = None
    env: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    defines: Mapping[str, str] = field(default_factory=dict)
    requirements: tuple[str, ...] = ()


@dataclass(frozen=True)
class Fault:
    """`instead` is what to choose where there is no cure, or the cure does not fit."""

    id: str
    why: str
    when: Conditions
    stops: bool
    instead: str
    upstream: tuple[str, ...] = ()
    cure: Cure | None = None


@dataclass(frozen=True)
class Fix:
    """A fault that this build would meet, with the cure that it gets."""

    fault: Fault
    cure: Cure

    @property
    def input_name(self) -> str:
        """Its name among a stage's inputs."""
        return f"the fix {self.fault.id}"

    def edits(self, path: str) -> bool:
        """Return whether one of its operations names this file of TheRock."""
        operations = self.cure.patch.operations if self.cure.patch else ()
        return any(getattr(each, "file", None) == path for each in operations)

    def to_json(self) -> dict[str, object]:
        """Return what a plan and a manifest say of it."""
        return {"id": self.fault.id, "why": self.fault.why, "upstream": list(self.fault.upstream)}


def defines_of(fixes: Iterable[Fix]) -> dict[str, str]:
    """Return the -D options that these fixes ask for."""
    return {name: value for fix in fixes for name, value in fix.cure.defines.items()}
