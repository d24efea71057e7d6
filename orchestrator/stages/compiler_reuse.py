"""Builds the compiler once for every recipe and commit that would get the same one."""

import platform
from hashlib import sha256
from pathlib import Path

from orchestrator.sources.checkouts import changed_names
from orchestrator.stages.marks import Mark
from orchestrator.stages.model import Context
from orchestrator.stages.setup import Setup
from orchestrator.system.digests import digest_of, sha256_of
from orchestrator.system.files import read_json, write_atomically, write_json
from orchestrator.system.folder_cache import CacheEntry
from orchestrator.system.git import Repository
from orchestrator.therock.build_folder import clear_results, is_prebuilt, reconfigure, stamp
from orchestrator.therock.compiler import files_under, submodule_parts
from orchestrator.therock.projects import contains

# The GPUs and features reach the key only where the compiler's own files use them.
_KEY_VERSION = 1


def remember_toolchain(setup: Setup, compilers: dict[str, str]) -> None:
    write_json(setup.workspace.state / "toolchain.json", {"format": 1, "compilers": compilers})


def host_toolchain(setup: Setup) -> dict[str, str]:
    return dict((read_json(setup.workspace.state / "toolchain.json") or {}).get("compilers", {}))


def declared_inputs(setup: Setup) -> dict[str, object]:
    """The part of the key that is known before anything is fetched, by what it is called."""
    compiler = setup.compiler
    return {
        "its build files and TheRock's patches": files_under(setup.keyed_tree, compiler.sources),
        "TheRock's CMake files": files_under(setup.keyed_tree, compiler.machinery),
        "its options": [compiler.options, setup.keyed_defines, setup.keyed_env],
        "the tools": setup.tools.name,
    }


def _edits(checkout: Path, paths: tuple[str, ...]) -> dict[str, str | None]:
    """By a patch of the recipe's or by hand."""
    return {
        name: sha256_of(checkout / name) if (checkout / name).is_file() else None
        for name in changed_names(Repository(checkout))
        if any(not path or contains(path, name) for path in paths)
    }


def _own_edits(setup: Setup, paths: tuple[str, ...]) -> dict[str, str | None]:
    """To TheRock's own files, as they would be without the fixes that change no compiled code."""
    edits, keyed = _edits(setup.workspace.source, paths), setup.keyed_tree.patched
    for name in setup.cured_files(""):
        if edits.get(name) == sha256(setup.tree.patched[name]).hexdigest():
            del edits[name]
            edits |= {name: sha256(keyed[name]).hexdigest()} if name in keyed else {}
    return edits


def _keys(setup: Setup) -> tuple[str, str]:
    """Of how the compiler compiles, and of the files that it installs."""
    source, compiler = setup.workspace.source, setup.compiler
    fetched = [
        # A whole submodule goes by its commit, which LLVM compiles in; a part, by its content.
        [Repository(source / name).ask("rev-parse", f"HEAD:{part}" if part else "HEAD"), edits]
        for name, part in submodule_parts(setup.tree, compiler.sources)
        for edits in [_edits(source / name, (part,))]
    ]
    declared = declared_inputs(setup)
    machinery = declared.pop("TheRock's CMake files")
    host = [setup.host, platform.machine(), platform.libc_ver(), host_toolchain(setup)]
    behaviour = digest_of(
        [_KEY_VERSION, declared, fetched, _own_edits(setup, compiler.sources), host]
    )
    return behaviour, digest_of([behaviour, machinery, _own_edits(setup, compiler.machinery)])


def compiler_folders(setup: Setup) -> dict[str, Path]:
    return {each.name: setup.workspace.build / each.binary_dir for each in setup.compiler.projects}


def identity_file(setup: Setup) -> Path:
    return setup.workspace.state / "compiler-identity"


def _entry(setup: Setup, key: str) -> CacheEntry:
    return CacheEntry(setup.settings.cache_dir / "compilers", key)


def _stages(setup: Setup) -> dict[str, Path]:
    return {name: folder / "stage" for name, folder in compiler_folders(setup).items()}


def reuse_compiler(setup: Setup, context: Context) -> None:
    """Before CMake runs, which is when it looks for the markers."""
    folders, build = compiler_folders(setup).values(), setup.workspace.build
    behaviour, key = _keys(setup)
    write_atomically(identity_file(setup), behaviour)
    built_from = Mark(build, "compiler", key)
    if not built_from.holds():
        built_from.clear()
        clear_results(build)
        for folder in folders:
            reconfigure(folder)
        built_from.set()
    prebuilt = [folder for folder in folders if is_prebuilt(folder)]
    finished = all(stamp(folder, "stage").exists() for folder in folders) and not prebuilt
    if finished or len(prebuilt) == len(folders) or not setup.compiler.reusable:
        return
    entry = _entry(setup, key)
    wanted = setup.settings.reuse_compiler and entry.exists()
    for folder in folders if wanted else prebuilt:
        reconfigure(folder)
    if wanted and entry.restore(_stages(setup), context.pulse):
        clear_results(build)
        for folder in folders:
            write_atomically(folder / "stage.prebuilt", key)
        context.note(f"reusing the compiler in {entry.path}")
    elif wanted:
        context.warn("the cached compiler was damaged, so it is built again")


def keep_compiler(setup: Setup, context: Context) -> None:
    """Also after a failed build, if the compiler was finished."""
    folders = compiler_folders(setup).values()
    finished = all(stamp(each, "stage").exists() and not is_prebuilt(each) for each in folders)
    if not (finished and setup.compiler.reusable and setup.settings.reuse_compiler):
        return
    _, key = _keys(setup)
    entry = _entry(setup, key)
    # If the sources were edited since the configure, nobody knows which version was compiled.
    if Mark(setup.workspace.build, "compiler", key).holds() and not entry.exists():
        stored = entry.store(_stages(setup), context.pulse)
        context.note(f"kept the compiler in {entry.path}" if stored else "no room for the compiler")
