"""Groups files into libraries, and works out which containers each target needs of them."""

import glob
import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from orchestrator.wheels.devicecode import layout
from orchestrator.wheels.devicecode.blobs import FileBlob
from orchestrator.wheels.devicecode.inventory import Found
from orchestrator.wheels.devicecode.kpack import Entries, Marker, read_archive
from orchestrator.wheels.devicecode.processors import Container, Target
from orchestrator.wheels.devicecode.walk import Location, reading

# Linked with -fgpu-rdc: a wrapper for each source file, but one bundle for them all.
_ONE_BUNDLE = re.compile(r"(?:lib)?(?:rccl|rocshmem)\b")
_PLACEHOLDER = "@GFXARCH@"


@dataclass(frozen=True)
class Library:
    """`needs` holds, for each target, the containers that should have its code."""

    shown: str
    place: str
    kind: str
    needs: dict[Target, list[Container]]


def group_libraries(files: Sequence[Found], targets: Sequence[Target]) -> list[Library]:
    libraries = list(_kpack_libraries(files, targets))
    sets: dict[str, list[Found]] = defaultdict(list)
    for file in files:
        place, contents = file.location.place, file.contents
        if contents.marker or contents.archive:
            continue
        if layout.label_of(place):
            sets[layout.set_of(place, contents.is_host)].append(file)
        elif contents.containers:
            kind = "bundles" if contents.is_host else "kernel-file"
            needs = dict.fromkeys(targets, contents.containers)
            libraries.append(Library(file.location.shown, place, kind, needs))
    libraries += (_per_target_library(name, members, targets) for name, members in sets.items())
    return sorted(libraries, key=lambda library: (library.place, library.shown))


def _lacking(flaw: str) -> Container:
    return Container(flaws=frozenset({flaw}))


def _per_target_library(name: str, files: list[Found], targets: Sequence[Target]) -> Library:
    first = files[0].location.place
    is_tensile = layout.tensile_folder(first) is not None
    kind = "tensile" if is_tensile else "aotriton" if layout.is_aotriton(first) else "per-target"
    by_label: dict[Target, list[Found]] = defaultdict(list)
    for file in files:
        if label := layout.label_of(file.location.place):
            by_label[label].append(file)
    needs = {}
    for target in targets:
        own = [file for label in by_label if label.runs_on(target) for file in by_label[label]]
        if not own and kind == "per-target":
            # No loader of ours goes by these names, so a file may serve more than it says.
            own = [f for f in files if any(each.runs_on(target) for each in f.contents.containers)]
        containers = [container for file in own for container in file.contents.containers]
        if is_tensile and containers:
            containers += _missing_tensile_parts(own, files)
        needs[target] = containers or [_lacking("there are no kernel files for it")]
    return Library(name, name, kind, needs)


def _missing_tensile_parts(own: list[Found], everyone: list[Found]) -> Iterator[Container]:
    """Kernels are found through the target's index, and lean on its helper kernels."""
    own_places, all_places = ([f.location.place for f in files] for files in (own, everyone))
    if not any(map(layout.is_tensile_index, all_places)):
        return
    if not any(map(layout.is_tensile_index, own_places)):
        yield _lacking("its TensileLibrary index file is missing")
    has_helpers = layout.is_tensile_helpers
    if any(map(has_helpers, all_places)) and not any(map(has_helpers, own_places)):
        yield _lacking("its Kernels.so file is missing")


def _kpack_libraries(files: Sequence[Found], targets: Sequence[Target]) -> Iterator[Library]:
    archives = [file for file in files if file.contents.archive]
    neighbours: dict[Path, Entries] = {
        file.location.on_disk: file.contents.archive for file in archives if file.location.on_disk
    }
    claimed = set()
    for file in files:
        if (marker := file.contents.marker) is None:
            continue
        claimed.add(marker.kernel_name)
        reached = list(_reached_archives(file.location, marker, archives, neighbours))
        is_linked_as_one = _ONE_BUNDLE.match(posixpath.basename(file.location.place))
        indexes = set() if is_linked_as_one else set(marker.bundle_indexes)
        bundles = _merge(marker.kernel_name, reached, indexes)
        where = " or ".join(marker.search_paths)
        needs = {}
        for target in targets:
            path = where.replace(_PLACEHOLDER, target.processor)
            lack = _lacking(f"it looks in {path}, which a device wheel brings")
            needs[target] = [each if each.runs_on(target) else each | lack for each in bundles]
        yield Library(file.location.shown, file.location.place, "kpack", needs)
    # Device wheels given without their host wheel.
    tables = [file.contents.archive for file in archives]
    for name in {name for table in tables for name in table} - claimed:
        needs = dict.fromkeys(targets, _merge(name, tables, set()))
        yield Library(f"{name} (in kpack archives)", name, "kpack", needs)


def _merge(name: str, tables: Sequence[Entries], indexes: set[int]) -> list[Container]:
    bundles = dict.fromkeys(indexes, Container())
    for table in tables:
        for index, container in table.get(name, {}).items():
            bundles[index] = bundles.get(index, Container()) | container
    return list(bundles.values()) or [Container()]


def _reached_archives(
    host: Location, marker: Marker, archives: list[Found], neighbours: dict[Path, Entries]
) -> Iterator[Entries]:
    """What the runtime would find along the marker's search paths, and nothing else."""
    for search_path in marker.search_paths:
        # The earliest markers name a manifest, with the archives beside it.
        pattern = re.sub(r"[^/]*\.kpm$", "*.kpack", search_path.replace("\\", "/"))
        installed = posixpath.normpath(posixpath.join(posixpath.dirname(host.place), pattern))
        for archive in archives:
            yield _as_reached(archive.contents.archive, installed, archive.location.place)
        if host.on_disk is None or "\0" in pattern:
            continue
        folder, name = posixpath.split(pattern)
        wildcard = glob.escape(name).replace(_PLACEHOLDER, "*").replace("[*]", "*")
        for path in _matching_files(host.on_disk.parent / folder, wildcard):
            if (real := path.resolve()) not in neighbours:
                with path.open("rb") as stream, reading(path):
                    neighbours[real] = read_archive(FileBlob(stream))
            yield _as_reached(neighbours[real], name, path.name)


def _matching_files(folder: Path, wildcard: str) -> list[Path]:
    if not wildcard.endswith(".kpack") or "**" in wildcard:
        return []
    return sorted(path for path in folder.glob(wildcard) if path.is_file())


def _as_reached(table: Entries, pattern: str, place: str) -> Entries:
    """An archive named for one target is never opened for another, whatever it holds."""
    expression = re.escape(pattern).replace(r"\*", "[^/]*", 1).replace(_PLACEHOLDER, "[^/]+", 2)
    if not re.fullmatch(expression, place):
        return {}
    label = layout.label_of(place) if _PLACEHOLDER in pattern else None
    if label is None:
        return table
    return {
        name: {
            index: Container(
                frozenset(c for c in each.code if c.runs_on(label) or label.runs_on(c)), each.flaws
            )
            for index, each in bundles.items()
        }
        for name, bundles in table.items()
    }
