"""Runs CMake's control flow over a tree, with no effect outside this object.

Commands that nobody gave it do nothing, so it follows the decisions of a configure run
without compilers, submodules or CMake itself. Paths lie under SOURCE and BUILD on every host.
"""

import posixpath
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import zip_longest

from orchestrator.therock.cmake_conditions import Word, holds
from orchestrator.therock.cmake_language import (
    CMakeError,
    Command,
    by_keyword,
    expand,
    parse,
    split_list,
)
from orchestrator.therock.tree import Tree

SOURCE = "/source"
BUILD = "/build"

Handler = Callable[["Interpreter", list[str]], None]

_MOST_STEPS = 500_000
_DEEPEST = 60


def under(root: str, path: str) -> str | None:
    """`path` relative to `root` ("" for the root itself), or None if it lies elsewhere."""
    path = posixpath.normpath(path) + "/"
    return path[len(root) + 1 : -1] if path.startswith(root + "/") else None


class Interpreter:
    """With `every_branch`, branches not taken run too, and their variables are thrown away."""

    def __init__(
        self, tree: Tree, handlers: Mapping[str, Handler], *, every_branch: bool = False
    ) -> None:
        self.tree = tree
        self.handlers = handlers
        self.scopes: list[dict[str, str]] = [{}]
        self.cache: dict[str, str] = {}
        self.properties: dict[tuple[str, str], str] = {}
        self.functions: dict[str, Command] = {}
        self.cache_variables: set[str] = set()
        self.build_targets: set[str] = set()
        self.generated_files: dict[str, Callable[[], None]] = {}
        self.submodules = list(tree.submodule_paths.values())
        self.consulted_submodules: set[str] = set()
        self.open_branches: list[Command] = []
        self._every_branch = every_branch
        self._macro_values: dict[str, str] = {}
        self._steps = 0
        self._depth = 0

    def get(self, name: str) -> str | None:
        found = self.scopes[-1].get(name)
        return self.cache.get(name) if found is None else found

    def value(self, name: str) -> str:
        return self.get(name) or ""

    def assign(self, name: str, value: str | None, *, parent: bool = False) -> None:
        if parent and len(self.scopes) < 2:
            return
        scope = self.scopes[-2 if parent else -1]
        if value is None:
            scope.pop(name, None)
        else:
            scope[name] = value

    def absolute(self, path: str, base: str = "") -> str:
        base = base or self.value("CMAKE_CURRENT_SOURCE_DIR")
        return posixpath.normpath(posixpath.join(base, path))

    def read(self, path: str) -> str | None:
        relative = under(SOURCE, self.absolute(path))
        return self.tree.read(relative) if relative and not self._consults(relative) else None

    def _consults(self, relative: str) -> bool:
        """Whether the path lies in a submodule, which the real run then cannot do without."""
        inside = {path for path in self.submodules if f"{relative}/".startswith(f"{path}/")}
        self.consulted_submodules |= inside
        return bool(inside)

    def test(self, check: str, subject: str) -> bool:
        if check == "DEFINED":
            if subject.startswith("CACHE{"):
                return subject[6:-1] in self.cache
            return self.get(subject) is not None
        if check in ("EXISTS", "IS_DIRECTORY"):
            relative = under(SOURCE, subject)
            if relative is None:
                return False
            # What a submodule holds is unknown here, and will have been fetched by then.
            if self._consults(relative):
                return True
            path = self.tree.folder / relative
            return path.is_dir() or (check == "EXISTS" and path.is_file())
        if check == "COMMAND":
            return subject.lower() in self.functions
        if check == "TARGET":
            return subject in self.build_targets
        return subject.startswith("/") if check == "IS_ABSOLUTE" else check == "POLICY"

    def search(self, pattern: str, text: str) -> bool:
        try:
            match = re.search(pattern, text, re.DOTALL)
        except re.error:
            return False
        groups = [match[0], *match.groups()] if match else []
        for index, group in zip_longest(range(10), groups[:10]):
            self.assign(f"CMAKE_MATCH_{index}", group)
        return match is not None

    def run_file(self, path: str) -> bool:
        """False if there is no such file."""
        if path in self.generated_files:
            self.generated_files[path]()
            return True
        text = self.read(path)
        if text is None:
            return False
        try:
            commands = parse(text)
        except CMakeError as error:
            raise CMakeError(f"in {under(SOURCE, path)}, {error}") from None
        place = {"CMAKE_CURRENT_LIST_FILE": path, "CMAKE_CURRENT_LIST_DIR": posixpath.dirname(path)}
        before = {name: self.get(name) for name in place}
        self.scopes[-1].update(place)
        self._run_nested(commands)
        for name, value in before.items():
            self.assign(name, value)
        return True

    @contextmanager
    def scope(self, variables: Mapping[str, str]) -> Iterator[None]:
        self.scopes.append({**self.scopes[-1], **variables})
        try:
            yield
        finally:
            self.scopes.pop()

    def call(self, name: str, words: list[str]) -> str | None:
        """Runs the tree's own function or macro of that name, if it has one."""
        definition = self.functions.get(name)
        if definition is None:
            return None
        names = [argument.text for argument in definition.arguments[1:]]
        values = {f"ARGV{index}": word for index, word in enumerate(words)}
        values |= {"ARGC": str(len(words)), "ARGV": ";".join(words)}
        values |= {"ARGN": ";".join(words[len(names) :]), **dict(zip(names, words, strict=False))}
        outer = self._macro_values, self._every_branch
        self._every_branch = False
        try:
            if definition.name == "macro":
                self._macro_values = values
                return self._run_nested(definition.body)
            self._macro_values = {}
            with self.scope(values):
                self._run_nested(definition.body)
            return None
        finally:
            self._macro_values, self._every_branch = outer

    def words(self, command: Command) -> list[Word]:
        words = []
        for text, quoting in command.arguments:
            value = text if quoting == "brackets" else expand(text, self._look_up)
            if quoting == "none":
                words += [Word(item) for item in split_list(value) if item]
            else:
                words.append(Word(value, quoted=True))
        return words

    def _look_up(self, namespace: str, name: str) -> str:
        if namespace:
            return self.cache.get(name, "") if namespace == "CACHE" else ""
        return self._macro_values[name] if name in self._macro_values else self.value(name)

    def _run_nested(self, commands: Sequence[Command]) -> str | None:
        self._depth += 1
        if self._depth > _DEEPEST:
            raise CMakeError("its files or functions call each other without end")
        try:
            return self._run(commands)
        finally:
            self._depth -= 1

    def _step(self) -> None:
        self._steps += 1
        if self._steps > _MOST_STEPS:
            raise CMakeError("a loop never ends")

    def _run(self, commands: Sequence[Command]) -> str | None:
        """The name of the command that cut the run short: return, break or continue."""
        for command in commands:
            self._step()
            if jump := self._run_one(command):
                return jump
        return None

    def _run_one(self, command: Command) -> str | None:
        name = command.name
        if name == "if":
            return self._if(command)
        if name in ("foreach", "while"):
            return self._loop(command)
        if name == "block":
            return self._block(command)
        if name in ("return", "break", "continue"):
            for word in self.words(command)[1:]:
                self.assign(word.text, self.get(word.text), parent=True)
            return name
        if name in ("function", "macro"):
            for word in self.words(command)[:1]:
                self.functions[word.text.lower()] = command
        elif name in self.handlers:
            # Values that only a real run knows are empty here, so arguments can be missing.
            try:
                self.handlers[name](self, [word.text for word in self.words(command)])
            except (IndexError, KeyError, ValueError, re.error):
                return None
        elif name in self.functions:
            return self.call(name, [word.text for word in self.words(command)])
        return None

    def _if(self, command: Command) -> str | None:
        branches = (command, *command.branches)
        taken = next(
            (each for each in branches if each.name == "else" or holds(self.words(each), self)),
            None,
        )
        if not self._every_branch:
            return self._branch(taken)
        for branch in branches:
            if branch is not taken:
                kept = self.scopes, self.cache, self.properties
                self.scopes = [dict(scope) for scope in self.scopes[-2:]]
                self.cache, self.properties = dict(self.cache), dict(self.properties)
                self._branch(branch)
                self.scopes, self.cache, self.properties = kept
        jump = self._branch(taken)
        return None if jump == "return" else jump

    def _branch(self, branch: Command | None) -> str | None:
        if branch is None:
            return None
        self.open_branches.append(branch)
        try:
            return self._run(branch.body)
        finally:
            self.open_branches.pop()

    def _loop(self, command: Command) -> str | None:
        for _ in self._rounds(command):
            self._step()
            jump = self._run(command.body)
            if jump in ("break", "return"):
                return None if jump == "break" else jump
        return None

    def _rounds(self, command: Command) -> Iterator[None]:
        if command.name == "while":
            while holds(self.words(command), self):
                yield
            return
        variable, *words = [word.text for word in self.words(command)] or [""]
        before = self.get(variable)
        for item in self._items(words):
            self.assign(variable, str(item))
            yield
        self.assign(variable, before)

    def _items(self, words: list[str]) -> Sequence[str | int]:
        if words[:1] == ["RANGE"]:
            numbers = [int(word) for word in words[1:] if re.fullmatch(r"-?\d+", word)]
            start, stop, step = ([0, *numbers, 1] if len(numbers) == 1 else [*numbers, 1, 0, 1])[:3]
            return range(start, stop + 1, step or 1)
        if words[:1] == ["IN"]:
            given = by_keyword(words[1:], ("LISTS", "ITEMS"))
            lists = [split_list(self.value(name)) for name in given.get("LISTS", [])]
            return [item for items in lists for item in items] + given.get("ITEMS", [])
        return words

    def _block(self, command: Command) -> str | None:
        given = by_keyword((word.text for word in self.words(command)), ("SCOPE_FOR", "PROPAGATE"))
        if "VARIABLES" not in given.get("SCOPE_FOR", ["VARIABLES"]):
            return self._run(command.body)
        with self.scope({}):
            jump = self._run(command.body)
            for name in given.get("PROPAGATE", []):
                self.assign(name, self.scopes[-1].get(name), parent=True)
        return jump
