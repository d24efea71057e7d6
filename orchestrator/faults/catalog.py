"""Reads the known faults that ship with rock, one file each."""

import re
from functools import cache
from pathlib import Path
from typing import Any

from orchestrator.errors import Problem, RecipeError
from orchestrator.faults.model import Conditions, Cure, Fault, FileProbe
from orchestrator.patching.manifest import load_patches, patch_of
from orchestrator.patching.manifest_fields import COMMIT, FORMAT, OPERATIONS, PATH, PROSE, WORD
from orchestrator.recipe import values
from orchestrator.recipe.document import read_document, shown
from orchestrator.recipe.fields import FEATURES, RECIPE, SWITCH
from orchestrator.recipe.kinds import Field, Kind, ListOf, MapOf, Reading, Section, text_kind
from orchestrator.recipe.locations import shipped_faults


@cache
def known_faults() -> tuple[Fault, ...]:
    """Return every shipped fault, in the order in which their cures apply."""
    return tuple(map(load_fault, shipped_faults().values()))


def load_fault(path: Path) -> Fault:
    """Read one fault's file. Its stem is the fault's id."""
    problems: list[Problem] = []
    root = read_document(path, str(path), problems, escapes=True)
    found = _FAULT.read(root, "", Reading(problems))
    if problems:
        raise RecipeError(problems)
    del found["format"]
    cure = found.pop("cure", None)
    return Fault(path.stem, **found, cure=cure and _cure(path.stem, found["why"], **cure))


def _cure(name: str, why: str, **keys: Any) -> Cure:
    if operations := keys.pop("operations", None):
        keys["patch"] = patch_of(name, why, operations)
    return Cure(**keys)


def _system(text: str) -> str:
    if text not in ("linux", "windows"):
        raise values.BadValueError(f"expected linux or windows, not {shown(text)}")
    return text


def _recipe_key(text: str) -> str:
    if text not in dict(RECIPE.walk()):
        raise values.BadValueError(f"a recipe has no key {shown(text)}")
    return text


def _pattern(text: str) -> str:
    try:
        return re.compile(text).pattern
    except re.error as error:
        raise values.BadValueError(f"{shown(text)} is no regular expression: {error}") from None


def _probes(path: Kind) -> Kind:
    fields = (
        Field("file", path, "The file's path.", required=True),
        Field("contains", WORD, "Text that it holds, in any letter case and spacing."),
        Field("lacks", WORD, "Text that it does not hold."),
        Field("matches", text_kind("a pattern", _pattern), "A regular expression."),
    )
    return ListOf("a list of probes", Section(FileProbe, fields))


_WHEN = (
    Field("systems", ListOf("a list of systems", text_kind("a system", _system)), "The hosts."),
    Field("gpus", ListOf("a list of GPUs", WORD), "Targets, with * for any letters."),
    Field("features", FEATURES, "Features that are enabled."),
    Field("projects", ListOf("a list of sub-projects", WORD), "Sub-projects that are built."),
    Field("projects_without_gpus", ListOf("a list of sub-projects", WORD), "Those with no GPU."),
    Field("recipe", MapOf("a map of keys", _recipe_key, SWITCH), "Keys that are on or off."),
    Field("files", _probes(PATH), "Probes of TheRock's own files.", required=True),
    Field("pytorch_files", _probes(PATH), "Probes of PyTorch's files."),
    Field("host_files", _probes(WORD), "Probes of this machine's files."),
)
_VARIABLES = MapOf("a map of names to text", values.variable_name, WORD)
_CURE = (
    Field("recompiles", SWITCH, "Whether it changes compiled code.", required=True),
    Field("operations", OPERATIONS, "Edits, as in a patch's manifest."),
    Field("patch", text_kind("a patch", lambda name: load_patches([name])[0]), "A shipped patch."),
    Field("env", MapOf("a map of stages", values.one_line, _VARIABLES), "Variables, by stage."),
    Field("defines", MapOf("a map of names to text", values.define_name, WORD), "-D options."),
    Field("requirements", ListOf("a list of requirements", WORD), "Limits for the build tools."),
)
_FAULT = Section(
    dict,
    (
        Field("format", FORMAT, "The version of this format.", required=True),
        Field("why", PROSE, "What goes wrong.", required=True),
        Field("upstream", ListOf("a list of commits", COMMIT), "The commits that cured it."),
        Field("stops", SWITCH, "Whether the build fails or is unusable.", required=True),
        Field("when", Section(Conditions, _WHEN), "The builds that meet it.", required=True),
        Field("cure", Section(dict, _CURE), "What rock changes."),
        Field("instead", PROSE, "What to choose where it cannot be cured.", required=True),
    ),
)
