"""Turns the miniature's data files into commits, as upstream/history.toml describes them."""

import os
import re
import tomllib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from orchestrator.demo.bare import BareRepository, Submodule

_FIRST_COMMIT_TIME = 1_735_689_600
_DAY = 86_400
_FIRST_FAULT_DAY = 100


def read_data(folder: Path) -> dict[str, bytes]:
    """The data files by path, the same however rock was installed or checked out."""
    data = {}
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if name != "__pycache__" and name[0] != "."]
        for path in (Path(parent, name) for name in names if name[0] != "."):
            data[path.relative_to(folder).as_posix()] = path.read_bytes().replace(b"\r\n", b"\n")
    return dict(sorted(data.items()))


def build_repositories(data: Mapping[str, bytes]) -> dict[str, BareRepository]:
    repositories: dict[str, BareRepository] = {}
    ids: dict[str, str] = {}
    trees: dict[str, dict[str, bytes | Submodule]] = {}
    for day, label, commit in _commits(data):
        repository = repositories.setdefault(label.partition(":")[0], BareRepository())
        parent = commit.get("parent")
        inherited = {} if "layers" in commit else trees[parent]
        trees[label] = _files_of(commit, inherited, data, ids)
        time = _FIRST_COMMIT_TIME + day * _DAY
        ids[label] = repository.commit(trees[label], commit["message"], ids.get(parent), time)
        repository.refs.update(dict.fromkeys(commit.get("refs", ()), ids[label]))
    return repositories


def _commits(data: Mapping[str, bytes]) -> Iterator[tuple[int, str, Any]]:
    """Each file counts its own days, so that a new file changes no other file's commits."""
    faults = [path for path in data if re.fullmatch(r"faults/[^/]+\.toml", path)]
    for path in ("history.toml", *faults):
        first_day = 0 if path == "history.toml" else _FIRST_FAULT_DAY
        for day, (label, commit) in enumerate(tomllib.loads(data[path].decode()).items()):
            yield first_day + day, label, commit


def _files_of(
    commit: Mapping[str, Any],
    inherited: Mapping[str, bytes | Submodule],
    data: Mapping[str, bytes],
    ids: Mapping[str, str],
) -> dict[str, bytes | Submodule]:
    files = dict(inherited)
    for layer in commit.get("layers", ()):
        for path, content in data.items():
            if path.startswith(f"{layer}/"):
                files[path.removeprefix(layer).replace("/dot-", "/.")[1:]] = content
    for path, source in commit.get("copy", {}).items():
        files[path] = data[source]
    for path, text in commit.get("write", {}).items():
        files[path] = re.sub(r"<(\S+?)>", lambda match: ids[match[1]], text).encode()
    for path, label in commit.get("submodules", {}).items():
        files[path] = Submodule(ids[label])
    for path in commit.get("remove", ()):
        del files[path]
    for edit in commit.get("edit", ()):
        before, old = files[edit["path"]], edit["old"].encode()
        if isinstance(before, Submodule) or before.count(old) != 1:
            raise ValueError(f"history.toml: {edit['path']} must hold {old!r} exactly once")
        files[edit["path"]] = before.replace(old, edit["new"].encode())
    return files
