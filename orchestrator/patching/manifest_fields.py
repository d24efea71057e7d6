"""Every key of a patch's manifest."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from orchestrator.patching import operations
from orchestrator.patching.model import Need
from orchestrator.patching.paths import tree_path
from orchestrator.recipe import values
from orchestrator.recipe.document import Node, shown
from orchestrator.recipe.fields import REF, REPOSITORY, SWITCH
from orchestrator.recipe.kinds import Field, Kind, ListOf, Reading, Scalar, Section, text_kind
from orchestrator.recipe.locations import local_path, upstream_change

MANIFEST_FORMAT = 1


def _filled(text: str) -> str:
    if not text:
        raise values.BadValueError("it cannot be empty")
    return text


def _diff_file(text: str, folder: Path) -> Path:
    path = local_path(text, folder)
    if not path.is_file():
        raise values.BadValueError(f"there is no file {shown(str(path))}")
    return path


def _change(text: str) -> str:
    if upstream_change(text) is None:
        raise values.BadValueError(f"{shown(text)} is not a commit, or a pull request's URL")
    return text


def _needed(name: str, kind: Kind, doc: str) -> Field:
    return Field(name, kind, doc, required=True)


FORMAT = text_kind("a whole number", values.schema_version)
PATH = text_kind("a path", tree_path)
WORD = text_kind("text", lambda text: _filled(values.one_line(text)))
PROSE = text_kind("text", lambda text: " ".join(text.split()))
COMMIT = text_kind("a commit", _change)
_EXACT = Scalar("text", lambda text, _: text, {}, trims=False)
_FILE = _needed("file", PATH, "The file's path.")
_CALL = _needed("call", WORD, "The CMake command's name.")
_CONTAINS = _needed("contains", WORD, "Text to look for, in any letter case and spacing.")

_REPLACE = (
    _FILE,
    _needed(
        "old", Scalar("text", lambda text, _: _filled(text), {}, False), "The text to replace."
    ),
    _needed("new", _EXACT, "What replaces it."),
)
_REPLACE_ARGUMENT = (
    _FILE,
    _needed("old", WORD, "A whole argument of any CMake call."),
    _needed("new", WORD, "What replaces it."),
    Field("fixed_by", WORD, "Text that shows upstream's own fix, where `old` is gone."),
)
_REMOVE_ARGUMENT = (
    _FILE,
    _CALL,
    _needed("first", WORD, "The call's first argument."),
    _needed("argument", WORD, "The argument to remove."),
    Field("settles", SWITCH, "If the argument is gone, the whole patch is already upstream."),
)
_GUARD = (
    _FILE,
    _CALL,
    _needed("containing", WORD, "Text in one of the call's arguments."),
    _needed("variable", WORD, "The CMake variable that must be true for the call to run."),
)
_OVERLAY = (
    _needed("repo", REPOSITORY, "The repository to copy from."),
    _needed("ref", REF, "Its branch, tag, commit or other ref."),
    _needed("folder", PATH, "The folder to copy, from that repository's root."),
    _needed("into", PATH, "The folder to copy into."),
    Field("unless", Section(operations.Sign, (_FILE, _CONTAINS)), "Shows that it is upstream."),
)
_COMMIT = (
    _needed("id", COMMIT, "A commit of TheRock, or the URL of a commit or pull request."),
    Field("files", ListOf("a list of paths", PATH), "The only files or folders to take from it."),
)
_OPERATIONS = Section(
    dict,
    (
        Field("empty", text_kind("a path", lambda text: operations.Empty(tree_path(text))), ""),
        Field("replace", Section(operations.Replace, _REPLACE), ""),
        Field("replace_argument", Section(operations.ReplaceArgument, _REPLACE_ARGUMENT), ""),
        Field("remove_argument", Section(operations.RemoveArgument, _REMOVE_ARGUMENT), ""),
        Field("guard", Section(operations.Guard, _GUARD), ""),
        Field("overlay", Section(operations.Overlay, _OVERLAY), ""),
        Field("commit", Section(operations.Commit, _COMMIT), ""),
        Field("diff", Scalar("a path", _diff_file, {}), ""),
    ),
)


@dataclass(frozen=True)
class _OneOperation:
    label = "an operation"

    def read(self, node: Node, key: str, reading: Reading) -> Any:
        known = len(reading.problems)
        found = _OPERATIONS.read(node, key, reading)
        if len(reading.problems) > known:
            return None
        if len(found) != 1:
            hint = "Start each operation with a dash of its own, and indent its keys under it."
            reading.refuse(node.position, key, f"expected one operation, not {len(found)}", hint)
            return None
        return next(iter(found.values()))

    def json_schema(self) -> dict[str, Any]:
        return _OPERATIONS.json_schema()


OPERATIONS = ListOf("a list of operations", _OneOperation(), at_least_one=True, unique=False)
_NEED = (
    _FILE,
    _CONTAINS,
    _needed("otherwise", PROSE, "Why the patch makes no sense without it."),
    Field("hint", PROSE, "What to do then."),
)

MANIFEST = Section(
    dict,
    (
        Field("format", FORMAT, "The version of this format."),
        Field("why", PROSE, "What goes wrong without the patch."),
        Field(
            "root",
            text_kind("a path", lambda text: "" if text == "." else tree_path(text)),
            "The folder that the patch's paths start from.",
        ),
        Field("optional", SWITCH, "An operation that finds nothing to work on is no conflict."),
        Field("need", Section(Need, _NEED), "What the tree must hold."),
        _needed("operations", OPERATIONS, "The edits, in order."),
    ),
)
