"""Says what a mutable folder currently holds.

The key is in the name of an empty file, which can be neither half-written nor damaged, and which
goes when its folder does.
"""

from dataclasses import dataclass
from pathlib import Path

from orchestrator.system.digests import digest_of
from orchestrator.system.files import remove, write_atomically


@dataclass(frozen=True)
class Mark:
    folder: Path
    kind: str
    value: object = None

    @property
    def path(self) -> Path:
        return self.folder / f".rock-{self.kind}-{digest_of(self.value)[:16]}"

    def holds(self) -> bool:
        return self.path.exists()

    def clear(self) -> None:
        """Call before changing the folder, so that a stop halfway leaves no claim on it."""
        for path in self.folder.glob(f".rock-{self.kind}-*"):
            remove(path)

    def set(self) -> None:
        if not self.holds():
            self.clear()
            write_atomically(self.path, b"")
