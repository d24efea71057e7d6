"""Lays a recipe over those that it extends, and `--set` over that."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from orchestrator.errors import Position, Problem, RecipeError
from orchestrator.recipe.document import Node, parse_document, read_document, shown
from orchestrator.recipe.fields import RECIPE
from orchestrator.recipe.kinds import ListOf, MapOf, Reading
from orchestrator.recipe.model import SCHEMA_VERSION
from orchestrator.recipe.text import refusal

_FIELDS = dict(RECIPE.walk())


def read_layers(path: Path, label: str, problems: list[Problem]) -> tuple[list[Node], bool]:
    """The file and its ancestors, oldest first, and whether all of them could be read."""
    layers = [_read_file(path, label, problems)]
    labels = {path.resolve(): label}
    while (link := _keys(layers[0]).pop("extends", None)) and link.value is not None:
        parent = _FIELDS["extends"].kind.read(link, "extends", Reading(problems))
        if parent is None:
            return layers, False
        label = _label_of(parent)
        if parent.resolve() in labels:
            chain = " -> ".join([*labels.values(), labels[parent.resolve()]])
            hint = "Remove one `extends`. Name a shipped recipe without .yaml."
            problems.append(Problem(link.position, f"extends makes a cycle: {chain}", hint))
            return layers, False
        labels[parent.resolve()] = label
        try:
            layers.insert(0, _read_file(parent, label, problems))
        except RecipeError as error:
            problems += error.problems
            return layers, False
        _keys(layers[0]).pop("name", None)
    return layers, True


def merge(base: Node, over: Node) -> Node:
    """Maps merge and all else replaces. A null stays, so that its key is still checked."""
    if not (isinstance(base.value, dict) and isinstance(over.value, dict)):
        return over
    merged = dict(base.value)
    for name, node in over.value.items():
        merged[name] = merge(merged[name], node) if name in merged else node
    return replace(over, value=merged)


def apply_overrides(root: Node, overrides: Sequence[str], problems: list[Problem]) -> Node:
    for override in overrides:
        try:
            layer = _read_override(override, problems)
            _check_schema(layer, problems)
        except RecipeError as error:
            problems += error.problems
        else:
            root = replace(root, value=merge(root, layer).value)
    return root


def _keys(node: Node) -> dict[str, Node]:
    assert isinstance(node.value, dict)
    return node.value


def _label_of(path: Path) -> str:
    return str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)


def _read_file(path: Path, label: str, problems: list[Problem]) -> Node:
    root = read_document(path, label, problems)
    if not isinstance(root.value, dict):
        raise refusal(
            root.position,
            "the recipe is empty" if root.value is None else f"a recipe is not {root.shape}",
            "It needs the keys therock.commit and gpus.families. `rock init` writes one.",
        )
    _check_schema(root, problems)
    return root


def _check_schema(root: Node, problems: list[Problem]) -> None:
    """Comes first: what a newer format holds would only show up as unknown keys."""
    node = _keys(root).pop("schema", None)
    if node is None or node.value is None:
        return
    version = _FIELDS["schema"].kind.read(node, "schema", Reading(problems))
    if version is not None and version > SCHEMA_VERSION:
        raise refusal(
            node.position,
            f"schema {version} is newer than this rock, which reads schema {SCHEMA_VERSION}",
            "Upgrade rock.",
        )


def _read_override(override: str, problems: list[Problem]) -> Node:
    key, equals, text = override.partition("=")
    key = key.strip()
    at = Position(f"--set {shown(key)[1:-1]}")
    if not equals or not all(key.split(".")):
        raise refusal(at, "expected KEY=VALUE", "For example, --set gpus.families=gfx1100.")
    if key == "extends":
        raise refusal(at, "extends cannot be set here", "Change it in the recipe's file.")
    names = _split_key(key, at)
    found: list[Problem] = []
    try:
        holder = parse_document(f"value: {text}", at.file, Path.cwd(), found)
    except RecipeError as error:
        raise RecipeError(replace(each, position=at) for each in error.problems) from None
    problems += [replace(each, position=at) for each in found]
    if len(_keys(holder)) > 1:
        raise refusal(at, "the value holds a line break", "Give one --set for each key.")
    node = _placed(_keys(holder)["value"], at)
    for name in reversed(names):
        node = Node({name: node}, at, node.folder, at)
    return node


def _split_key(key: str, at: Position) -> list[str]:
    for known, field in _FIELDS.items():
        if key.startswith(f"{known}.") and isinstance(field.kind, MapOf):
            return [*known.split("."), key.removeprefix(f"{known}.")]  # A name may hold dots.
        if key.startswith((f"{known}.", f"{known}[")) and isinstance(field.kind, ListOf):
            raise refusal(at, f"{known} is set as a whole", f'Write --set "{known}=[one, two]".')
    return key.split(".", 5)


def _placed(node: Node, at: Position) -> Node:
    value = node.value
    if isinstance(value, list):
        value = [_placed(child, at) for child in value]
    elif isinstance(value, dict):
        value = {name: _placed(child, at) for name, child in value.items()}
    return replace(node, value=value, position=at, key_position=at)
