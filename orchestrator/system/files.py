"""File operations that survive a power cut, read-only files and Windows' sharing violations."""

import hashlib
import json
import os
import shutil
import stat
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any, TypeVar

T = TypeVar("T")

# Virus scanners and indexers hold a fresh file for a moment.
_SHARING_WAITS = (0.05, 0.1, 0.25, 0.5, 1.0, 2.0) if sys.platform == "win32" else ()


def retry_while_shared(operation: Callable[[], T]) -> T:
    for wait in _SHARING_WAITS:
        try:
            return operation()
        except PermissionError:
            time.sleep(wait)
    return operation()


def write_atomically(path: Path, content: bytes | str, mode: int | None = None) -> None:
    """A reader, even after a power cut, sees all of the old content or all of the new."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.urandom(4).hex()}.tmp")
    try:
        with draft.open("wb") as stream:
            stream.write(content.encode() if isinstance(content, str) else content)
            stream.flush()
            os.fsync(stream.fileno())
        if mode is not None:
            draft.chmod(mode)
        retry_while_shared(lambda: draft.replace(path))
    finally:
        draft.unlink(missing_ok=True)


def write_json(path: Path, value: object) -> None:
    write_atomically(path, json.dumps(value, indent=1) + "\n")


def read_json(path: Path) -> dict[str, Any] | None:
    """The object in a file of rock's own, or None if it is missing or damaged."""
    try:
        value = json.loads(retry_while_shared(path.read_bytes))
    except (OSError, ValueError):
        return None
    return value if isinstance(value, dict) else None


def sha256_of(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def digest_of(value: object) -> str:
    """A stable hash of anything that JSON can hold."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()


def remove(path: Path) -> None:
    """Removes a file, link or folder, read-only or not. A link is never followed."""
    if not os.path.lexists(path):
        return
    is_folder = path.is_dir() and not path.is_symlink()

    def attempt() -> None:
        try:
            shutil.rmtree(path) if is_folder else path.unlink()
        except PermissionError:
            _make_writable(path)
            shutil.rmtree(path) if is_folder else path.unlink()

    retry_while_shared(attempt)


def _make_writable(path: Path) -> None:
    if path.is_symlink():
        return
    if path.is_dir():
        path.chmod(stat.S_IRWXU)
        for child in path.iterdir():
            _make_writable(child)
    elif sys.platform == "win32":
        path.chmod(stat.S_IREAD | stat.S_IWRITE)


def link_or_copy(source: Path, destination: Path) -> None:
    """For files that nothing rewrites in place: a hard link shares their content."""
    destination.parent.mkdir(parents=True, exist_ok=True)
    remove(destination)
    try:
        os.link(source, destination)
    except OSError:
        shutil.copy2(source, destination)


def files_under(folder: Path) -> Iterator[tuple[str, os.stat_result]]:
    """Relative paths, in a fixed order. Links are not followed, and Python's caches are skipped."""
    waiting = [""]
    while waiting:
        prefix = waiting.pop()
        try:
            entries = sorted(os.scandir(folder / prefix), key=lambda entry: entry.name)
        except (FileNotFoundError, NotADirectoryError):
            continue
        for entry in entries:
            if not entry.is_dir(follow_symlinks=False):
                yield prefix + entry.name, entry.stat(follow_symlinks=False)
            elif entry.name != "__pycache__":
                waiting.append(f"{prefix}{entry.name}/")


def content_digest(folders: Iterable[Path]) -> str:
    """A hash of the folders' names and of all that is in them, but not of times."""
    contents = {}
    for folder in folders:
        for name, status in files_under(folder):
            path, is_link = folder / name, stat.S_ISLNK(status.st_mode)
            contents[f"{folder.name}/{name}"] = str(path.readlink()) if is_link else sha256_of(path)
    return digest_of(contents)


def tree_signature(folder: Path) -> str:
    """Changes when a file under the folder comes, goes or is written. Reads no content."""
    return digest_of([(name, each.st_size, each.st_mtime_ns) for name, each in files_under(folder)])


def file_signature(path: Path) -> str:
    """Changes when the file comes, goes or is written. Reads no content."""
    try:
        status = path.stat()
    except OSError:
        return ""
    return f"{status.st_size}-{status.st_mtime_ns}-{status.st_ctime_ns}"
