"""What a check finds."""

from dataclasses import dataclass
from typing import Literal

Status = Literal["ok", "warn", "fail", "skip"]
# This check needs the built SDK, so the torch-env stage runs it.
SDK_TRIAL = "sdk-trial"


@dataclass(frozen=True)
class Change:
    """A command that changes the machine for every user, so it needs an administrator."""

    purpose: str
    argv: tuple[str, ...]


@dataclass(frozen=True)
class Fix:
    text: str = ""
    changes: tuple[Change, ...] = ()


@dataclass(frozen=True)
class Finding:
    status: Status
    detail: str
    fix: Fix = Fix()


@dataclass(frozen=True)
class Check:
    id: str
    status: Status
    detail: str
    fix: str = ""
    changes: tuple[Change, ...] = ()

    def to_json(self) -> dict[str, str]:
        return {"id": self.id, "status": self.status, "detail": self.detail, "fix": self.fix}


def ok(detail: str) -> Finding:
    return Finding("ok", detail)


def warn(detail: str, fix: Fix | str) -> Finding:
    return Finding("warn", detail, Fix(fix) if isinstance(fix, str) else fix)


def fail(detail: str, fix: Fix | str) -> Finding:
    return Finding("fail", detail, Fix(fix) if isinstance(fix, str) else fix)


NOT_NEEDED = Finding("skip", "not needed for this build")
