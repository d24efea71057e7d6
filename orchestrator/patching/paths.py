"""Keeps every path of a patch inside the source tree, on both systems."""

import os
import re
from pathlib import Path

from orchestrator.patching.model import ConflictError
from orchestrator.recipe.document import shown
from orchestrator.recipe.values import BadValueError

# Windows drops trailing dots and spaces, and knows .git by a short name too.
_GIT_FOLDER = re.compile(r"(?i)(\.git|git~[0-9]+)[. ]*")
_NOT_ON_WINDOWS = re.compile(r'(?i)[\x00-\x1f<>:"|?*]|[. ]$|^(con|prn|aux|nul|com\d|lpt\d)(\.|$)')


def tree_path(text: str) -> str:
    """The path with forward slashes; BadValueError unless it names a place inside the tree."""
    portable = text.replace("\\", "/")
    parts = [part for part in portable.split("/") if part not in ("", ".")]
    if re.match(r"/|[A-Za-z]:", portable) or ".." in parts:
        raise BadValueError(
            f"{shown(text)} leads outside the source tree",
            "Give a path from the root of TheRock or of a submodule, with no `..`.",
        )
    if any(_GIT_FOLDER.fullmatch(part) for part in parts):
        raise BadValueError(f"{shown(text)} is among git's own files", "Patch only source files.")
    if not parts or any(_NOT_ON_WINDOWS.search(part) or len(part) > 200 for part in parts):
        raise BadValueError(f"{shown(text)} is not a file name that works on every system")
    return "/".join(parts)


def parents_of(path: str) -> list[str]:
    """`a` and `a/b` for `a/b/c`."""
    return [path[: slash.start()] for slash in re.finditer("/", path)]


def on_disk(root: Path, path: str) -> Path:
    """Where to write `path`, once it is sure that no link or junction leads elsewhere."""
    direct = root.resolve() / path
    if os.path.normcase(os.path.realpath(direct)) != os.path.normcase(direct):
        raise through_link(path)
    if direct.is_symlink():  # realpath gives up on a link that points at itself.
        raise through_link(path)
    return direct


def through_link(path: str) -> ConflictError:
    return ConflictError(
        f"{path} is, or lies behind, a symbolic link, and rock writes through none",
        "Name the file by its real place in the tree.",
    )
