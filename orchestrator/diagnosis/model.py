"""What a log says about a failure."""

from dataclasses import dataclass
from enum import Enum
from typing import Any

UNKNOWN_FIX = (
    "Start from the first error. `rock doctor` checks this machine, and others may have "
    "reported it at https://github.com/ROCm/TheRock/issues"
)


class Retry(Enum):
    NEVER = "never"
    BACKOFF = "backoff"
    FEWER_JOBS = "fewer-jobs"


@dataclass(frozen=True)
class Finding:
    """`line` counts from 1, from the top of the file; `text` is that line."""

    kind: str
    cause: str
    fix: str
    line: int
    text: str
    retry: Retry

    def to_json(self) -> dict[str, Any]:
        return {**vars(self), "retry": self.retry.value}


@dataclass(frozen=True)
class Excerpt:
    """`lines[index]` is the error itself, and `line` is its number in the file."""

    line: int
    lines: tuple[str, ...]
    index: int = 0

    @property
    def text(self) -> str:
        return self.lines[self.index]

    @property
    def summary(self) -> str:
        """CMake's message is on the line below its heading."""
        end = self.index + 1 + self.text.endswith(":")
        return " ".join(line.strip() for line in self.lines[self.index : end])

    def to_json(self) -> dict[str, Any]:
        return {"line": self.line, "text": self.text, "lines": list(self.lines)}


@dataclass(frozen=True)
class Diagnosis:
    """`ending` holds the log's last lines, for a failure that left no error in it."""

    findings: tuple[Finding, ...] = ()
    first_error: Excerpt | None = None
    project: str | None = None
    retry: Retry = Retry.NEVER
    ending: tuple[str, ...] = ()

    def to_json(self) -> dict[str, Any]:
        return {
            "findings": [finding.to_json() for finding in self.findings],
            "first_error": self.first_error.to_json() if self.first_error else None,
            "project": self.project,
            "retry": self.retry.value,
        }
