"""A recipe after merging and validation."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from orchestrator.errors import Position

SCHEMA_VERSION = 1
THEROCK_URL = "https://github.com/ROCm/TheRock.git"
ROCM_PYTORCH_URL = "https://github.com/ROCm/pytorch.git"


@dataclass(frozen=True)
class TheRock:
    commit: str
    repo: str = THEROCK_URL


@dataclass(frozen=True)
class Gpus:
    families: tuple[str, ...]
    bundle: str | None = None


@dataclass(frozen=True)
class Components:
    all: bool = True
    enable: tuple[str, ...] = ()
    disable: tuple[str, ...] = ()
    tests: bool = False


@dataclass(frozen=True)
class CMake:
    defines: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Sdk:
    wheels: bool = True
    version: str | None = None
    name_suffix: str | None = None
    archives: bool = False
    prebuilt: str | None = None
    prebuilt_version: str | None = None


@dataclass(frozen=True)
class PyTorch:
    repo: str = ROCM_PYTORCH_URL
    ref: str = "release/2.9"
    audio: bool = True
    vision: bool = True
    flash_attention: bool | Literal["auto"] = False
    triton: bool = True
    version_suffix: str | None = None
    audio_repo: str | None = None
    audio_ref: str | None = None
    vision_repo: str | None = None
    vision_ref: str | None = None
    triton_repo: str | None = None


@dataclass(frozen=True)
class Verify:
    accept_gaps: tuple[str, ...] = ()


@dataclass(frozen=True)
class Recipe:
    name: str
    therock: TheRock
    gpus: Gpus
    components: Components = Components()
    cmake: CMake = field(default_factory=CMake)
    env: Mapping[str, str] = field(default_factory=dict)
    patches: tuple[str, ...] = ()
    python: str | None = None
    sdk: Sdk = Sdk()
    pytorch: PyTorch | None = None
    apps: tuple[str, ...] = ()
    path: Path = field(default=Path("recipe.yaml"), compare=False)
    positions: Mapping[str, Position] = field(default_factory=dict, compare=False)
    fixes: Mapping[str, bool] = field(default_factory=dict)
    verify: Verify = Verify()

    def position(self, key: str) -> Position:
        """Where a value was written: `gpus.bundle`, or `gpus.families.0` for a list's item.

        A value that was left to its default gets the place of its nearest written parent.
        """
        while key and key not in self.positions:
            key = key.rpartition(".")[0]
        return self.positions.get(key, Position(str(self.path)))
